package producer

import (
	"regexp"
	"strings"
)

// These bound a circular or exploding chain of placeholders, which is then unresolved.
const (
	substitutionLimit = 100
	valueLimit        = 4096
	// totalSubstitutionLimit is for all the values of one resolver.
	totalSubstitutionLimit = 5000
)

// A placeholder with no other inside it. The groups are the name, and the default with its colon.
var innermostPlaceholder = regexp.MustCompile(`\$\{([^{}:]*)(:[^{}]*)?}`)

// missing replaces a placeholder that has no value. That is not yet a failure:
// in ${SET:${UNSET}} it is part of a default, which is then dropped.
const missing = "\x00"

func hasPlaceholder(text string) bool {
	return strings.Contains(text, "${")
}

// resolver replaces ${NAME} and ${NAME:default} as Spring does.
type resolver struct {
	environment Environment
	// properties holds every value in the files, by its relaxed key.
	properties map[string]string
	// substitutions counts those made so far, by any copy of the resolver.
	substitutions *int
}

func newResolver(documents []document, environment Environment) resolver {
	properties := map[string]string{}
	for _, d := range documents {
		for _, e := range d.entries {
			properties[relaxed(e.Key)] = e.Value
		}
	}
	return resolver{environment: environment, properties: properties, substitutions: new(int)}
}

// resolve replaces a value's placeholders from the inside out, and adds to its origin where the text came from.
func (r resolver) resolve(value Value) Value {
	text := value.Text
	lastVariable := ""
	usedDefault := false

	for range substitutionLimit {
		if len(text) > valueLimit || *r.substitutions >= totalSubstitutionLimit {
			break
		}
		match := innermostPlaceholder.FindStringSubmatch(text)
		if match == nil {
			break
		}
		*r.substitutions++

		name := match[1]
		variable, fromEnvironment, inEnvironment := r.lookUpVariable(name)
		fromFiles, inFiles := r.properties[relaxed(name)]
		defaultText, hasDefault := strings.CutPrefix(match[2], ":")

		replacement := missing
		switch {
		case inEnvironment:
			replacement = fromEnvironment
			lastVariable = variable
		case inFiles:
			replacement = fromFiles
		case hasDefault:
			replacement = defaultText
			usedDefault = true
		}
		if len(replacement) > valueLimit {
			replacement = missing
		}
		text = strings.Replace(text, match[0], replacement, 1)
	}

	origin := value.Origin
	switch {
	case lastVariable != "":
		origin += ", from $" + lastVariable
	case usedDefault:
		origin += ", the placeholder's default"
	}

	unresolved := strings.Contains(text, missing) || hasPlaceholder(text)
	return Value{Text: text, Origin: origin, Unresolved: unresolved}
}

// resolveOrKeep leaves a text as it is if a placeholder in it has no value.
func (r resolver) resolveOrKeep(text string) string {
	resolved := r.resolve(Value{Text: text})
	if resolved.Unresolved {
		return text
	}
	return resolved.Text
}

// lookUpVariable tries the spellings that Spring takes for a name in the environment.
// For app.retry-count, those are the name itself, APP_RETRYCOUNT and APP_RETRY_COUNT.
func (r resolver) lookUpVariable(name string) (variable, value string, found bool) {
	upper := strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
	spellings := []string{
		name,
		strings.ReplaceAll(upper, "-", ""),
		strings.ReplaceAll(upper, "-", "_"),
	}

	for _, spelling := range spellings {
		if text, isSet := r.environment(spelling); isSet {
			return spelling, text, true
		}
	}
	return "", "", false
}
