package test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestAServiceThatLacksAPIs(t *testing.T) {
	absent := [2]int16{-1, -1}
	sim := smallCluster(t, simulator.Options{Versions: map[kmsg.Key][2]int16{
		kmsg.DescribeLogDirs: absent,
		kmsg.DescribeQuorum:  absent,
		kmsg.Metadata:        {9, 12},
		kmsg.ListOffsets:     {6, 9},
		kmsg.OffsetFetch:     {7, 9},
	}})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t,
		smallLag,
		`kafka_lookout_poll_supported{source="log_dirs"} 0`,
		`no kafka_lookout_poll_success{source="log_dirs"}`,
		"no kafka_quorum_*",
	)
	requireQuiet(t, daemon)
}

func TestAServiceThatHidesInternalTopicsAndNeverAnswers(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch reply := exchange.Reply.(type) {
		case *kmsg.MetadataResponse:
			reply.Topics = slices.DeleteFunc(reply.Topics, func(topic kmsg.MetadataResponseTopic) bool {
				return topic.IsInternal
			})
		case *kmsg.DescribeLogDirsResponse, *kmsg.DescribeQuorumResponse:
			exchange.Reply = nil
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t,
		smallLag,
		"kafka_lookout_internal_topics_hidden 1",
		`kafka_lookout_poll_success{source="log_dirs"} 0`,
		`kafka_lookout_poll_success{source="quorum"} 0`,
		"no kafka_consumergroup_coordinator_available",
		"no kafka_quorum_*",
		"no kafka_broker_loss_halted_groups",
		"no kafka_rack_loss_halted_groups",
	)
	requireQuiet(t, daemon, "KafkaLookoutBlind")
	assert.Equal(t, 3, sim.Requests(kmsg.DescribeLogDirs), "each request may be holding one of a broker's handlers")

	sim.DeleteGroup("billing")
	daemon.Await(t, "nothing with billing")
}

func TestAServiceThatListsABrokerTwice(t *testing.T) {
	sim := smallCluster(t, simulator.Options{Versions: map[kmsg.Key][2]int16{kmsg.Metadata: {0, 5}}})
	editReplies(sim, func(_ int32, reply *kmsg.MetadataResponse) {
		twin := reply.Brokers[0]
		twin.Host = "LOCALHOST"
		reply.Brokers[0].Host = "localhost"
		reply.Brokers = append(reply.Brokers, twin)
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	metrics := daemon.Await(t, smallLag, "kafka_brokers 3")
	assert.Len(t, metrics.Matching("kafka_broker_info"), 3)
}

func TestAServiceWithoutReplicas(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap(), "LOOKOUT_REPLICATION_CHECKS=false")

	for leader := int32(1); leader <= 3; leader++ {
		for topic, partitions := range map[string]int32{"orders": 3, cluster.OffsetsTopic: 50} {
			for partition := range partitions {
				sim.Reassign(topic, partition, []int32{leader})
			}
		}
		sim.FinishReassignments()
		daemon.Await(t, smallLag, fmt.Sprint(`kafka_topic_partition_leader{topic="orders",partition="0"} `, leader))
	}
	requireQuiet(t, daemon)
}

func TestEveryNodeIsReplacedBehindOneName(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	var target atomic.Pointer[string]
	target.Store(&sim.Addresses()[0])
	daemon := hastyDaemon(t, harness.Forward(t, func() string { return *target.Load() }))
	daemon.Await(t, smallLag)

	for id := range int32(3) {
		require.NoError(t, sim.Move(id+1))
	}
	target.Store(&sim.Addresses()[0])
	sim.Produce("orders", 0, 1)
	moved := fmt.Sprintf(`kafka_broker_info{id="3",address=%q} 1`, sim.Addresses()[2])
	daemon.Await(t, lagSum("billing", "orders", 7), moved)
}

func TestAServiceThatForwardsNothingToItsWorkingControllers(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch exchange.Reply.(type) {
		case *kmsg.ListPartitionReassignmentsResponse, *kmsg.DescribeQuorumResponse:
			exchange.Reply = nil
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag, `kafka_lookout_poll_success{source="quorum"} 0`)
	daemon.Hold(t, "no kafka_quorum_*")
	requireQuiet(t, daemon, "KafkaLookoutBlind")
}
