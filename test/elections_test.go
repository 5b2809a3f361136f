package test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const uncleanSetting = "unclean.leader.election.enable"

// lastInSync is a partition of which broker 1 has the only in-sync replica, while broker 2 is alive and behind.
type lastInSync struct {
	versions map[kmsg.Key][2]int16
	eligible []int32
	// unclean and source are what a broker says of the topic.
	unclean bool
	source  kmsg.ConfigSource
	// combined makes the brokers voters, and 3 the active one. Those in uncleanOn have that default.
	combined  bool
	uncleanOn []string
}

func (c lastInSync) edit(exchange *simulator.Exchange) {
	switch reply := exchange.Reply.(type) {
	case *kmsg.MetadataResponse:
		for _, topic := range reply.Topics {
			if *topic.Topic == "pair" {
				topic.Partitions[0].ISR = []int32{1}
			}
		}
	case *kmsg.DescribeTopicPartitionsResponse:
		reply.Topics[0].Partitions[0].EligibleLeaderReplicas = c.eligible
	case *kmsg.DescribeQuorumResponse:
		if c.combined {
			state := &reply.Topics[0].Partitions[0]
			state.LeaderID = 3
			state.CurrentVoters = state.Observers
		}
	case *kmsg.DescribeConfigsResponse:
		for i := range reply.Resources {
			c.editSettings(&reply.Resources[i])
		}
	}
}

func (c lastInSync) editSettings(resource *kmsg.DescribeConfigsResponseResource) {
	value := c.unclean
	if resource.ResourceType == kmsg.ConfigResourceTypeBroker {
		value = slices.Contains(c.uncleanOn, resource.ResourceName)
	}
	// Of two entries with one name, the later counts.
	resource.Configs = append(resource.Configs, kmsg.DescribeConfigsResponseResourceConfig{
		Name:   uncleanSetting,
		Value:  new(strconv.FormatBool(value)),
		Source: c.source,
	})
}

func TestWhoLeadsAfterTheLastInSyncReplica(t *testing.T) {
	const (
		ownSetting     = kmsg.ConfigSourceDynamicTopicConfig
		clusterDefault = kmsg.ConfigSourceDynamicDefaultBrokerConfig
		brokerFile     = kmsg.ConfigSourceStaticBrokerConfig
	)
	absent := [2]int16{-1, -1}
	kraft38 := map[kmsg.Key][2]int16{kmsg.DescribeQuorum: {0, 1}}
	zooKeeper := map[kmsg.Key][2]int16{kmsg.DescribeQuorum: absent, kmsg.DescribeTopicPartitions: absent}

	first := []int32{0}
	survives := []risk.TopicImpact{}
	offline := []risk.TopicImpact{{Topic: "pair", Offline: first}}
	unclean := []risk.TopicImpact{{Topic: "pair", Unclean: first}}
	either := []risk.TopicImpact{{Topic: "pair", Offline: first, MayBeUnclean: first}}

	cases := map[string]struct {
		stage lastInSync
		want  []risk.TopicImpact
	}{
		"nobody":              {stage: lastInSync{source: ownSetting}, want: offline},
		"an eligible replica": {stage: lastInSync{source: ownSetting, eligible: []int32{2}}, want: survives},
		"an eligible replica before an unclean one": {
			stage: lastInSync{source: ownSetting, unclean: true, eligible: []int32{2}},
			want:  survives,
		},
		"the topic's setting":   {stage: lastInSync{source: ownSetting, unclean: true}, want: unclean},
		"the cluster's default": {stage: lastInSync{source: clusterDefault, unclean: true}, want: unclean},
		"KRaft before 3.9": {
			stage: lastInSync{versions: kraft38, source: ownSetting, unclean: true},
			want:  offline,
		},
		"only the active controller's file": {
			stage: lastInSync{source: brokerFile, combined: true, uncleanOn: []string{"3"}},
			want:  unclean,
		},
		"only the leader's file": {
			stage: lastInSync{source: brokerFile, unclean: true, combined: true, uncleanOn: []string{"1"}},
			want:  offline,
		},
		"a separate controller's file": {stage: lastInSync{source: brokerFile, unclean: true}, want: either},
		"ZooKeeper, and the other brokers' files": {
			stage: lastInSync{versions: zooKeeper, source: brokerFile, uncleanOn: []string{"2", "3"}},
			want:  unclean,
		},
		"ZooKeeper, and files that differ": {
			stage: lastInSync{versions: zooKeeper, source: brokerFile, uncleanOn: []string{"2"}},
			want:  either,
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			sim := smallCluster(t, simulator.Options{Versions: c.stage.versions})
			sim.CreateTopic("pair", [][]int32{{1, 2}}, map[string]string{"min.insync.replicas": "2"})
			sim.Intercept(c.stage.edit)

			gate := runGate(t, sim.Bootstrap(), "--without-broker=1")
			assert.Equal(t, c.want, gate.Topics)
			assert.Empty(t, gate.Unknown)
			assert.Equal(t, 2, gate.Code)
		})
	}
}

func TestEligibleLeadersAreAskedForOnlyUnderMinISR(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic("pair", [][]int32{{1, 2}}, nil)
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, `kafka_topic_under_min_isr_partitions{topic="pair"} 0`)

	sim.Intercept(lastInSync{source: kmsg.ConfigSourceDynamicTopicConfig, eligible: []int32{2}}.edit)
	daemon.Await(t, `kafka_broker_loss_offline_partitions{broker="1"} 1`)
	awaitPolls(t, daemon, "elections", 2)
	assert.Zero(t, sim.Requests(kmsg.DescribeTopicPartitions))

	sim.Configure("pair", map[string]string{"min.insync.replicas": "2"})
	daemon.Await(t, `kafka_broker_loss_offline_partitions{broker="1"} 0`)
}

func TestEligibleLeadersAreReadFromEveryPage(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic("pair", [][]int32{{1, 2}}, map[string]string{"min.insync.replicas": "2"})
	sim.Intercept(func(exchange *simulator.Exchange) {
		request, isPaged := exchange.Request.(*kmsg.DescribeTopicPartitionsRequest)
		if isPaged && request.Cursor == nil {
			next := &kmsg.DescribeTopicPartitionsResponseNextCursor{Topic: "pair"}
			exchange.Reply = &kmsg.DescribeTopicPartitionsResponse{NextCursor: next}
			return
		}
		lastInSync{source: kmsg.ConfigSourceDynamicTopicConfig, eligible: []int32{2}}.edit(exchange)
	})

	assert.Empty(t, runGate(t, sim.Bootstrap(), "--without-broker=1").Topics)
	assert.Equal(t, 2, sim.Requests(kmsg.DescribeTopicPartitions))
}

func TestThePageTellsWhatLosingTheOnlyRackWouldDo(t *testing.T) {
	sim := smallCluster(t, simulator.Options{Racks: []string{"only"}})
	daemon := harness.StartDaemon(t, sim.Bootstrap(), harness.Quick()...)
	daemon.Await(t, smallLag, `kafka_rack_loss_offline_partitions{rack="only"} 53`)

	page := daemon.Get(t, "/")
	assert.Contains(t, page, "rack <bdi>only</bdi>")
	assert.NotContains(t, page, "No single broker")
}
