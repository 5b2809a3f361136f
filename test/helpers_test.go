package test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func replicated(partitions int) [][]int32 { return simulator.Spread(partitions, 3, 3, 0) }

func createOffsetsTopic(stage harness.Stage, assignment [][]int32) {
	stage.CreateTopic(cluster.OffsetsTopic, assignment, map[string]string{"cleanup.policy": "compact"})
}

// smallCluster has one topic, and one group that is 6 behind on it. It makes the test parallel.
func smallCluster(t *testing.T, options simulator.Options) *harness.Simulated {
	t.Parallel()
	options.Brokers = 3
	sim := harness.Simulate(t, options)
	createOffsetsTopic(sim, replicated(50))
	sim.CreateTopic("orders", replicated(3), nil)
	sim.Produce("orders", 0, 10)
	sim.Commit("billing", "orders", 0, 4)
	return sim
}

// smallLag is the lag in smallCluster.
var smallLag = lagSum("billing", "orders", 6)

// editReplies shows edit every reply of one type, before it is sent.
func editReplies[R kmsg.Response](sim *harness.Simulated, edit func(broker int32, reply R)) {
	sim.Intercept(func(exchange *simulator.Exchange) {
		if reply, ok := exchange.Reply.(R); ok {
			edit(exchange.Broker, reply)
		}
	})
}

// hastyDaemon starts a daemon whose slowest alerts take a few seconds.
func hastyDaemon(t *testing.T, bootstrap string, env ...string) *harness.Daemon {
	quick := harness.Quick(harness.HastenedRules(t, 150))
	return harness.StartDaemon(t, bootstrap, append(quick, env...)...)
}

// awaitPolls waits until a source has been polled so many more times.
func awaitPolls(t *testing.T, daemon *harness.Daemon, source string, polls int) {
	t.Helper()
	daemon.Watch(t, source, polls, func(harness.Metrics) {})
}

// requireQuiet requires that no other alerts than these fire in a smallCluster for a while.
func requireQuiet(t *testing.T, daemon *harness.Daemon, allowed ...string) {
	t.Helper()
	// The small cluster's group has a backlog, and no members.
	allowed = append(allowed, "KafkaIdleGroups")
	daemon.Watch(t, "offsets", 10, func(harness.Metrics) {
		require.Subset(t, allowed, daemon.Firing(t))
	})
}

// expect runs the program, and checks its exit code and that its output has a text.
func expect(t *testing.T, code int, text string, args ...string) harness.Result {
	t.Helper()
	result := harness.Run(t, harness.Command(nil, args...))
	assert.Equal(t, code, result.Code, "%s\n%s%s", args, result.Stdout, result.Stderr)
	assert.Contains(t, result.Stdout+result.Stderr, text)
	return result
}

func lagSum(group, topic string, lag int) string {
	return fmt.Sprintf("kafka_consumergroup_lag_sum{consumergroup=%q,topic=%q} %d", group, topic, lag)
}

func allInSync() []string {
	return []string{
		"kafka_brokers 3",
		`kafka_broker_out_of_sync_replicas{broker="1"} 0`,
		`kafka_broker_out_of_sync_replicas{broker="2"} 0`,
		`kafka_broker_out_of_sync_replicas{broker="3"} 0`,
	}
}
