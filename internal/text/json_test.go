package text

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestJSONEscapesWhatATerminalWouldObey(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteJSON(&out, []string{"grüppe \u009b2J\u202e\x7f\U000e0001"}, " "))
	assert.Equal(
		t,
		[]string{"[", ` "grüppe \u009b2J\u202e\u007f\udb40\udc01"`, "]", ""},
		strings.Split(out.String(), "\n"),
	)
}

func TestPrintableJSONDecodesToTheSameName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "name")
		var out strings.Builder
		require.NoError(t, WriteJSON(&out, name, ""))
		line := strings.TrimSuffix(out.String(), "\n")
		require.Equal(t, Printable(line), line)

		var decoded string
		require.NoError(t, json.Unmarshal([]byte(line), &decoded))
		require.Equal(t, name, decoded)
	})
}
