// Package config turns the environment into one validated struct.
package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/kelseyhightower/envconfig"

	"example.com/kafka-lookout/internal/producer"
)

const prefix = "LOOKOUT"

// Config is every setting.
type Config struct {
	Process
	Cluster Cluster
}

// Process holds the settings that belong to no one cluster.
type Process struct {
	ListenAddress          ListenAddress `split_words:"true" desc:"HTTP address"`
	ExternalURL            Link          `split_words:"true" desc:"where people reach this daemon: the base of runbook links"`
	AlertmanagerUrls       URLs          `split_words:"true" desc:"push alerts to each of these, comma-separated"`
	AlertmanagerConfigFile string        `split_words:"true" desc:"TLS and authentication for Alertmanager, in Prometheus's http_config format"`
	RulesFile              string        `split_words:"true" desc:"your own copy of the alert rules, reloaded on SIGHUP"`
	LogLevel               LogLevel      `split_words:"true" desc:"debug, info (the default), warn or error"`
	LogFormat              LogFormat     `split_words:"true" desc:"logfmt or json"`
}

// Cluster holds the settings for one cluster.
type Cluster struct {
	Brokers           Brokers  `desc:"bootstrap host:port list, comma-separated (required)"`
	MetadataInterval  Interval `split_words:"true" desc:"how often to read leaders and ISRs, and ping the brokers"`
	OffsetsInterval   Interval `split_words:"true" desc:"how often to read groups and offsets"`
	ConfigInterval    Interval `split_words:"true" desc:"how often to read topic settings"`
	TopicInclude      Pattern  `split_words:"true" desc:"keep series only for topics that match this regular expression in full"`
	TopicExclude      Pattern  `split_words:"true" desc:"drop series for topics that match; wins over the include"`
	GroupInclude      Pattern  `split_words:"true" desc:"keep series only for groups that match this regular expression in full"`
	GroupExclude      Pattern  `split_words:"true" desc:"drop series for groups that match; wins over the include"`
	PartitionMetrics  Switch   `split_words:"true" desc:"false keeps only the roll-ups; every alert still works"`
	ReplicationChecks Switch   `split_words:"true" desc:"false, for services without real replicas, withholds what the replication alerts read"`
	AlertLabels       Labels   `split_words:"true" desc:"labels on pushed alerts, such as cluster:prod,team:data"`
	Probe             Probe
}

// Defaults returns the settings of an empty environment.
func Defaults() Config {
	return Config{
		Process: Process{ListenAddress: ":9308", LogFormat: "logfmt"},
		Cluster: Cluster{
			MetadataInterval: Interval(5 * time.Second), OffsetsInterval: Interval(15 * time.Second), ConfigInterval: Interval(time.Minute),
			PartitionMetrics: true, ReplicationChecks: true,
			Probe: Probe{Interval: Interval(5 * time.Second), ClientVersion: producer.Latest},
		},
	}
}

// Load reads the environment over the given defaults.
func Load(config Config) (Config, error) {
	if err := cleanEnvironment(); err != nil {
		return config, err
	}
	err := errors.Join(process(prefix, &config.Process), process(prefix, &config.Cluster))
	return config, err
}

// Validate reports what is missing once every source of settings has had its say.
func (c Cluster) Validate() error {
	if len(c.Brokers) == 0 {
		return errors.New(prefix + "_BROKERS is not set: give the bootstrap brokers, such as kafka-1:9092,kafka-2:9092")
	}
	return nil
}

// PublicURL is ExternalURL, or a guess from the host's name and the port.
func (p Process) PublicURL() *url.URL {
	if external := p.ExternalURL.Get(); external != nil {
		return external
	}
	host, port, _ := net.SplitHostPort(string(p.ListenAddress))
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host, _ = os.Hostname()
	}
	return &url.URL{Scheme: "http", Host: net.JoinHostPort(host, port)}
}

func process[T any](prefix string, spec *T) error {
	err := envconfig.Process(prefix, spec)
	// envconfig's own message repeats the value, which may be a secret.
	if parse, ok := errors.AsType[*envconfig.ParseError](err); ok {
		return fmt.Errorf("%s: %w", parse.KeyName, parse.Err)
	}
	return err
}

// cleanEnvironment unsets empty variables, and refuses unknown ones.
func cleanEnvironment() error {
	var errs []error
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(strings.ToUpper(name), prefix+"_") {
			continue
		}
		// A file saved with CRLF leaves a carriage return on each value.
		if value = strings.TrimSpace(value); value == "" {
			errs = append(errs, os.Unsetenv(name))
		} else {
			errs = append(errs, os.Setenv(name, value), checkName(name))
		}
	}
	return errors.Join(errs...)
}
