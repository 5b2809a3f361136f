//go:build bench

package bench

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// BenchmarkOffsetsCommand times `kafka-lookout offsets` beside a daemon that watches 65,000 groups.
func BenchmarkOffsetsCommand(b *testing.B) {
	s := shape{brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000}
	env := []string{harness.StateDir(b)}
	daemon := harness.StartDaemon(b, s.build(b).Bootstrap(), env...)
	harness.Until(b, "the positions are saved", func() bool {
		return strings.Count(harness.Run(b, harness.Command(env, "offsets")).Stdout, "\n") == 5*s.groups
	})

	for name, args := range map[string][]string{
		"all":       {"offsets"},
		"one-group": {"offsets", "--group", groupName(7)},
		"all-json":  {"offsets", "--output", "json"},
		"all-url":   {"offsets", "--url", daemon.URL("")},
	} {
		b.Run(name, func(b *testing.B) {
			var seconds float64
			for b.Loop() {
				cmd := harness.Command(env, args...)
				require.NotEmpty(b, harness.MustRun(b, cmd))
				seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			}
			b.ReportMetric(seconds/float64(b.N), "cpu-s/op")
		})
	}
}
