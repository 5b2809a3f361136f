package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/kelseyhightower/envconfig"
)

// Variable documents one environment variable.
type Variable struct {
	Name    string
	Default string
	Meaning string
	// Own is set if each of several clusters must have its own.
	Own bool
}

// Variables lists every variable.
func Variables() []Variable {
	defaults := Defaults()
	return slices.Concat(
		describe(prefix, reflect.ValueOf(defaults.Clusters[0])),
		describe(prefix, reflect.ValueOf(defaults.Process)),
	)
}

// describe lists the variables of a struct, with its values as their defaults.
// envconfig does not export its own list, so a test holds the two together.
func describe(prefix string, settings reflect.Value) []Variable {
	var variables []Variable
	for field, value := range settings.Fields() {
		if field.Tag.Get("ignored") == "true" {
			continue
		}

		name := prefix + "_" + variableName(field)
		if isSection(field.Type) {
			variables = append(variables, describe(name, value)...)
			continue
		}

		variables = append(variables, Variable{
			Name:    name,
			Default: formatDefault(value),
			Meaning: field.Tag.Get("desc"),
			Own:     field.Tag.Get("own") == "true",
		})
	}
	return variables
}

var wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// variableName turns a field such as ExternalURL into EXTERNAL_URL.
func variableName(field reflect.StructField) string {
	return strings.ToUpper(wordBoundary.ReplaceAllString(field.Name, "${1}_${2}"))
}

// isSection tells a struct of further variables, such as TLS, from one that is a single value, such as Pattern.
func isSection(t reflect.Type) bool {
	isValue := reflect.PointerTo(t).Implements(reflect.TypeFor[envconfig.Decoder]())
	return t.Kind() == reflect.Struct && !isValue
}

// formatDefault is empty for a zero value, except that a switch shows its false.
func formatDefault(value reflect.Value) string {
	if value.IsZero() && value.Kind() != reflect.Bool {
		return ""
	}
	return fmt.Sprint(value)
}
