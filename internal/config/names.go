package config

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/text"
)

// Kubernetes sets these for a Service whose name starts with "lookout".
var injectedByKubernetes = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT.*|PORT|PORT_\d+_.*)$`)

// checkNames refuses a variable that is unknown, or that would give one cluster's credentials to another.
func checkNames(clusters []string) error {
	known, err := knownNames(clusters)
	if err != nil {
		return err
	}

	var errs []error
	for _, name := range namesInEnvironment() {
		switch {
		case len(clusters) > 0 && isNeverShared(name):
			instead := prefixOf(clusters[0]) + strings.TrimPrefix(name, prefix)
			errs = append(errs, fmt.Errorf("%s is never shared between clusters: set %s instead", name, instead))
		case !slices.Contains(known, name) && !injectedByKubernetes.MatchString(name):
			const format = "%s is not a setting: did you mean %s? --help lists them all"
			errs = append(errs, fmt.Errorf(format, name, nearest(name, known)))
		}
	}
	return errors.Join(errs...)
}

// knownNames lists the name of every variable, those of each named cluster included.
func knownNames(clusters []string) ([]string, error) {
	var names []string
	for _, variable := range Variables() {
		names = append(names, variable.Name)
	}

	for _, cluster := range clusters {
		for _, variable := range describe(prefixOf(cluster), reflect.ValueOf(Cluster{})) {
			if slices.Contains(names, variable.Name) {
				const format = "%s_CLUSTERS: with the name %q, %s would have two meanings: choose another"
				return nil, fmt.Errorf(format, prefix, cluster, variable.Name)
			}
			names = append(names, variable.Name)
		}
	}
	return names, nil
}

// namesInEnvironment lists the variables that are set and have our prefix, in any letter case.
func namesInEnvironment() []string {
	var names []string
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		hasPrefix := strings.HasPrefix(strings.ToUpper(name), prefix+"_")
		if hasPrefix && !countsAsUnset(name, value) {
			names = append(names, name)
		}
	}
	return names
}

// countsAsUnset reports whether a Decode method would ignore the value.
func countsAsUnset(name, value string) bool {
	if strings.HasSuffix(name, "_PASSWORD") {
		return trimLineEnd(value) == ""
	}
	return strings.TrimSpace(value) == ""
}

func isNeverShared(name string) bool {
	return slices.ContainsFunc(Variables(), func(variable Variable) bool {
		return variable.Name == name && variable.Own
	})
}

// nearest returns the known name that is the fewest edits away.
func nearest(name string, known []string) string { return text.Nearest(strings.ToUpper(name), known) }
