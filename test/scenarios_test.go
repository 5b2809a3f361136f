package test

import (
	"testing"
	"time"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// With this, a 30 s wait becomes 2 s and 10 min become 40 s: still longer than a restart.
const haste = 15

// scene is a cluster, with one daemon that watches it throughout.
type scene struct {
	harness.Stage
	daemon *harness.Daemon
}

// scenario holds the simulator and real Kafka to the same assertions, on three brokers. It creates the
// topics and groups that it needs, and leaves nothing behind that would raise an alert.
type scenario struct {
	name string
	play func(scene, *testing.T)
	// needsEmptyCluster leaves out the offsets topic, which every other scenario is given.
	needsEmptyCluster bool
}

// scenarios can each run alone. On a shared cluster, the first finds it empty and the last destroys it.
var scenarios = []scenario{
	{name: "an empty cluster stays empty", play: scene.emptyCluster, needsEmptyCluster: true},
	{name: "partitions without a commit", play: scene.partitionsWithoutCommit},
	{name: "deleted records", play: scene.deletedRecords},
	{name: "a commit for every record", play: scene.commitForEveryRecord},
	{name: "members leave", play: scene.membersLeave},
	{name: "odd group names", play: scene.oddGroupNames},
	{name: "deleted topics and groups", play: scene.deletedTopicsAndGroups},
	{name: "a silent bootstrap address", play: scene.silentBootstrap},
	{name: "a reassignment", play: scene.reassignment},
	{name: "a rolling restart", play: scene.rollingRestart},
	{name: "a frozen broker", play: scene.frozenBroker},
	{name: "a dead broker", play: scene.deadBroker},
	{name: "a dead controller, then everything", play: scene.deadController},
}

func TestScenariosInTheSimulator(t *testing.T) {
	t.Parallel()
	for _, scenario := range scenarios {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			sim := harness.Simulate(t, simulator.Options{Brokers: 3, SessionTimeout: time.Second})
			scenario.run(t, newScene(t, sim))
		})
	}
}

func newScene(t *testing.T, stage harness.Stage) scene {
	env := harness.Quick(harness.HastenedRules(t, haste))
	return scene{Stage: stage, daemon: harness.StartDaemon(t, stage.Bootstrap(), env...)}
}

func (sc scenario) run(t *testing.T, s scene) {
	if !sc.needsEmptyCluster {
		createOffsetsTopic(s, replicated(50))
	}
	sc.play(s, t)
}

// createThreePartitions gives each broker one partition to lead, with 10 records and a min ISR of 2.
func (s scene) createThreePartitions(topic string) {
	s.CreateTopic(topic, replicated(3), map[string]string{"min.insync.replicas": "2"})
	for partition := range int32(3) {
		s.Produce(topic, partition, 10)
	}
}
