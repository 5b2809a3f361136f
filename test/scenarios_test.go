package test

import (
	"fmt"
	"testing"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// With this, a 30 s wait becomes 2 s and 10 min become 40 s: still longer than a restart.
const haste = 15

// scene is a cluster of three brokers, with one daemon that watches it throughout.
type scene struct {
	harness.Stage
	daemon *harness.Daemon
}

// playScenarios holds the simulator and real Kafka to the same assertions. The
// order matters: the cluster starts empty, and ends up destroyed.
func playScenarios(t *testing.T, stage harness.Stage) {
	s := scene{Stage: stage, daemon: harness.StartDaemon(t, stage.Bootstrap(), harness.Quick(harness.HastenedRules(t, haste))...)}
	for _, scenario := range []struct {
		name string
		play func(*testing.T)
	}{
		{"an empty cluster stays empty", s.emptyCluster},
		{"partitions without a commit", s.partitionsWithoutCommit},
		{"deleted records", s.deletedRecords},
		{"a commit for every record", s.commitForEveryRecord},
		{"members leave", s.membersLeave},
		{"odd group names", s.oddGroupNames},
		{"deleted topics and groups", s.deletedTopicsAndGroups},
		{"a silent bootstrap address", s.silentBootstrap},
		{"a reassignment", s.reassignment},
		{"a rolling restart", s.rollingRestart},
		{"a frozen broker", s.frozenBroker},
		{"a dead broker", s.deadBroker},
		{"a dead controller, then everything", s.deadController},
	} {
		if !t.Run(scenario.name, scenario.play) {
			return
		}
	}
}

func TestScenariosInTheSimulator(t *testing.T) {
	t.Parallel()
	playScenarios(t, harness.Simulate(t, simulator.Options{Brokers: 3, SessionTimeout: time.Second}))
}

func replicated(partitions int) [][]int32 { return simulator.Spread(partitions, 3, 3, 0) }

func createOffsetsTopic(stage harness.Stage, assignment [][]int32) {
	stage.CreateTopic(cluster.OffsetsTopic, assignment, map[string]string{"cleanup.policy": "compact"})
}

// hastyDaemon starts a daemon whose longest waits are a few seconds.
func hastyDaemon(t *testing.T, bootstrap string, env ...string) *harness.Daemon {
	return harness.StartDaemon(t, bootstrap, harness.Quick(append([]string{harness.HastenedRules(t, 150)}, env...)...)...)
}

func lagSum(group, topic string, lag int) string {
	return fmt.Sprintf("kafka_consumergroup_lag_sum{consumergroup=%q,topic=%q} %d", group, topic, lag)
}

func allInSync() []string {
	return []string{
		"kafka_brokers 3", `kafka_broker_out_of_sync_replicas{broker="1"} 0`,
		`kafka_broker_out_of_sync_replicas{broker="2"} 0`, `kafka_broker_out_of_sync_replicas{broker="3"} 0`,
	}
}
