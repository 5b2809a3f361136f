package text

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"
)

// Only so much of a name is compared, as the cost grows with its length.
const comparedBytes = 256

// Nearest returns the known name that is the fewest edits away. There must be at least one.
func Nearest(name string, known []string) string {
	name = name[:min(len(name), comparedBytes)]
	return slices.MinFunc(known, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(a, name), levenshtein.ComputeDistance(b, name))
	})
}
