package config

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/kelseyhightower/envconfig"
)

const prefix = "LOOKOUT"

// Load reads the environment over the given defaults.
func Load(defaults Config) (Config, error) {
	config := Config{Process: defaults.Process}
	if err := readVariables(prefix, &config.Process); err != nil {
		return defaults, err
	}
	names := config.Process.Clusters

	// Errors are collected, so that one start-up reports several mistakes.
	errs := []error{checkNames(names)}

	shared := defaults.Clusters[0]
	errs = append(errs, readVariables(prefix, &shared))
	if len(names) == 0 {
		config.Clusters = []Cluster{shared}
	}

	for _, name := range names {
		cluster, err := loadNamedCluster(name, shared)
		config.Clusters = append(config.Clusters, cluster)
		errs = append(errs, err)
	}
	return config, errors.Join(errs...)
}

// loadNamedCluster reads one cluster's own variables over the shared ones.
func loadNamedCluster(name string, shared Cluster) (Cluster, error) {
	cluster := shared
	cluster.Name = name
	err := readVariables(prefixOf(name), &cluster)

	// Its own labels add to the shared ones, rather than replace them.
	labels := Labels{}
	maps.Copy(labels, shared.AlertLabels)
	maps.Copy(labels, cluster.AlertLabels)
	labels["cluster"] = name
	cluster.AlertLabels = labels

	return cluster, err
}

// prefixOf returns how the names of a cluster's variables start, such as LOOKOUT_EU_DR for eu-dr.
func prefixOf(cluster string) string {
	name := strings.ToUpper(strings.ReplaceAll(cluster, "-", "_"))
	return strings.TrimSuffix(prefix+"_"+name, "_")
}

func readVariables[T Process | Cluster](prefix string, settings *T) error {
	err := envconfig.Process(prefix, settings)

	// envconfig's own message repeats the value, which may be a secret.
	if invalid, ok := errors.AsType[*envconfig.ParseError](err); ok {
		return fmt.Errorf("%s: %w", invalid.KeyName, invalid.Err)
	}
	return err
}
