package config

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// setenv sets NAME=value entries until the test ends.
func setenv(t *testing.T, env ...string) {
	t.Helper()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

func load(t *testing.T, env ...string) (Config, error) {
	t.Helper()
	setenv(t, env...)
	return Load(Defaults())
}

func TestValuesAreReadAsPeopleWriteThem(t *testing.T) {
	config, err := load(t,
		`LOOKOUT_BROKERS= "PLAINTEXT://a:9092, b:9093 ,SASL_SSL://[::1]:9094,a:9092,"`,
		"LOOKOUT_METADATA_INTERVAL=",
		"LOOKOUT_OFFSETS_INTERVAL=30S\r",
		"LOOKOUT_PARTITION_METRICS=False",
		"LOOKOUT_TOPIC_INCLUDE=a|b.*",
		"LOOKOUT_ALERT_LABELS=cluster:prod, wiki=http://wiki:80,",
		"LOOKOUT_PROBE_PRODUCER_FILES= my app.yml,b.yml\r",

		// Kubernetes adds these.
		"LOOKOUT_PORT=tcp://10.0.0.1:9308",
		"LOOKOUT_SERVICE_HOST=10.0.0.1",
		"LOOKOUT_PORT_9308_TCP_ADDR=10.0.0.1",
		"LOOKOUT_X_SERVICE_PORT_HTTP=80",

		"BROKERS=not-ours",
		"LISTEN_ADDRESS=not-ours",
	)
	require.NoError(t, err)

	cluster := config.Clusters[0]
	assert.Equal(t, Brokers{"a:9092", "b:9093", "[::1]:9094"}, cluster.Brokers)
	assert.Equal(t, Interval(5*time.Second), cluster.MetadataInterval)
	assert.Equal(t, Interval(30*time.Second), cluster.OffsetsInterval)
	assert.False(t, bool(cluster.PartitionMetrics))
	assert.Equal(t, Labels{"cluster": "prod", "wiki": "http://wiki:80"}, cluster.AlertLabels)
	assert.True(t, cluster.TopicInclude.Regexp().MatchString("bc"))
	assert.False(t, cluster.TopicInclude.Regexp().MatchString("ab"))
	assert.Nil(t, cluster.TopicExclude.Regexp())
	assert.Equal(t, List{"my app.yml", "b.yml"}, cluster.Probe.ProducerFiles)
}

func TestAMistakeIsNamedWithItsFix(t *testing.T) {
	for entry, message := range map[string]string{
		"LOOKOUT_BROKER=a:9092":  "LOOKOUT_BROKER is not a setting: did you mean LOOKOUT_BROKERS?",
		"lookout_brokers=a:9092": "did you mean LOOKOUT_BROKERS?",

		"LOOKOUT_BROKERS=kafka":            `LOOKOUT_BROKERS: "kafka" is not host:port`,
		"LOOKOUT_BROKERS=a:99999":          "is not host:port",
		"LOOKOUT_BROKERS=me:marker@a:9092": "holds credentials",
		"LOOKOUT_LISTEN_ADDRESS=9308":      "such as :9308",

		"LOOKOUT_OFFSETS_INTERVAL=15": `LOOKOUT_OFFSETS_INTERVAL: "15" is not a duration of at least 100ms ` +
			"with its unit",
		"LOOKOUT_CONFIG_INTERVAL=0s": "at least 100ms",

		"LOOKOUT_GROUP_EXCLUDE=*":           "LOOKOUT_GROUP_EXCLUDE: error parsing regexp",
		"LOOKOUT_GROUP_EXCLUDE=a)|(b":       "error parsing regexp",
		"LOOKOUT_REPLICATION_CHECKS=maybe":  "neither true nor false",
		"LOOKOUT_ALERT_LABELS=prod":         "such as cluster:prod",
		"LOOKOUT_ALERT_LABELS=severity:low": "the rules set",
		"LOOKOUT_PROBE_CLIENT_VERSION=1.1":  "is not a kafka-clients version",
		"LOOKOUT_LOG_LEVEL=loud":            `LOOKOUT_LOG_LEVEL: "loud" is not debug, info, warn or error`,
		"LOOKOUT_LOG_FORMAT=XML":            `LOOKOUT_LOG_FORMAT: "XML" is neither logfmt nor json`,

		"LOOKOUT_ALERTMANAGER_URLS=me:marker@host:9093": "LOOKOUT_ALERTMANAGER_URLS: expected a URL",
		"LOOKOUT_EXTERNAL_URL=http://me:marker@host":    "goes into every alert",
	} {
		t.Run(entry, func(t *testing.T) {
			_, err := load(t, entry)
			require.ErrorContains(t, err, message)
			assert.NotContains(t, err.Error(), "marker")
		})
	}
}

func TestLoadLeavesTheEnvironmentUntouched(t *testing.T) {
	setenv(t,
		"LOOKOUT_BROKERS= a:9092 ",
		"LOOKOUT_METADATA_INTERVAL=",
		"LOOKOUT_SASL_PASSWORD=secret\r",
		"LOOKOUT_NO_SUCH_SETTING= ",
	)
	before := os.Environ()

	_, err := Load(Defaults())
	require.NoError(t, err)
	assert.Equal(t, before, os.Environ())
}

func TestClustersShareDefaultsButNoCredentials(t *testing.T) {
	config, err := load(t,
		"LOOKOUT_CLUSTERS=prod, eu-dr",
		"LOOKOUT_OFFSETS_INTERVAL=30s",
		"LOOKOUT_ALERT_LABELS=team:data",
		"LOOKOUT_PROD_BROKERS=a:1",
		"LOOKOUT_PROD_SASL_PASSWORD=marker",
		"LOOKOUT_PROD_ALERT_LABELS=tier:1",
		"LOOKOUT_EU_DR_BROKERS=b:1",
		"LOOKOUT_EU_DR_OFFSETS_INTERVAL=1m",
	)
	require.NoError(t, err)

	prod := config.Clusters[0]
	assert.Equal(t, "30s", prod.OffsetsInterval.String())
	assert.Equal(t, Labels{"cluster": "prod", "team": "data", "tier": "1"}, prod.AlertLabels)

	dr := config.Clusters[1]
	assert.Equal(t, "1m", dr.OffsetsInterval.String())
	assert.Empty(t, dr.SASL.Password)

	// The second is a password too, though it is only a space.
	for _, password := range []string{"marker", " "} {
		_, err = load(t, "LOOKOUT_SASL_PASSWORD="+password)
		require.ErrorContains(t, err, "never shared between clusters: set LOOKOUT_PROD_SASL_PASSWORD")
	}

	_, err = load(t, "LOOKOUT_CLUSTERS=a-b,a_b")
	assert.ErrorContains(t, err, "two meanings")
}

func FuzzBrokers(f *testing.F) {
	f.Add("PLAINTEXT://a:9092, [::1]:9093,")
	f.Fuzz(func(t *testing.T, text string) {
		var first Brokers
		if err := first.Set(text); err != nil {
			return
		}

		var second Brokers
		require.NoError(t, second.Set(first.String()))
		require.Equal(t, first, second)
	})
}
