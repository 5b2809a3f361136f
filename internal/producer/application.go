package producer

import (
	"maps"
	"strings"
)

// Application is the producer settings found in one application's files.
type Application struct {
	Values   map[string]Value
	Findings []Finding
}

// Environment looks up a variable, as os.LookupEnv does.
type Environment func(name string) (string, bool)

// Load reads Spring Boot and plain producer files as one application. Placeholders
// are resolved from the environment, as they will be where it runs.
func Load(paths, profiles []string, environment Environment) (*Application, error) {
	documents, err := readFiles(paths)
	if err != nil {
		return nil, err
	}

	profiles, err = activeProfiles(documents, profiles, environment)
	if err != nil {
		return nil, err
	}
	forProfiles, err := readFiles(profileFiles(paths, profiles))
	if err != nil {
		return nil, err
	}
	documents = append(documents, forProfiles...)

	a := &Application{Values: map[string]Value{}}
	active, err := a.selectDocuments(documents, profiles)
	if err != nil {
		return nil, err
	}
	a.reportUnusedProfiles(documents, profiles)

	a.collectValues(active, newResolver(active, environment))
	if len(a.Values) == 0 {
		a.add(Note, "no-settings", "None of these settings is in the files, so the client's defaults apply.")
	}
	return a, nil
}

func (a *Application) add(severity, code, format string, args ...any) {
	a.Findings = append(a.Findings, newFinding(severity, code, format, args...))
}

// collectValues fills Values from documents that are in order, weakest first.
func (a *Application) collectValues(documents []document, resolver resolver) {
	byLayer := map[layer]map[string]Value{}
	for _, l := range weakestLayerFirst {
		byLayer[l] = map[string]Value{}
	}

	for _, d := range documents {
		for _, e := range d.entries {
			l, name := clientKey(e.Key, d.spring)
			if !isSetting(name) {
				a.explainIgnored(e, d.spring)
				continue
			}

			value := Value{Text: e.Value, Origin: e.origin(), Unresolved: hasPlaceholder(e.Value)}
			if d.spring {
				value = resolver.resolve(value)
			}

			if bindsAsNull(l, name, value) {
				delete(byLayer[l], name)
				continue
			}
			byLayer[l][name] = value
		}
	}

	for _, l := range weakestLayerFirst {
		maps.Copy(a.Values, byLayer[l])
	}
}

// bindsAsNull reports whether Spring takes a value as not set. It does for an empty one of its own keys, except acks.
func bindsAsNull(l layer, name string, value Value) bool {
	isEmpty := value.Text == "" && !value.Unresolved
	return isEmpty && l == producerKeys && name != Acks
}

// explainIgnored reports a line that looks like a setting but has no effect. It never quotes the line.
func (a *Application) explainIgnored(e entry, spring bool) {
	intended := settingLike(e.Key)

	switch {
	case strings.HasPrefix(e.Key, "//"):
		const format = "%s starts with //, which is not a comment in this format. " +
			"It defines a key that nothing reads, and has no effect. Use #."
		a.add(Note, "no-effect", format, e.origin())

	case intended != "":
		if spring {
			intended = "spring.kafka.producer.properties." + intended
		}
		const format = "%s has no effect: the client sees this setting only as %s, in exactly that spelling and case."
		a.add(Warning, "no-effect", format, e.origin(), intended)

	case spring && e.Value != "" && springSection.MatchString(relaxed(e.Key)):
		const format = "%s holds text where Spring expects keys. Check the colon, and that a plain space follows it."
		a.add(Warning, "no-effect", format, e.origin())

	case spring && relaxed(e.Key) == "spring.config.import":
		const format = "%s imports more configuration, which is not followed. Name those files too."
		a.add(Note, "not-read", format, e.origin())
	}
}
