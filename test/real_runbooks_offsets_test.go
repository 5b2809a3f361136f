//go:build e2e

package test

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// printedSteps holds the commands that `kafka-lookout offsets` has printed.
type printedSteps []string

// offsets runs the runbook's command with this text until offsets.csv has just these groups, as a save may be due.
func (o operator) offsets(text string, groups ...string) printedSteps {
	o.t.Helper()
	var result harness.Result
	harness.Retry(o.t, func() error {
		result = o.shell(o.command(text))
		var found []string
		for _, row := range o.savedOffsets() {
			found = append(found, row[0])
		}
		if result.Code != 0 || !slices.Equal(slices.Compact(found), slices.Sorted(slices.Values(groups))) {
			return fmt.Errorf("the file has %q\n%s", found, result.Stderr)
		}
		return nil
	})

	var steps printedSteps
	for _, match := range printedCommand.FindAllStringSubmatch(result.Stderr, -1) {
		steps = append(steps, match[1])
	}
	return steps
}

func (o operator) savedOffsets() [][]string {
	file := harness.ReadFile(o.t, filepath.Join(o.dir, "offsets.csv"))
	rows, err := csv.NewReader(strings.NewReader(file)).ReadAll()
	require.NoError(o.t, err)
	return rows
}

func (s printedSteps) with(t *testing.T, text string) string {
	i := slices.IndexFunc(s, func(command string) bool { return strings.Contains(command, text) })
	require.GreaterOrEqual(t, i, 0, "no step has %q: %q", text, s)
	return s[i]
}
