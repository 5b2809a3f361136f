//go:build bench

package bench

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// largePolicy has 1,000 entries in the styles that people write. Every group gets an owner and an objective.
func largePolicy(maxLag string) string {
	var content strings.Builder
	content.WriteString("groups:\n")
	for i := range 300 {
		fmt.Fprintf(&content, "  - {match: %s, page: true}\n", groupName(i*200))
		fmt.Fprintf(&content, "  - {match: '(batch|job)-%d-[a-z]+', ignore: true}\n", i)
	}
	for i := range 200 {
		fmt.Fprintf(&content, "  - {match: '.*%02d', owner: team-%d, max_lag: %s}\n", i%100, i, maxLag)
	}
	content.WriteString("topics:\n")
	for i := range 200 {
		fmt.Fprintf(&content, "  - {match: '%s.*', owner: team-%d, max_silence: 1d}\n", topicName(i), i)
	}
	return content.String()
}

// BenchmarkPolicy compares a cycle with and without one, where every group keeps up and where most are stalled.
func BenchmarkPolicy(b *testing.B) {
	for _, busy := range []bool{true, false} {
		s := shape{brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000, busy: busy}
		b.Run(fmt.Sprint("busy=", busy), func(b *testing.B) { measurePolicy(b, s) })
	}
}

// measurePolicy runs both daemons at once, so that they see the same cluster on the same machine.
func measurePolicy(b *testing.B, s shape) {
	const cycles = 12
	sim := s.build(b)
	plain := startQuickDaemon(b, sim)
	governed := startQuickDaemon(b, sim, "LOOKOUT_POLICY_FILE="+harness.WriteFile(b, "policy.yml", largePolicy("30m")))
	require.Equal(b, s.groups, strings.Count(governed.Get(b, "/metrics"), "\nkafka_consumergroup_owner_info{"))

	var both sync.WaitGroup
	results := make([]float64, 2)
	for i, daemon := range []*harness.Daemon{plain, governed} {
		both.Go(func() {
			atStart := cpuTime(b, daemon.PID())
			scrapeCycles(b, daemon.URL("/metrics"), cycles, quickCycle)
			results[i] = milliseconds(cpuTime(b, daemon.PID())-atStart) / cycles
		})
	}
	both.Wait()

	hideTimePerOp(b)
	b.ReportMetric(results[0], "plain-cpu-ms/cycle")
	b.ReportMetric(results[1], "policy-cpu-ms/cycle")
	b.ReportMetric(peakMB(b, plain.PID()), "plain-peak-MB")
	b.ReportMetric(peakMB(b, governed.PID()), "policy-peak-MB")
}
