package textfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLongKeysAndValuesCountEachTimeThatTheyAreRepeated(t *testing.T) {
	long := strings.Repeat("k", 50_000)
	var keys strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&keys, "k%d: 1, ", i)
	}
	list := "[" + strings.Repeat("1,", 900) + "]"
	aliases := "[" + strings.Repeat("*a,", 900) + "]"

	files := map[string]string{
		"a long key over an alias":  "a: &a " + list + "\n? " + long + "\n: " + aliases,
		"a long key over a mapping": "? " + long + "\n: {" + keys.String() + "}",
		"an alias of a long value":  "a: &a " + long + "\nb: " + aliases,
		"an alias of a long key":    "a: &a {? " + long + " : {}}\nb: " + aliases,
	}
	for name, file := range files {
		_, err := FlattenYAML([]byte(file))
		assert.ErrorContains(t, err, "with its aliases and keys written out, this is over 16 MiB", name)
	}
}

func TestALargeOrdinaryFileIsRead(t *testing.T) {
	const services = 10_000
	var file strings.Builder
	file.WriteString("defaults: &defaults {retries: 3, timeout: 30s, enabled: true}\napplication:\n  services:\n")
	for i := range services {
		fmt.Fprintf(&file, "    service-%[1]d:\n      <<: *defaults\n      url: https://service-%[1]d.example/api\n", i)
	}

	documents, err := FlattenYAML([]byte(file.String()))
	require.NoError(t, err)
	assert.Len(t, documents[0], 3+4*services)
}
