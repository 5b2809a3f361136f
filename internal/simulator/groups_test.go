package simulator

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

func TestACommitNeedsAWritableOffsetsPartition(t *testing.T) {
	c := start(t, Options{Brokers: 2})
	assert.False(t, c.Commit("billing", "orders", 0, 1), "without an offsets topic")

	c.CreateTopic(cluster.OffsetsTopic, [][]int32{{1, 2}}, map[string]string{"min.insync.replicas": "2"})
	assert.True(t, c.Commit("billing", "orders", 0, 2))

	c.Kill(1)
	assert.False(t, c.Commit("billing", "orders", 0, 3), "under min ISR")

	// The new coordinator has the last commit that was accepted.
	commits := c.commits(c.brokers[2], "billing")
	require.Len(t, commits.Topics, 1)
	assert.EqualValues(t, 2, commits.Topics[0].Partitions[0].Offset)
	assert.EqualValues(t, notCoordinator, c.commits(c.brokers[1], "billing").ErrorCode)
}

func TestMembersOfBothGroupTypesAreNamedAsInKafka(t *testing.T) {
	c := start(t, Options{Brokers: 1})
	c.CreateTopic(cluster.OffsetsTopic, [][]int32{{1}}, nil)
	c.CreateTopic("orders", Spread(5, 1, 1, 0), nil)

	c.SetMembers("billing", cluster.ClassicGroup, 2, "orders")
	classic := c.describeClassicGroup(c.brokers[1], "billing").Members
	require.Len(t, classic, 2)
	assert.Regexp(t, `^consumer-billing-2-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, classic[1].MemberID)
	assert.Equal(t, "consumer-billing-2", classic[1].ClientID)
	assert.Equal(t, "/127.0.0.1", classic[1].ClientHost)

	c.SetMembers("billing", cluster.ConsumerGroup, 2, "orders")
	consumer := c.describeConsumerGroup(c.brokers[1], "billing").Members
	require.Len(t, consumer, 2)
	assert.Equal(t, classic[1].MemberID, consumer[1].MemberID)
	assert.Equal(t, "consumer-billing-2", consumer[1].ClientID)
	assert.Equal(t, "/127.0.0.1", consumer[1].ClientHost)
	assert.Equal(t, []int32{1, 3}, consumer[1].Assignment.TopicPartitions[0].Partitions)
}

func TestADeployChangesMemberIDsAndNewPartitionsAreAssigned(t *testing.T) {
	c := startWithOrders(t)
	c.CreateTopic(cluster.OffsetsTopic, [][]int32{{1}}, nil)
	c.SetMembers("billing", cluster.ConsumerGroup, 1, "orders")
	before := c.describeConsumerGroup(c.brokers[1], "billing").Members[0]

	c.ReplaceMembers("billing")
	c.AddPartitions("orders", [][]int32{{2}})
	after := c.describeConsumerGroup(c.brokers[1], "billing").Members[0]
	assert.NotEqual(t, before.MemberID, after.MemberID)
	assert.Equal(t, before.ClientID, after.ClientID)
	assert.Equal(t, []int32{0, 1, 2, 3}, after.Assignment.TopicPartitions[0].Partitions)
}
