//go:build e2e

package test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

const fastThrottle = "100000000"

// With small fetches, a throttled move cannot end at its first.
const placementSettings = repairSettings + "replica.fetch.max.bytes=65536\n"

func followPlacementRunbooks(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{Racks: []string{"a", "b", "c"}, Settings: placementSettings})
	createOffsetsTopic(k, slices.Repeat([][]int32{{1}}, 12))
	k.CreateTopic("orders", replicated(1), nil)
	k.Commit("billing", "orders", 0, 0)
	o := newOperators(t, k, runbookDaemon(t, k))

	// Kafka's tool allows one reassignment at a time.
	playRounds(t,
		round{
			"a throttle is raised":           o.raiseThrottle,
			"unclean election is turned off": o.disableUncleanElection,
			"min ISR leaves headroom":        o.lowerMinISRForHeadroom,
		},
		round{"the offsets topic gets replicas": o.replicateOffsets},
		round{"a topic gets replicas in other racks": o.replicateOverRacks},
		round{"leaders are evened out": o.evenOutLeaders},
		round{"a broker dies and returns": o.loseBroker},
	)
	o.assertAllRan(t,
		"KafkaISRShrunk",
		"KafkaInternalTopicConcentrated",
		"KafkaInternalTopicLowReplication",
		"KafkaLeadersSkewed",
		"KafkaNoWriteHeadroom",
		"KafkaRackRisk",
		"KafkaReassignmentStuck",
		"KafkaUncleanElectionEnabled",
	)
}

func (o *operators) disableUncleanElection(t *testing.T) {
	o.CreateTopic("unclean", replicated(1), map[string]string{"unclean.leader.election.enable": "true"})
	operator := o.follow(t, "KafkaUncleanElectionEnabled", values{"TOPIC": "unclean"})
	operator.awaitFiring()
	assert.Contains(t, operator.run("--describe"), "unclean.leader.election.enable=true")
	operator.run("--alter")
	operator.awaitEnded()
}

func (o *operators) cancelMove(t *testing.T) {
	operator := o.follow(t, "KafkaReassignmentStuck", values{"TOPIC": "moving"})
	operator.save("move.json", `{"version":1,"partitions":[{"topic":"moving","partition":0,"replicas":[1,2]}]}`)
	o.StartMove("moving", 0, []int32{1, 2})

	operator.awaitFiring()
	operator.run("--cancel")
	operator.awaitEnded()
}

func (o *operators) lowerMinISRForHeadroom(t *testing.T) {
	o.CreateTopic("strict", replicated(1), map[string]string{"min.insync.replicas": "3"})
	operator := o.follow(t, "KafkaNoWriteHeadroom", values{"TOPIC": "strict", "MIN_ISR": "2"})
	operator.awaitFiring()
	operator.run("min.insync.replicas")
	operator.awaitEnded()
}

func (o *operators) replicateOffsets(t *testing.T) {
	offsets := values{"TOPIC": cluster.OffsetsTopic, "ID": "1"}
	concentrated := o.follow(t, "KafkaInternalTopicConcentrated", offsets)
	lowReplication := o.follow(t, "KafkaInternalTopicLowReplication", offsets)
	concentrated.awaitFiring()
	lowReplication.awaitFiring()
	assert.Contains(t, lowReplication.shell(lowReplication.command("--without-broker")).Stdout, "billing")

	lowReplication.applyPlan()
	lowReplication.awaitEnded()
	concentrated.awaitEnded()
	assert.Empty(t, concentrated.plan())
}

func (o *operators) replicateOverRacks(t *testing.T) {
	o.DeleteTopic("throttled")
	o.CreateTopic("pair", [][]int32{{1, 2}}, nil)

	headroom := o.follow(t, "KafkaNoWriteHeadroom", values{"TOPIC": "pair", "N": "3"})
	racks := o.follow(t, "KafkaRackRisk", values{"TOPIC": "pair", "RACK": "a"})
	headroom.awaitFiring()
	racks.awaitFiring()
	assert.Contains(t, racks.shell(racks.command("--without-rack")).Stdout, "pair")

	// Both runbooks come to the same steps.
	assert.Equal(t, headroom.plan(), racks.plan())
	racks.applyPlan()
	headroom.awaitEnded()
	racks.awaitEnded()
}

func (o *operators) evenOutLeaders(t *testing.T) {
	o.CreateTopic("skewed", slices.Repeat([][]int32{{1, 2, 3}}, 21), nil)
	filled := values{"TOPIC": "skewed", "LIVE_IDS": "1,2,3", "BYTES_A_SECOND": fastThrottle}
	operator := o.follow(t, "KafkaLeadersSkewed", filled)
	operator.awaitFiring()
	operator.run("echo", "--generate", "--execute", "--verify", "preferred")
	operator.awaitEnded()
}

func (o *operators) raiseThrottle(t *testing.T) {
	o.CreateTopic("throttled", [][]int32{{1}}, map[string]string{"min.insync.replicas": "1"})
	o.Reassign("throttled", 0, []int32{1, 2})

	operator := o.follow(t, "KafkaReassignmentStuck", values{"TOPIC": "throttled", "BYTES_A_SECOND": fastThrottle})
	operator.save("move.json", `{"version":1,"partitions":[{"topic":"throttled","partition":0,"replicas":[1,2]}]}`)
	operator.awaitFiring()

	// Broker 3 has no part in the move, so its throttle is a stale one.
	stale := o.follow(t, "KafkaISRShrunk", values{"ID": "3"})
	assert.Contains(t, stale.run("--describe --entity-type brokers"), "throttled.rate")
	stale.run("--delete-config")

	operator.run("--additional", "--verify")
	operator.awaitEnded()
}

// loseBroker kills a broker that has the only replica of one of the probe's partitions.
func (o *operators) loseBroker(t *testing.T) {
	o.CreateTopic("moving", [][]int32{{1}}, map[string]string{"min.insync.replicas": "1"})
	o.CreateTopic(cluster.ProbeName, [][]int32{{1}, {2}, {3}}, nil)
	probe := o.follow(t, "KafkaProbeDeliveryFailing", nil)
	probe.daemon = runbookDaemon(t, o.Kafka,
		"LOOKOUT_PROBE_ENABLED=true",
		"LOOKOUT_PROBE_INTERVAL=500ms",
		"LOOKOUT_PROBE_REQUEST_TIMEOUT_MS=2000",
		"LOOKOUT_PROBE_DELIVERY_TIMEOUT_MS=4000",
	)
	probe.daemon.Await(t, `kafka_probe_delivery_success{broker="2"} 1`)

	o.Kill(2)
	o.AwaitFenced(2)
	shrunk := o.follow(t, "KafkaISRShrunk", nil)
	shrunk.awaitFiring()
	probe.awaitFiring()
	assert.Contains(t, shrunk.run("--under-replicated-partitions"), "orders")
	o.cancelMove(t)

	o.Restart(2)
	shrunk.awaitEnded()
	probe.awaitEnded()

	probe.run("--delete")
	o.AwaitMetadata("the probe's topic has three replicas", func(m *kmsg.MetadataResponse) bool {
		return slices.ContainsFunc(m.Topics, func(topic kmsg.MetadataResponseTopic) bool {
			return *topic.Topic == cluster.ProbeName && len(topic.Partitions[0].Replicas) == 3
		})
	})
}
