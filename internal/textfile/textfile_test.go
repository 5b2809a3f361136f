package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestReadGoesByTheByteOrderMark(t *testing.T) {
	cases := []struct {
		name    string
		content string
		want    string
	}{
		{name: "UTF-8", content: "\xef\xbb\xbfa=1", want: "a=1"},
		{name: "UTF-16LE", content: "\xff\xfea\x00=\x001\x00", want: "a=1"},
		{name: "UTF-16BE", content: "\xfe\xff\x00a\x00=\x001", want: "a=1"},
		{name: "a JKS store is left alone", content: "\xfe\xed\xfe\xed\x00", want: "\xfe\xed\xfe\xed\x00"},
	}
	for _, c := range cases {
		text, err := Read(write(t, c.content))
		require.NoError(t, err, c.name)
		assert.Equal(t, c.want, string(text), c.name)
	}
}

func TestReadStopsAtTheLimit(t *testing.T) {
	largest := strings.Repeat("#", Limit)
	text, err := Read(write(t, largest))
	require.NoError(t, err)
	assert.Len(t, text, Limit)

	_, err = Read(write(t, largest+"#"))
	assert.ErrorContains(t, err, "is larger than 4 MiB")
}

func TestPropertiesKeepTheirLinesAndDocuments(t *testing.T) {
	lines := []string{
		`# A backslash does not continue a comment. \`,
		`joined = one \`,
		`    two`,
		`path: C:\\`,
		`  #---`,
		"password=${caf\xe9}",
		`#--- `,
		`last=1\`,
	}
	want := [][]Entry{
		{
			{Key: "joined", Value: "one two", Line: 2},
			{Key: "path", Value: `C:\`, Line: 4},
			{Key: "password", Value: "${café}", Line: 6},
		},
		{{Key: "last", Value: "1", Line: 8}},
	}

	for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
		documents, err := ParseProperties([]byte(strings.Join(lines, lineEnd)))
		require.NoError(t, err)
		assert.Equal(t, want, documents, "with %q", lineEnd)
	}
}

func TestABadPropertyIsNamedOnlyByItsLine(t *testing.T) {
	_, err := ParseProperties([]byte("a=1\npassword=marker\\u12"))
	assert.EqualError(t, err, `line 2 is not key=value, or has a bad \u escape`)
}

func TestYAMLBecomesDottedKeys(t *testing.T) {
	const text = `base: &base {acks: 1}
producer:
  acks: all
  <<: *base
  [linger.ms]: 5
---
profiles: [dev, eu]
`
	want := [][]Entry{
		{
			{Key: "base.acks", Value: "1", Line: 1},
			{Key: "producer.acks", Value: "1", Line: 1},
			{Key: "producer.acks", Value: "all", Line: 3},
			{Key: "producer[linger.ms]", Value: "5", Line: 5},
		},
		{
			{Key: "profiles[0]", Value: "dev", Line: 7},
			{Key: "profiles[1]", Value: "eu", Line: 7},
		},
	}

	documents, err := FlattenYAML([]byte(text))
	require.NoError(t, err)
	assert.Equal(t, want, documents)
}

func TestYAMLScalarsAreReadAsSpringReadsThem(t *testing.T) {
	for written, want := range map[string]string{
		"on":    "true",
		`"on"`:  "on",
		"y":     "y",
		"1_000": "1000",
		"~":     "",
	} {
		documents, err := FlattenYAML([]byte("key: " + written))
		require.NoError(t, err)
		assert.Equal(t, want, documents[0][0].Value, written)
	}
}

func TestBadYAMLIsRefusedWithoutItsValues(t *testing.T) {
	for text, cause := range map[string]string{
		"a: marker\na: 2":    "line 2 repeats a key",
		"a: &a [marker, *a]": "with its aliases",
		"password: *marker":  "unknown value",
	} {
		_, err := FlattenYAML([]byte(text))
		require.ErrorContains(t, err, cause)
		assert.NotContains(t, err.Error(), "marker")
	}
}
