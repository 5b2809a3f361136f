package kafka

import (
	"strconv"
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

// replyWith has so many topics of one partition, and lists broker 1.
func replyWith(topics int, partition func(topic int) sarama.PartitionMetadata) *sarama.MetadataResponse {
	reply := &sarama.MetadataResponse{}
	reply.AddBroker("kafka:9092", 1)
	for i := range topics {
		partitions := []*sarama.PartitionMetadata{new(partition(i))}
		reply.Topics = append(reply.Topics, &sarama.TopicMetadata{Name: strconv.Itoa(i), Partitions: partitions})
	}
	return reply
}

func TestAReplyThatStandsForFarMoreThanItListsIsRefused(t *testing.T) {
	sparse := func(int) sarama.PartitionMetadata { return sarama.PartitionMetadata{ID: 100} }
	_, err := toTopology(replyWith(150_000, sparse), nil)
	require.EqualError(t, err, `malformed reply: partition 100 of topic "100"`)

	topology, err := toTopology(replyWith(3, sparse), nil)
	require.NoError(t, err)
	assert.Len(t, topology.Topics[0].Partitions, 101)

	crowded := func(int) sarama.PartitionMetadata { return sarama.PartitionMetadata{Replicas: make([]int32, 1e6)} }
	_, err = toTopology(replyWith(1, crowded), nil)
	require.EqualError(t, err, `malformed reply: partition 0 of topic "0" has over 1000 replicas`)

	scattered := func(i int) sarama.PartitionMetadata { return sarama.PartitionMetadata{Replicas: []int32{int32(i)}} }
	_, err = toTopology(replyWith(20_000, scattered), nil)
	require.EqualError(t, err, "malformed reply: it names over 10000 brokers")
}

func TestAReplicaThatIsNamedTwiceCountsOnce(t *testing.T) {
	topology, err := toTopology(replyWith(1, func(int) sarama.PartitionMetadata {
		return sarama.PartitionMetadata{
			Leader:          1,
			Replicas:        []int32{2, 1, 2, 1},
			Isr:             []int32{1, 2, 1},
			OfflineReplicas: []int32{2, 2},
		}
	}), nil)
	require.NoError(t, err)

	want := cluster.Partition{
		Leader:   1,
		Replicas: []int32{2, 1},
		ISR:      []int32{1},
		Missing:  &cluster.MissingReplicas{Offline: []int32{2}},
	}
	assert.Equal(t, want, topology.Topics[0].Partitions[0])
}
