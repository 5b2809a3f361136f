// Package config turns the environment into one validated struct.
package config

import (
	"errors"
	"fmt"
	"maps"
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
	// Clusters has one entry, without a name, unless LOOKOUT_CLUSTERS is set.
	Clusters []Cluster
}

// Process holds the settings that belong to no one cluster.
type Process struct {
	Clusters               ClusterNames  `desc:"watch several clusters, such as prod,dr; LOOKOUT_PROD_BROKERS and so on then set each"`
	WebConfigFile          string        `split_words:"true" desc:"TLS and basic authentication for our HTTP port, in exporter-toolkit's format"`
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
	Name              string   `ignored:"true"`
	Brokers           Brokers  `own:"true" desc:"bootstrap host:port list, comma-separated (required)"`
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
	ClientProperties  string   `split_words:"true" own:"true" desc:"a Java client.properties file with the TLS and SASL settings; variables win over it"`
	TLS               TLS
	SASL              SASL
	Probe             Probe
}

// Defaults returns the settings of an empty environment.
func Defaults() Config {
	return Config{
		Process: Process{ListenAddress: ":9308", LogFormat: "logfmt"},
		Clusters: []Cluster{{
			MetadataInterval: Interval(5 * time.Second), OffsetsInterval: Interval(15 * time.Second), ConfigInterval: Interval(time.Minute),
			PartitionMetrics: true, ReplicationChecks: true,
			Probe: Probe{Interval: Interval(5 * time.Second), ClientVersion: producer.Latest},
		}},
	}
}

// Load reads the environment over the given defaults.
func Load(config Config) (Config, error) {
	if err := trimEnvironment(); err != nil {
		return config, err
	}
	shared := config.Clusters[0]
	if err := process(prefix, &config.Process); err != nil {
		return config, err
	}
	errs := []error{checkNames(config.Process.Clusters), process(prefix, &shared)}
	config.Clusters = nil
	for _, name := range config.Process.Clusters {
		cluster := shared
		cluster.Name = name
		errs = append(errs, process(prefixOf(name), &cluster))
		// Its own labels add to the shared ones.
		labels := Labels{}
		maps.Copy(labels, shared.AlertLabels)
		maps.Copy(labels, cluster.AlertLabels)
		labels["cluster"], cluster.AlertLabels = name, labels
		config.Clusters = append(config.Clusters, cluster)
	}
	if config.Clusters == nil {
		config.Clusters = []Cluster{shared}
	}
	return config, errors.Join(errs...)
}

func prefixOf(cluster string) string {
	return strings.TrimSuffix(prefix+"_"+strings.ToUpper(strings.ReplaceAll(cluster, "-", "_")), "_")
}

// Validate reports what is missing once every source of settings has had its say.
func (c Cluster) Validate() error {
	if len(c.Brokers) == 0 {
		return errors.New(prefixOf(c.Name) + "_BROKERS is not set: give the bootstrap brokers, such as kafka-1:9092,kafka-2:9092")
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

// ours yields our variables, in any letter case.
func ours(yield func(name, value string) bool) {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToUpper(name), prefix+"_") && !yield(name, value) {
			return
		}
	}
}

// trimEnvironment unsets empty variables, and drops the carriage return that a CRLF file leaves on each.
func trimEnvironment() (err error) {
	for name, value := range ours {
		if value = strings.TrimRight(value, "\r\n"); !strings.HasSuffix(name, "_PASSWORD") {
			value = strings.TrimSpace(value)
		}
		if value == "" {
			err = errors.Join(err, os.Unsetenv(name))
		} else {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	return err
}
