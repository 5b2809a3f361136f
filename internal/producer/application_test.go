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
	variables := map[string]string{"SET": "7", "APP_RETRYCOUNT": "8", "APP_OLD_STYLE": "9"}
	value, found := variables[name]
	return value, found
}

func writeIn(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// writeAlone writes a file into a directory of its own, and returns the paths for Load.
func writeAlone(t *testing.T, name, text string) []string {
	t.Helper()
	return []string{writeIn(t, t.TempDir(), name, text)}
}

func readSample(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func auditFiles(t *testing.T, paths []string, profiles ...string) *Audit {
	t.Helper()
	application, err := Load(paths, profiles, environment)
	require.NoError(t, err)

	conditions := Conditions{Detection: DefaultDetection, Restart: time.Minute}
	return NewAudit(NewClient(application.Values, Latest), conditions, application.Findings)
}

// effective returns the value that the audit of some files shows for a setting.
func effective(t *testing.T, setting string, paths []string, profiles ...string) string {
	t.Helper()
	client := Client{Settings: auditFiles(t, paths, profiles...).Settings}
	return client.get(setting).Value
}

func TestSpringKeys(t *testing.T) {
	const (
		retries   = "spring.kafka.producer.retries="
		onProfile = "\n#---\nspring.config.activate.on-profile="
		unset     = "2147483647"
	)
	cases := []struct {
		text string
		want string
	}{
		// Spellings and layers.
		{text: "Spring.Kafka.PRODUCER.re-tries : 3", want: "3"},
		{text: retries + "3\nspring.kafka.properties.retries=4", want: "3"},
		{text: "spring.kafka.producer.properties[retries]=5\n" + retries + "3", want: "5"},
		{text: "spring.kafka.consumer.properties.retries=5", want: unset},
		{text: retries + "3\n" + retries, want: unset},
		{text: retries + "10 // ten", want: "invalid"},

		// Placeholders.
		{text: retries + "${SET:1}", want: "7"},
		{text: retries + "${app.retry-count}", want: "8"},
		{text: retries + "${app.old-style:1}", want: "9"},
		{text: retries + "${UNSET:${ALSO:2}}", want: "2"},
		{text: retries + "${SET:${UNSET}}", want: "7"},
		{text: retries + "${mine}\nmine=${SET}0", want: "70"},
		{text: retries + "${UNSET}", want: "unknown"},
		{text: retries + "${loop}\nloop=${loop}${loop}", want: "unknown"},

		// Documents for a profile.
		{text: retries + "1" + onProfile + "x\n" + retries + "2", want: "1"},
		{text: retries + "1\nspring.profiles.active=x" + onProfile + "x\n" + retries + "2", want: "2"},
		{text: retries + "1\nspring.profiles.active=${SET:x}" + onProfile + "7\n" + retries + "2", want: "2"},
	}
	for _, c := range cases {
		paths := writeAlone(t, "application.properties", c.text)
		assert.Equal(t, c.want, effective(t, Retries, paths), c.text)
	}
}

func TestAKeyThatTheClientNeverSeesIsCalledOut(t *testing.T) {
	for name, text := range map[string]string{
		"application.properties": "spring.kafka.producer.delivery-timeout-ms=1",
		"producer.properties":    "ACKS=1",
		"application.yml":        "spring.kafka.producer.properties.LINGER_MS: 1",
		"other.properties":       "//acks=1",
		"other.yml":              "spring.kafka.properties:\n  linger.ms:\u00a05",
	} {
		audit := auditFiles(t, writeAlone(t, name, text))
		assert.Contains(t, findingCodes(audit), "no-effect", text)
	}
}

func TestProfilesSelectDocuments(t *testing.T) {
	sample := []string{"testdata/application.yml"}
	assert.Equal(t, "20", effective(t, Linger, sample))
	assert.Equal(t, "1", effective(t, Acks, sample, "fast"))
	assert.Equal(t, "all", effective(t, Acks, sample, "fast", "prod"))
}

func TestFilesWinInSpringsOrder(t *testing.T) {
	const retries = "spring.kafka.producer.retries: "
	dir := t.TempDir()
	properties := writeIn(t, dir, "application.properties", retries+"1\nspring.profiles.group.live=prod")
	yaml := writeIn(t, dir, "application.yml", retries+"2")
	prod := writeIn(t, dir, "application-prod.yml", retries+"3")

	assert.Equal(t, "1", effective(t, Retries, []string{properties, yaml}))
	assert.Equal(t, "3", effective(t, Retries, []string{properties}, "live"))
	assert.Equal(t, "3", effective(t, Retries, []string{prod, properties}))
	assert.Equal(t, "1", effective(t, Retries, []string{properties, yaml, prod}, "dev"))
}

// auditAsJSON leaves out the file's path, so that audits of two files can be compared.
func auditAsJSON(t *testing.T, name, text string) string {
	t.Helper()
	paths := writeAlone(t, name, text)
	encoded, err := json.Marshal(auditFiles(t, paths))
	require.NoError(t, err)
	return strings.ReplaceAll(string(encoded), paths[0], "")
}

func TestFilesAsPeopleSaveThemGiveOneAuditAndNoSecret(t *testing.T) {
	const byteOrderMark = "\ufeff"
	edits := []struct {
		from string
		to   string
	}{
		{from: "\n", to: "\r\n"},
		{from: "=", to: " = "},
		{from: "=", to: ":"},
		{from: "all\n", to: "all  \n"},
		{from: "spring.kafka", to: "SPRING.Kafka"},
	}

	for _, name := range []string{"application.properties", "application.yml", "producer.properties"} {
		clean := readSample(t, name)
		want := auditAsJSON(t, name, clean)
		assert.NotContains(t, want, "marker")

		for _, edit := range edits {
			edited := byteOrderMark + strings.ReplaceAll(clean, edit.from, edit.to)
			assert.Equal(t, want, auditAsJSON(t, name, edited), "%s with %q", name, edit)
		}
	}
}

func TestAPasswordJoinedToAValueIsNotShown(t *testing.T) {
	audit := auditFiles(t, writeAlone(t, "producer.properties", "acks=all\\\nssl.key.password=marker"))
	assert.NotContains(t, fmt.Sprint(audit.Findings, audit.Settings), "marker")
}

func TestBadFilesAreRefusedWithTheCause(t *testing.T) {
	cases := []struct {
		text  string
		cause string
	}{
		{text: "a: 1\na: 2", cause: "line 2 repeats a key"},
		{text: "a: &a [*a]", cause: "aliases"},
		{text: "a:\n\tb: 1", cause: "line 2"},
		{text: "password: *marker", cause: "unknown value"},
		{text: "spring.config.activate.on-profile: a & b | c", cause: "malformed"},
		{text: strings.Repeat("#", 5<<20), cause: "larger than 4 MiB"},
	}
	for _, c := range cases {
		_, err := Load(writeAlone(t, "application.yml", c.text), nil, environment)
		require.ErrorContains(t, err, c.cause)
		assert.NotContains(t, err.Error(), "marker")
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(readSample(f, "application.properties"), false)
	f.Add(readSample(f, "application.yml"), true)

	f.Fuzz(func(t *testing.T, text string, asYAML bool) {
		name := "application.properties"
		if asYAML {
			name = "application.yml"
		}
		application, err := Load(writeAlone(t, name, text), nil, environment)
		if err != nil {
			return
		}

		audit := NewAudit(NewClient(application.Values, Latest), Conditions{}, nil)
		refusesToStart := maybe.Is(audit.Starts, false)
		require.Equal(t, audit.Has(Critical), refusesToStart)
	})
}
