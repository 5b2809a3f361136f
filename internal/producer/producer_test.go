package producer

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/maybe"
)

func environment(name string) (string, bool) {
	value, found := map[string]string{"SET": "7", "APP_RETRYCOUNT": "8", "APP_OLD_STYLE": "9"}[name]
	return value, found
}

// write takes file names and texts in turn, and returns the paths.
func write(t testing.TB, files ...string) (paths []string) {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		paths = append(paths, filepath.Join(dir, files[i]))
		require.NoError(t, os.WriteFile(paths[i/2], []byte(files[i+1]), 0o600))
	}
	return paths
}

func audit(t *testing.T, paths []string, profiles ...string) *Audit {
	application, err := Load(paths, profiles, environment)
	require.NoError(t, err)
	return NewAudit(NewClient(application.Values, Latest), Conditions{Detection: DefaultDetection, Restart: time.Minute}, application.Findings)
}

func (a *Audit) value(name string) string { return (&Client{Settings: a.Settings}).get(name).Value }

func (a *Audit) codes() (codes []string) {
	for _, finding := range a.Findings {
		codes = append(codes, finding.Code)
	}
	return codes
}

func client(settings string, version Version) *Client {
	values := map[string]Value{}
	for setting := range strings.FieldsSeq(settings) {
		name, text, _ := strings.Cut(setting, "=")
		values[name] = Value{Text: text}
	}
	return NewClient(values, version)
}

func TestWindows(t *testing.T) {
	for _, c := range []struct {
		settings string
		version  Version
		refused  Window
	}{
		{"retries=0", Latest, Window{0.005, Retries}},
		{"retries=10", Latest, Window{7.505, Retries}},
		{"retries=10", "3.6", Window{1, Retries}},
		{"retries=10 retry.backoff.ms=1000", Latest, Window{10.005, Retries}},
		{"retries=10 retry.backoff.ms=2000", Latest, Window{10.005, Retries}},
		{"retries=10 retry.backoff.ms=2000", "3.6", Window{20, Retries}},
		{"retry.backoff.ms=0", Latest, Window{120, DeliveryTimeout}},
		{"request.timeout.ms=200000", "3.9", Window{200, DeliveryTimeout}},
	} {
		policy, known := client(c.settings, c.version).Policy()
		require.True(t, known)
		assert.Equal(t, c.refused, policy.WhileRefused(), "%+v", c)
		assert.Equal(t, DeliveryTimeout, policy.WithoutLeader().EndedBy)
	}
}

func TestFindings(t *testing.T) {
	topic := func(replicas, minISR int) []TopicState {
		return []TopicState{{Name: "orders", ReplicationFactor: replicas, MinISR: maybe.Known(minISR)}}
	}
	for _, c := range []struct {
		settings string
		version  Version
		topics   []TopicState
		codes    []string
	}{
		{"", Latest, topic(3, 2), nil},
		{"", Latest, topic(3, 1), []string{"can-lose"}},
		{"", Latest, topic(1, 1), []string{"can-lose"}},
		{"", Latest, topic(2, 2), []string{"no-headroom"}},
		{"", "3.1.0", nil, []string{"can-reorder"}},
		{"acks=1", Latest, nil, []string{"idempotence-off", "can-lose", "can-reorder"}},
		{"delivery.timeout.ms=30000", Latest, nil, []string{"refuses-to-start"}},
		{"delivery.timeout.ms=30000", "3.9", topic(3, 2), []string{"shorter-than-restart"}},
		{"delivery.timeout.ms=5000 request.timeout.ms=2000", Latest, nil, []string{"shorter-than-failover", "shorter-than-restart"}},
	} {
		assert.Equal(t, c.codes, NewAudit(client(c.settings, c.version), Conditions{DefaultDetection, time.Minute, c.topics}, nil).codes(), "%+v", c)
	}
}

