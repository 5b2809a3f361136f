package test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestPollsLeakNothing(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag)
	awaitConnections(t, daemon)
	requireNoLeak(t, daemon, daemon.Scrape(t))
}

// awaitConnections waits for the sources that connect to every broker, so that their start is not taken for a leak.
func awaitConnections(t *testing.T, daemon *harness.Daemon) {
	t.Helper()
	daemon.Await(t,
		`kafka_lookout_poll_success{source="brokers"} 1`,
		`kafka_lookout_poll_success{source="configs"} 1`,
		`kafka_lookout_poll_success{source="offsets"} 1`,
		`kafka_lookout_poll_success{source="log_dirs"} 1`,
	)
}

// requireNoLeak fails if each poll leaves a goroutine or a file descriptor behind.
//
// A single scrape also counts the requests in flight, so it compares low points: after 12 polls, each
// count must still come back close to its lowest. A leak would by then have added 12 for good.
func requireNoLeak(t *testing.T, daemon *harness.Daemon, before harness.Metrics) {
	t.Helper()
	const (
		goroutines    = "go_goroutines"
		descriptors   = "process_open_fds"
		polls         = 12
		allowedGrowth = 5
	)

	lowest := daemon.Scrape(t)
	require.Contains(t, lowest, goroutines)
	daemon.Watch(t, "offsets", polls, func(metrics harness.Metrics) {
		require.Less(t, metrics[goroutines], before[goroutines]+25)
		require.Less(t, metrics[descriptors], before[descriptors]+8)
		lowest[goroutines] = min(lowest[goroutines], metrics[goroutines])
		lowest[descriptors] = min(lowest[descriptors], metrics[descriptors])
	})

	for _, name := range []string{goroutines, descriptors} {
		limit := lowest[name] + allowedGrowth
		count := daemon.Scrape(t)[name]
		for attempt := 0; attempt < polls && count > limit; attempt++ {
			daemon.Watch(t, "offsets", 1, func(metrics harness.Metrics) { count = min(count, metrics[name]) })
		}
		t.Logf("%s: %v at its lowest, and %v at the end.", name, lowest[name], count)
		require.LessOrEqual(t, count, limit, "%s keeps growing", name)
	}
}
