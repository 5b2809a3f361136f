// Package config turns the environment into one validated struct.
//
// A variable is a field of Process or Cluster, whose type has a Decode method in decode.go.
// Beside envconfig's tags, `own` marks a variable that is never shared between clusters.
// Do not use the `envconfig` tag: it would also read the name without our prefix.
package config

import (
	"fmt"
	"net"
	"net/url"
	"os"
	"time"

	"example.com/kafka-lookout/internal/producer"
)

// Config is every setting.
type Config struct {
	Process
	// Clusters has one entry, without a name, unless LOOKOUT_CLUSTERS is set.
	Clusters []Cluster
}

// Process holds the settings that belong to no one cluster.
type Process struct {
	Clusters ClusterNames `desc:"watch several clusters, such as prod,dr; LOOKOUT_PROD_BROKERS and so on then set each"`

	WebConfigFile Text          `split_words:"true" desc:"TLS and basic authentication for our HTTP port, in exporter-toolkit's format"`
	ListenAddress ListenAddress `split_words:"true" desc:"HTTP address"`
	ExternalURL   Link          `split_words:"true" desc:"where people reach this daemon: the base of runbook links"`

	AlertmanagerUrls       URLs `split_words:"true" desc:"push alerts to each of these, comma-separated"`
	AlertmanagerConfigFile Text `split_words:"true" desc:"TLS and authentication for Alertmanager, in Prometheus's http_config format"`
	RulesFile              Text `split_words:"true" desc:"your own copy of the alert rules, reloaded on SIGHUP"`

	StateDir Text `split_words:"true" desc:"where the daemon remembers; none turns that off; if unset, $STATE_DIRECTORY, or else kafka-lookout under the XDG state home"`

	LogLevel  LogLevel  `split_words:"true" desc:"debug, info (the default), warn or error"`
	LogFormat LogFormat `split_words:"true" desc:"logfmt or json"`
}

// Cluster holds the settings for one cluster.
type Cluster struct {
	Name    string  `ignored:"true"`
	Brokers Brokers `own:"true" desc:"bootstrap host:port list, comma-separated (required)"`

	MetadataInterval Interval `split_words:"true" desc:"how often to read leaders and ISRs, and ping the brokers"`
	OffsetsInterval  Interval `split_words:"true" desc:"how often to read groups and offsets"`
	ConfigInterval   Interval `split_words:"true" desc:"how often to read topic settings"`

	TopicInclude Pattern `split_words:"true" desc:"keep series only for topics that match this regular expression in full"`
	TopicExclude Pattern `split_words:"true" desc:"drop series for topics that match; wins over the include"`
	GroupInclude Pattern `split_words:"true" desc:"keep series only for groups that match this regular expression in full"`
	GroupExclude Pattern `split_words:"true" desc:"drop series for groups that match; wins over the include"`

	PolicyFile Text `split_words:"true" desc:"owners, objectives and exemptions; reloaded when it changes"`

	FetchBatchHeaders Switch `split_words:"true" desc:"false never fetches from a topic, even with the Read ACL"`
	PartitionMetrics  Switch `split_words:"true" desc:"false keeps only the roll-ups; every alert still works"`
	ReplicationChecks Switch `split_words:"true" desc:"false turns the replication alerts off, for services without real replicas"`
	AlertLabels       Labels `split_words:"true" desc:"labels on pushed alerts, such as cluster:prod,team:data"`

	ClientProperties Text `split_words:"true" own:"true" desc:"a Java client.properties file for TLS and SASL; variables win over it"`

	TLS   TLS
	SASL  SASL
	Probe Probe
}

// Defaults returns the settings of an empty environment.
func Defaults() Config {
	process := Process{
		ListenAddress: ":9308",
		LogFormat:     "logfmt",
	}
	cluster := Cluster{
		MetadataInterval:  Interval(5 * time.Second),
		OffsetsInterval:   Interval(15 * time.Second),
		ConfigInterval:    Interval(time.Minute),
		FetchBatchHeaders: true,
		PartitionMetrics:  true,
		ReplicationChecks: true,
		Probe: Probe{
			Interval:      Interval(5 * time.Second),
			ClientVersion: ClientVersion(producer.Latest),
		},
	}
	return Config{Process: process, Clusters: []Cluster{cluster}}
}

// Validate reports what is missing. Call it after flags have been applied over the environment.
func (c Cluster) Validate() error {
	if len(c.Brokers) == 0 {
		const example = "kafka-1:9092,kafka-2:9092"
		return fmt.Errorf("%s_BROKERS is not set: give the bootstrap brokers, such as %s", prefixOf(c.Name), example)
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
