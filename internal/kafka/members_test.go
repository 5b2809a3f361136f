package kafka

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/security"
	"example.com/kafka-lookout/internal/simulator"
)

func TestMembersComeWithTheirClientHostAndAssignment(t *testing.T) {
	sim, err := simulator.Start(simulator.Options{Brokers: 1})
	require.NoError(t, err)
	defer sim.Close()
	sim.CreateTopic(cluster.OffsetsTopic, [][]int32{{1}}, nil)
	sim.CreateTopic("b", [][]int32{{1}, {1}}, nil)
	sim.CreateTopic("a", [][]int32{{1}}, nil)
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch reply := exchange.Reply.(type) {
		case *kmsg.DescribeGroupsResponse:
			reply.Groups[0].Members[0].InstanceID = new("pod-0")
		case *kmsg.ConsumerGroupDescribeResponse:
			reply.Groups[0].Members[0].InstanceID = new("pod-0")
		}
	})
	pool := NewClient(security.Settings{}).NewPool()
	defer pool.Close()
	broker := cluster.Broker{ID: 1, Address: sim.Addresses()[0]}

	for _, groupType := range []string{cluster.ClassicGroup, cluster.ConsumerGroup} {
		sim.SetMembers("g", groupType, 2, "b", "a")
		groups, err := pool.ListGroups(t.Context(), broker)
		require.NoError(t, err)
		require.False(t, groups[0].Members.Known)
		require.NoError(t, pool.DescribeMembers(t.Context(), broker.Address, []*cluster.Group{&groups[0]}))

		members := groups[0].Members.Value
		require.Len(t, members, 2)
		assert.Regexp(t, "^consumer-g-1-", members[0].ID)
		assert.Equal(t, "consumer-g-1", members[0].ClientID)
		assert.Equal(t, "/127.0.0.1", members[0].Host)
		assert.Equal(t, "pod-0", members[0].InstanceID)
		assert.Equal(t,
			[]cluster.Assignment{{Topic: "a", Partitions: []int32{0}}, {Topic: "b", Partitions: []int32{0}}},
			members[0].Assignment)
		assert.Equal(t, []cluster.Assignment{{Topic: "b", Partitions: []int32{1}}}, members[1].Assignment)
	}

	sim.SetMembers("g", cluster.ClassicGroup, 0)
	groups, err := pool.ListGroups(t.Context(), broker)
	require.NoError(t, err)
	assert.Equal(t, maybe.Known([]cluster.Member(nil)), groups[0].Members)
}

func TestAStreamsTaskReadsItsPartitionOfEverySourceTopic(t *testing.T) {
	subtopologies := []kmsg.StreamsGroupDescribeResponseGroupTopologySubtopology{
		{SubtopologyID: "0", SourceTopics: []string{"orders", "payments"}},
		{SubtopologyID: "1", RepartitionSourceTopics: []kmsg.TopicInfo{{Topic: "app-repartition"}}},
	}
	member := kmsg.StreamsGroupDescribeResponseGroupMember{MemberID: "m", ClientID: "app-1", ClientHost: "/10.0.0.1"}
	member.Assignment.ActiveTasks = []kmsg.TaskIDs{
		{SubtopologyID: "0", Partitions: []int32{1}},
		{SubtopologyID: "1", Partitions: []int32{0, 2}},
	}
	member.Assignment.StandbyTasks = []kmsg.TaskIDs{{SubtopologyID: "0", Partitions: []int32{0}}}

	members := streamsMembers(kmsg.StreamsGroupDescribeResponseGroup{
		Topology: &kmsg.StreamsGroupDescribeResponseGroupTopology{Subtopologies: subtopologies},
		Members:  []kmsg.StreamsGroupDescribeResponseGroupMember{member},
	})
	assert.Equal(t, []cluster.Member{{
		ID:       "m",
		ClientID: "app-1",
		Host:     "/10.0.0.1",
		Assignment: []cluster.Assignment{
			{Topic: "orders", Partitions: []int32{1}},
			{Topic: "payments", Partitions: []int32{1}},
			{Topic: "app-repartition", Partitions: []int32{0, 2}},
		},
	}}, members)
}