func TestSpringKeys(t *testing.T) {
	const short = "spring.kafka.producer.retries="
	for text, want := range map[string]string{
		"Spring.Kafka.PRODUCER.re-tries : 3":                          "3",
		short + "3\nspring.kafka.properties.retries=4":                "3",
		"spring.kafka.producer.properties[retries]=5\n" + short + "3": "5",
		"spring.kafka.consumer.properties.retries=5":                  "2147483647",
		short + "3\n" + short:                                         "2147483647",
		short + "${app.old-style:1}":                                  "9",
		short + "1\nspring.profiles.active=${SET:x}\n#---\nspring.config.activate.on-profile=7\n" + short + "2": "2",
		short + "${SET:1}":                     "7",
		short + "${app.retry-count}":           "8",
		short + "${UNSET:${ALSO:2}}":           "2",
		short + "${SET:${UNSET}}":              "7",
		short + "${mine}\nmine=${SET}0":        "70",
		short + "${UNSET}":                     "unknown",
		short + "${loop}\nloop=${loop}${loop}": "unknown",
		short + "10 // ten":                    "invalid",
		short + "1\n#---\nspring.config.activate.on-profile=x\n" + short + "2":                           "1",
		short + "1\nspring.profiles.active=x\n#---\nspring.config.activate.on-profile=x\n" + short + "2": "2",
	} {
		assert.Equal(t, want, audit(t, write(t, "application.properties", text)).value(Retries), text)
	}
}

func TestAKeyThatTheClientNeverSeesIsCalledOut(t *testing.T) {
	for name, text := range map[string]string{
		"application.properties": "spring.kafka.producer.delivery-timeout-ms=1", "producer.properties": "ACKS=1",
		"application.yml": "spring.kafka.producer.properties.LINGER_MS: 1", "other.properties": "//acks=1",
		"other.yml": "spring.kafka.properties:\n  linger.ms:\u00a05",
	} {
		assert.Contains(t, audit(t, write(t, name, text)).codes(), "no-effect", text)
	}
}

func TestProfilesAndFileOrder(t *testing.T) {
	sample := []string{"testdata/application.yml"}
	assert.Equal(t, "20", audit(t, sample).value(Linger))
	assert.Equal(t, "1", audit(t, sample, "fast").value(Acks))
	assert.Equal(t, "all", audit(t, sample, "fast", "prod").value(Acks))

	const key = "spring.kafka.producer.retries: "
	paths := write(t, "application.properties", key+"1\nspring.profiles.group.live=prod", "application.yml", key+"2", "application-prod.yml", key+"3")
	assert.Equal(t, "1", audit(t, paths[:2]).value(Retries))
	assert.Equal(t, "3", audit(t, paths[:1], "live").value(Retries))
	assert.Equal(t, "3", audit(t, []string{paths[2], paths[0]}).value(Retries))
	assert.Equal(t, "1", audit(t, paths, "dev").value(Retries))
}

func TestFilesAsPeopleSaveThemGiveOneAuditAndNoSecret(t *testing.T) {
	for _, name := range []string{"application.properties", "application.yml", "producer.properties"} {
		clean, err := os.ReadFile("testdata/" + name)
		require.NoError(t, err)
		report := func(text string) string {
			paths := write(t, name, text)
			encoded, err := json.Marshal(audit(t, paths))
			require.NoError(t, err)
			return strings.ReplaceAll(string(encoded), paths[0], "")
		}
		want := report(string(clean))
		assert.NotContains(t, want, "marker")
		for _, edit := range [][]string{{"\n", "\r\n"}, {"=", " = "}, {"=", ":"}, {"all\n", "all  \n"}, {"spring.kafka", "SPRING.Kafka"}} {
			assert.Equal(t, want, report("\ufeff"+strings.ReplaceAll(string(clean), edit[0], edit[1])), "%s with %q", name, edit)
		}
	}
	joined := audit(t, write(t, "producer.properties", "acks=all\\\nssl.key.password=marker"))
	assert.NotContains(t, fmt.Sprint(joined.Findings, joined.Settings), "marker")
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"a: 1\na: 2": "line 2 repeats a key", "a: &a [*a]": "aliases", "a:\n\tb: 1": "line 2", "password: *marker": "unknown value",
		"spring.config.activate.on-profile: a & b | c": "malformed", strings.Repeat("#", 5<<20): "larger than 4 MiB",
	} {
		_, err := Load(write(t, "application.yml", text), nil, environment)
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "marker")
	}
}

func FuzzLoad(f *testing.F) {
	for _, name := range []string{"application.properties", "application.yml"} {
		text, err := os.ReadFile("testdata/" + name)
		require.NoError(f, err)
		f.Add(string(text), filepath.Ext(name) == ".yml")
	}
	f.Fuzz(func(t *testing.T, text string, yaml bool) {
		name := map[bool]string{true: "application.yml", false: "application.properties"}[yaml]
		if application, err := Load(write(t, name, text), nil, environment); err == nil {
			result := NewAudit(NewClient(application.Values, Latest), Conditions{}, nil)
			require.Equal(t, result.Has(Critical), result.Starts != nil && !*result.Starts)
		}
	})
}
