//go:build e2e

package test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
)

const fastThrottle = "100000000"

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
	assert.Contains(t, lowReplication.shell(lowReplication.command("--without-broker")).Stdout, "halt")

	lowReplication.applyPlan()
	lowReplication.awaitEnded()
	concentrated.awaitEnded()
	assert.Empty(t, concentrated.plan())
}

func (o *operators) replicateOverRacks(t *testing.T) {
	for _, topic := range []string{"mixed", "tampered", "wiped", "abandoned", "moving", "throttled"} {
		o.DeleteTopic(topic)
	}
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
