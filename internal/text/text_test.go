package text

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/clustertest"
)

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}

func TestLabelsAreValidAndNeverCollide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := string(rapid.SliceOf(rapid.Byte()).Draw(t, "name"))
		label := Label(name)
		require.True(t, utf8.ValidString(label))
		if label != name {
			require.NotEqual(t, label, Label(label), "a group named like the label must not share it")
		}
	})
	assert.NotEqual(t, Label("a\xfe"), Label("a\xff"))
}

func TestPrintableDisarmsControlSequences(t *testing.T) {
	assert.Equal(t, `grüppe \x1b[2J\n\u202e`, Printable("grüppe \x1b[2J\n\u202e"))
}

func TestPlural(t *testing.T) {
	assert.Equal(t, "0 topics", Plural(0, "topic"))
	assert.Equal(t, "1 topic", Plural(1, "topic"))
	assert.Equal(t, "2 topics", Plural(2, "topic"))
}
