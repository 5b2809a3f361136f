package producer

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"example.com/kafka-lookout/internal/textfile"
)

// Application is the producer settings found in one application's files.
type Application struct {
	Values   map[string]Value
	Findings []Finding
}

// entry is a key with its file.
type entry struct {
	textfile.Entry
	path string
}

func (e entry) origin() string { return fmt.Sprintf("%s:%d", e.path, e.Line) }

// Spring hands the client three layers of keys. Later ones win, whichever file they are in.
const (
	commonProperties = iota
	producerKeys
	producerProperties
	layers
)

var (
	// Spring ignores case, dashes and underscores in its own names, but not in the map keys after them.
	springMapKey  = regexp.MustCompile(`^([^.\[]+\.[^.\[]+(?:\.[^.\[]+)?\.(?i:properties))(?:\.?\[(.+)]|\.(.+))$`)
	springPrefix  = regexp.MustCompile(`^(springkafka(producer)?(properties)?)?`)
	springSection = regexp.MustCompile(`^spring\.kafka(\.producer)?(\.properties)?$`)
	springNames   = map[string]string{
		"spring.kafka.producer.acks": Acks, "spring.kafka.producer.retries": Retries, "spring.kafka.producer.transactionidprefix": TransactionalID,
	}
	relax = strings.NewReplacer("-", "", "_", "")
)

func relaxed(key string) string { return relax.Replace(strings.ToLower(key)) }

// Load reads Spring Boot and plain producer files as one application. Placeholders
// are resolved from the environment, as they will be where it runs.
func Load(paths, profiles []string, environment func(string) (string, bool)) (*Application, error) {
	a := &Application{Values: map[string]Value{}}
	documents, err := a.activeDocuments(paths, profiles, environment)
	if err != nil {
		return nil, err
	}
	resolver := newResolver(documents, environment)
	var layered [layers]map[string]Value
	for i := range layered {
		layered[i] = map[string]Value{}
	}
	for _, d := range documents {
		for _, e := range d.entries {
			layer, name := placeKey(e.Key, d.spring)
			if name == "" || settingLike(name) != name {
				a.explainIgnored(e, d.spring)
				continue
			}
			value := Value{Text: e.Value, Origin: e.origin(), Unresolved: strings.Contains(e.Value, "${")}
			if d.spring {
				value = resolver.resolve(value)
			}
			layered[layer][name] = value
			if layer == producerKeys && name != Acks && value.Text == "" && !value.Unresolved {
				delete(layered[layer], name) // Spring binds it as null.
			}
		}
	}
	for _, layer := range layered {
		maps.Copy(a.Values, layer)
	}
	if len(a.Values) == 0 {
		a.find(Note, "no-settings", "None of these settings is in the files, so the client's defaults apply.")
	}
	return a, nil
}

// placeKey returns the name under which the client would get a key, if any.
func placeKey(key string, spring bool) (layer int, name string) {
	if !spring {
		return producerProperties, key
	}
	if match := springMapKey.FindStringSubmatch(key); match != nil {
		switch relaxed(match[1]) {
		case "spring.kafka.properties":
			return commonProperties, match[2] + match[3]
		case "spring.kafka.producer.properties":
			return producerProperties, match[2] + match[3]
		}
	}
	return producerKeys, springNames[relaxed(key)]
}

// settingLike returns the setting that a key is, or seems meant to be.
func settingLike(key string) string {
	return settingsBySpelling()[springPrefix.ReplaceAllString(squash(key), "")]
}

var settingsBySpelling = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for _, d := range definitions(Latest) {
		names[squash(d.name)] = d.name
	}
	return names
})

func squash(key string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
}

// explainIgnored speaks up for a line that its author may believe in. It never quotes the line.
func (a *Application) explainIgnored(e entry, spring bool) {
	switch name := settingLike(e.Key); {
	case strings.HasPrefix(e.Key, "//"):
		a.find(Note, "no-effect", "%s starts with //, which is not a comment in this format. It defines a key that nothing reads, and has no effect. Use #.", e.origin())
	case name != "":
		if spring {
			name = "spring.kafka.producer.properties." + name
		}
		a.find(Warning, "no-effect", "%s has no effect: the client sees this setting only as %s, in exactly that spelling and case.", e.origin(), name)
	case spring && e.Value != "" && springSection.MatchString(relaxed(e.Key)):
		a.find(Warning, "no-effect", "%s holds text where Spring expects keys. Check the colon, and that a plain space follows it.", e.origin())
	case spring && relaxed(e.Key) == "spring.config.import":
		a.find(Note, "not-read", "%s imports more configuration, which is not followed. Name those files too.", e.origin())
	}
}

func (a *Application) find(severity, code, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{severity, code, fmt.Sprintf(format, args...)})
}
