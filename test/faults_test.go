package test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// These faults cannot be staged at will on real Kafka.

func TestAGroupListedByEveryBrokerHasOneSetOfSeries(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	editReplies(sim, func(_ int32, reply *kmsg.ListGroupsResponse) {
		reply.Groups = []kmsg.ListGroupsResponseGroup{{Group: "billing", GroupState: "Empty"}}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag)
	daemon.Hold(t, smallLag, `kafka_lookout_poll_success{source="offsets"} 1`)
}

// A broker that is shutting down drops its groups before the metadata says why.
func TestAGroupIsNotForgottenJustBecauseNobodyListsIt(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag)

	editReplies(sim, func(_ int32, reply *kmsg.ListGroupsResponse) { reply.Groups = nil })
	daemon.Hold(t, smallLag)
}

func TestNamesThatAreNotUTF8StayApart(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Commit("a\xfe", "orders", 0, 1)
	sim.Commit("a\xff", "orders", 0, 2)

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, lagSum(`quoted:"a\xfe"`, "orders", 9), lagSum(`quoted:"a\xff"`, "orders", 8))
}

func TestABrokerCutOffFromTheControllerIsNotBelieved(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Addresses()[0])
	daemon.Await(t, smallLag)

	editReplies(sim, func(broker int32, reply *kmsg.MetadataResponse) {
		if broker == 1 {
			return
		}
		reply.Brokers = slices.DeleteFunc(reply.Brokers, func(listed kmsg.MetadataResponseBroker) bool {
			return listed.NodeID == 1
		})
	})
	daemon.Await(t, `kafka_broker_up{broker="1"} 0`, `kafka_broker_reachable{broker="1"} 1`)
}

func TestADrainedBrokerIsForgotten(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag)

	for topic, partitions := range map[string]int{"orders": 3, "__consumer_offsets": 50} {
		for partition, replicas := range simulator.Spread(partitions, 2, 2, 0) {
			sim.Reassign(topic, int32(partition), replicas)
		}
	}
	sim.FinishReassignments()

	sim.Kill(3)
	daemon.Await(t, "kafka_brokers 2", `nothing with broker="3"`, smallLag)
	requireQuiet(t, daemon)
}

func TestItStartsBeforeKafkaAndFollowsNewAddresses(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Kill(1)
	daemon := hastyDaemon(t, sim.Addresses()[0])
	daemon.Await(t, "kafka_up 0")
	awaitPolls(t, daemon, "metadata", 4)
	assert.Equal(t, "OK\n", daemon.Get(t, "/-/ready"))
	assert.Equal(t, "OK\n", daemon.Get(t, "/healthz"))

	sim.Restart(1)
	daemon.Await(t, smallLag)
	assert.Equal(t, 1, strings.Count(daemon.Output(), `"Poll failed" poll=metadata`))
	assert.Equal(t, 1, strings.Count(daemon.Output(), `"Poll recovered" poll=metadata`))

	for id := int32(1); id <= 3; id++ {
		require.NoError(t, sim.Move(id))
		daemon.Await(t,
			fmt.Sprintf(`kafka_broker_info{id="%d",address=%q} 1`, id, sim.Addresses()[id-1]),
			fmt.Sprintf(`kafka_broker_reachable{broker="%d"} 1`, id),
			smallLag,
		)
	}
}

func TestScrapesSendNothingToKafka(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := harness.StartDaemon(t, sim.Bootstrap(), "LOOKOUT_METADATA_INTERVAL=1h", "LOOKOUT_OFFSETS_INTERVAL=1h")
	daemon.Await(t, smallLag)
	requests := func() int { return sim.Requests(kmsg.ListOffsets) + sim.Requests(kmsg.OffsetFetch) }
	before := requests()

	var scrapers sync.WaitGroup
	for range 10 {
		scrapers.Go(func() {
			page, err := harness.Get(daemon.URL("/metrics"))
			assert.NoError(t, err)
			assert.Contains(t, page, smallLag)
		})
	}
	scrapers.Wait()
	assert.Equal(t, before, requests())
}

func TestFlappingCountsEpisodesNotReplicas(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Addresses()[0])
	daemon.Await(t, smallLag)

	const replicasOnBroker = 53
	for episode := 1; episode <= 3; episode++ {
		assert.NotContains(t, daemon.Firing(t), "KafkaISRFlapping")
		sim.Kill(3)
		daemon.Await(t,
			fmt.Sprint(`kafka_broker_isr_recent_episodes{broker="3"} `, episode),
			fmt.Sprint(`kafka_broker_isr_shrinks_total{broker="3"} `, replicasOnBroker*episode),
		)

		sim.Restart(3)
		daemon.Await(t, fmt.Sprint(`kafka_broker_isr_expands_total{broker="3"} `, replicasOnBroker*episode))
	}
	daemon.AwaitFiring(t, "KafkaISRFlapping")
}

