package policy

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func drawPattern(t *rapid.T) pattern {
	pieces := rapid.SampledFrom([]string{
		"a",
		"b",
		"ab",
		"-",
		".",
		`\.`,
		".*",
		".+",
		"[ab]",
		"(a|b-)",
		"(ab)+",
		"a?",
		"b*",
		"(?i:a)",
		"|",
		"^",
		"$",
		"(|a)",
		"a{2}",
		`\x{fffd}`,
	})
	p, err := newPattern(strings.Join(rapid.SliceOfN(pieces, 1, 4).Draw(t, "pieces"), ""))
	require.NoError(t, err)
	return p
}

// allNames returns every name of up to so many characters of a small alphabet.
func allNames(length int) []string {
	names := []string{""}
	if length == 0 {
		return names
	}
	for _, rest := range allNames(length - 1) {
		for _, first := range []string{"a", "b", "A", "-", ".", "\xff"} {
			names = append(names, first+rest)
		}
	}
	return names
}

func TestShortcutsNeverChangeWhatAPatternMatches(t *testing.T) {
	names := allNames(4)
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			p := drawPattern(t)
			for _, name := range names {
				if p.matches(name) != p.compiled.MatchString(name) {
					t.Fatalf("%s is wrong about %q", p.source, name)
				}
			}
		}
	})
}

func TestAPatternThatCoversAnotherMatchesAllOfItsNames(t *testing.T) {
	names := allNames(3)
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			wide := drawPattern(t)
			narrow := drawPattern(t)
			meansOneName := narrow.names == nil && narrow.exactNames != nil
			if meansOneName || !wide.covers(&narrow) {
				continue
			}
			for _, name := range names {
				if narrow.compiled.MatchString(name) && !wide.compiled.MatchString(name) {
					t.Fatalf("%s does not cover %s at %q", wide.source, narrow.source, name)
				}
			}
		}
	})
}
