package producer

import (
	"cmp"
	"regexp"
	"strings"
)

// Bounds a circular or exploding chain of placeholders, which is then unresolved.
const (
	substitutionLimit = 100
	valueLimit        = 4096
)

var innermostPlaceholder = regexp.MustCompile(`\$\{([^{}:]*)(:[^{}]*)?}`)

// Stands for a placeholder without a value, which matters only if it is not in an unused default.
const missing = "\x00"

// resolver replaces ${NAME} and ${NAME:default} as Spring does.
type resolver struct {
	environment func(string) (string, bool)
	properties  map[string]string
}

func newResolver(documents []document, environment func(string) (string, bool)) resolver {
	r := resolver{environment, map[string]string{}}
	for _, d := range documents {
		for _, e := range d.entries {
			r.properties[relaxed(e.Key)] = e.Value
		}
	}
	return r
}

func (r resolver) resolve(value Value) Value {
	source := ""
	for range substitutionLimit {
		at := innermostPlaceholder.FindStringSubmatchIndex(value.Text)
		if at == nil || len(value.Text) > valueLimit {
			break
		}
		name, text := value.Text[at[2]:at[3]], missing
		if variable, found, ok := r.lookUp(name); ok {
			text, source = found, ", from $"+variable
		} else if found, ok := r.properties[relaxed(name)]; ok {
			text = found
		} else if at[4] >= 0 {
			text, source = value.Text[at[4]+1:at[5]], cmp.Or(source, ", the placeholder's default")
		}
		value.Text = value.Text[:at[0]] + text + value.Text[at[1]:]
	}
	value.Origin += source
	value.Unresolved = strings.Contains(value.Text, missing) || strings.Contains(value.Text, "${")
	return value
}

// resolveOrKeep leaves a text as it is if a placeholder in it has no value.
func (r resolver) resolveOrKeep(text string) string {
	if resolved := r.resolve(Value{Text: text}); !resolved.Unresolved {
		return resolved.Text
	}
	return text
}

// lookUp tries the spellings that Spring takes for a name in the environment.
func (r resolver) lookUp(name string) (variable, value string, found bool) {
	upper := strings.ToUpper(strings.ReplaceAll(name, ".", "_"))
	for _, variable := range []string{name, strings.ReplaceAll(upper, "-", ""), strings.ReplaceAll(upper, "-", "_")} {
		if value, found := r.environment(variable); found {
			return variable, value, true
		}
	}
	return "", "", false
}
