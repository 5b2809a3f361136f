package config

import (
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/agnivade/levenshtein"
	"github.com/kelseyhightower/envconfig"
)

// Kubernetes sets these for a Service whose name starts with "lookout".
var injectedByKubernetes = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT.*|PORT|PORT_\d+_.*)$`)

// Variable documents one environment variable.
type Variable struct {
	Name, Default, Meaning string
}

// Variables lists every variable.
func Variables() []Variable {
	defaults := Defaults()
	return slices.Concat(describe(prefix, &defaults.Cluster), describe(prefix, &defaults.Process))
}

// describe has envconfig name the variables, so that help and parsing cannot differ.
func describe[T any](prefix string, spec *T) (variables []Variable) {
	collect := func(name string, field reflect.Value, tags reflect.StructTag) string {
		variable := Variable{Name: name, Meaning: tags.Get("desc")}
		if !field.IsZero() || field.Kind() == reflect.Bool {
			variable.Default = fmt.Sprint(field)
		}
		variables = append(variables, variable)
		return ""
	}
	visitor := template.New("").Funcs(template.FuncMap{"collect": collect})
	_ = envconfig.Usaget(prefix, spec, io.Discard, template.Must(visitor.Parse(`{{range .}}{{collect .Key .Field .Tags}}{{end}}`)))
	return variables
}

func checkName(name string) error {
	distance := func(v Variable) int { return levenshtein.ComputeDistance(v.Name, strings.ToUpper(name)) }
	nearest := slices.MinFunc(Variables(), func(a, b Variable) int { return distance(a) - distance(b) })
	if nearest.Name == name || injectedByKubernetes.MatchString(name) {
		return nil
	}
	return fmt.Errorf("%s is not a setting: did you mean %s? --help lists them all", name, nearest.Name)
}
