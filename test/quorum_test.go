package test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
)

func TestADeadQuorumPagesADaemonThatNeverSawItAlive(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.KillController()
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.AwaitFiring(t, "KafkaQuorumUnavailable")
	daemon.Await(t,
		`kafka_broker_loss_offline_partitions{broker="1"} 18`,
		`kafka_broker_loss_unwritable_partitions{broker="1"} 35`,
	)

	// Every partition has broker 2 in its ISR for good, so none takes acks=all any more.
	sim.Kill(2)
	daemon.Await(t,
		`kafka_broker_up{broker="2"} 1`,
		`kafka_broker_reachable{broker="2"} 0`,
		`kafka_broker_loss_offline_partitions{broker="1"} 18`,
		`kafka_broker_loss_unwritable_partitions{broker="1"} 0`,
		`kafka_broker_loss_offline_partitions{broker="2"} 0`,
	)
	page := daemon.Get(t, "/")
	assert.Contains(t, page, "<b>2 of 3</b> brokers up")
	assert.Contains(t, page, ">18</span> of 53</b> partitions offline")
	assert.Contains(t, page, "no quorum, so no failover")

	expect(t, 2, "NOT SAFE: the controllers have no quorum",
		"check", "--bootstrap-server", sim.Bootstrap(), "--without-broker=1")
}

// Otherwise one reading taken during an election would stand for longer than the alert waits.
func TestAQuorumThatSeemsLostIsAskedAgainAtOnce(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	var elected atomic.Bool
	editReplies(sim, func(_ int32, reply *kmsg.DescribeQuorumResponse) {
		if !elected.Load() {
			state := &reply.Topics[0].Partitions[0]
			silent := []replicaState{{ReplicaID: 101}, {ReplicaID: 102}}
			state.CurrentVoters = append(state.CurrentVoters, silent...)
		}
	})
	daemon := hastyDaemon(t, sim.Bootstrap(), "LOOKOUT_OFFSETS_INTERVAL=5m")
	daemon.Await(t, "kafka_quorum_available 0")

	elected.Store(true)
	daemon.Await(t, "kafka_quorum_available 1")
}
