package config

import (
	"errors"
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
	// Own is set if each of several clusters must have its own.
	Own bool
}

// Variables lists every variable.
func Variables() []Variable {
	defaults := Defaults()
	return slices.Concat(describe(prefix, &defaults.Clusters[0]), describe(prefix, &defaults.Process))
}

// describe has envconfig name the variables, so that help and parsing cannot differ.
func describe[T any](prefix string, spec *T) (variables []Variable) {
	collect := func(name string, field reflect.Value, tags reflect.StructTag) string {
		variable := Variable{Name: name, Meaning: tags.Get("desc"), Own: tags.Get("own") != ""}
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

// checkNames refuses a variable that is unknown, or that would give one cluster's credentials to another.
func checkNames(clusters []string) (err error) {
	known := Variables()
	for _, cluster := range clusters {
		for _, variable := range describe(prefixOf(cluster), &Cluster{}) {
			if slices.ContainsFunc(known, func(v Variable) bool { return v.Name == variable.Name }) {
				return fmt.Errorf("%s_CLUSTERS: with the name %q, %s would have two meanings: choose another", prefix, cluster, variable.Name)
			}
			known = append(known, Variable{Name: variable.Name})
		}
	}
	for name := range ours {
		distance := func(v Variable) int { return levenshtein.ComputeDistance(v.Name, strings.ToUpper(name)) }
		switch nearest := slices.MinFunc(known, func(a, b Variable) int { return distance(a) - distance(b) }); {
		case nearest.Name == name && nearest.Own && len(clusters) > 0:
			err = errors.Join(err, fmt.Errorf("%s is never shared between clusters: set %s%s instead", name, prefixOf(clusters[0]), name[len(prefix):]))
		case nearest.Name != name && !injectedByKubernetes.MatchString(name):
			err = errors.Join(err, fmt.Errorf("%s is not a setting: did you mean %s? --help lists them all", name, nearest.Name))
		}
	}
	return err
}