// The metadata then has the new replica outside the ISR, and the controller knows of no reassignment.
func TestAReassignmentThatEndsDuringAPollIsNoISRExpansion(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic("moving", [][]int32{{1, 2}}, nil)
	sim.Reassign("moving", 0, []int32{1, 2, 3})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, `kafka_topic_replication_factor{topic="moving"} 2`)

	sim.Intercept(func(exchange *simulator.Exchange) {
		if exchange.Request.Key() == kmsg.Metadata.Int16() && !isPing(exchange.Request) {
			sim.FinishReassignments()
		}
	})
	daemon.Await(t, `kafka_topic_partition_in_sync_replica{topic="moving",partition="0"} 3`)
	daemon.Hold(t, `kafka_broker_isr_expands_total{broker="3"} 0`)
}

func TestAThousandTopicsAndGroupsComeAndGo(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap())
	before := daemon.Await(t, smallLag).Matching("kafka_topic_partition")

	for i := range 1000 {
		name := fmt.Sprint("fleeting-", i)
		sim.CreateTopic(name, replicated(1), nil)
		sim.Commit(name, name, 0, 0)
	}
	daemon.Await(t, lagSum("fleeting-999", "fleeting-999", 0))

	for i := range 1000 {
		sim.DeleteGroup(fmt.Sprint("fleeting-", i))
		sim.DeleteTopic(fmt.Sprint("fleeting-", i))
	}
	after := daemon.Await(t, "nothing with fleeting", smallLag)
	assert.Subset(t, after, before)
}

func TestOldBrokersAreAskedForOneGroupAtATime(t *testing.T) {
	sim := smallCluster(t, simulator.Options{Versions: map[kmsg.Key][2]int16{
		kmsg.OffsetFetch: {0, 5},
		kmsg.ListGroups:  {0, 2},
		kmsg.ApiVersions: {0, 2},
	}})
	for i := range 30 {
		sim.Commit(fmt.Sprint("group-", i), "orders", 0, 1)
	}

	daemon := hastyDaemon(t, sim.Bootstrap())
	metrics := daemon.Await(t, smallLag, `kafka_consumergroup_members{consumergroup="billing"} 0`)
	assert.Len(t, metrics.Matching("lag_sum"), 31)
}

func TestLagHoldsWhileANewLeaderWithholdsItsEndOffset(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag)

	editReplies(sim, func(_ int32, reply *kmsg.ListOffsetsResponse) {
		for _, topic := range reply.Topics {
			if topic.Partitions[0].Offset == 10 {
				topic.Partitions[0].ErrorCode = kerr.OffsetNotAvailable.Code
			}
		}
	})
	daemon.Hold(t, smallLag)
}

func TestOneSlowBrokerCostsOnlyItsOwnShare(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic("elsewhere", [][]int32{{3, 1}}, map[string]string{"min.insync.replicas": "2"})
	sim.Intercept(func(exchange *simulator.Exchange) {
		api := kmsg.Key(exchange.Request.Key())
		slowAPI := api == kmsg.ListGroups || api == kmsg.DescribeConfigs
		if exchange.Broker == 3 && slowAPI {
			exchange.Reply = nil
		}
	})

	daemon := harness.StartDaemon(t, sim.Bootstrap(), "LOOKOUT_CONFIG_INTERVAL=10s")
	daemon.Await(t,
		smallLag,
		`kafka_topic_min_insync_replicas{topic="elsewhere"} 2`,
		`kafka_lookout_poll_success{source="offsets"} 0`,
		"kafka_lookout_unseen_offsets_partitions 16",
	)
}

func TestOurOwnTroubleIsNotALostQuorum(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, "kafka_quorum_available 1")

	sim.Intercept(func(exchange *simulator.Exchange) {
		if exchange.Request.Key() == kmsg.DescribeQuorum.Int16() {
			exchange.Mangle = func([]byte) []byte { return make([]byte, 16) }
		}
	})
	daemon.Await(t, `kafka_lookout_poll_success{source="quorum"} 0`, "no kafka_quorum_available")
}

func TestAPartitionMissingFromTheMetadataIsOffline(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	editReplies(sim, func(_ int32, reply *kmsg.MetadataResponse) {
		for i, topic := range reply.Topics {
			if *topic.Topic == "orders" {
				reply.Topics[i].Partitions = slices.Delete(topic.Partitions, 1, 2)
			}
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag, `kafka_topic_offline_partitions{topic="orders"} 1`)
}
