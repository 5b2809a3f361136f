//go:build bench

// Package bench measures the daemon, and its peers, as whole processes on Linux.
package bench

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"example.com/kafka-lookout/test/harness"
)

const (
	// cycle is the usual interval of both a scrape and a poll of the offsets.
	cycle          = 15 * time.Second
	warmCycles     = 3
	measuredCycles = 4
)

// The size of the cluster on which the contenders are compared.
const (
	topics            = 750
	partitionsOfTopic = 20
	groups            = 2500
)

func TestMain(m *testing.M) {
	os.Exit(harness.Main(m))
}

func topicName(i int) string {
	return fmt.Sprintf("orders-topic-%04d", i)
}

func groupName(i int) string {
	return fmt.Sprintf("service-group-%04d", i)
}

// hideTimePerOp leaves out Go's own figure, which means nothing for a benchmark that runs once.
func hideTimePerOp(b *testing.B) {
	b.ReportMetric(0, "ns/op")
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[len(sorted)/2]
}

func milliseconds(d time.Duration) float64 {
	return d.Seconds() * 1000
}
