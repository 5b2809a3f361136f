package textfile

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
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
