package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
)

func TestCoordinatorPartitionEqualsKafkas(t *testing.T) {
	vectors := map[string]int32{"my-group": 12, "payments-service": 43, "polygenelubricants": 0, "grüppe": 12, "g😀": 32}
	for name, want := range vectors {
		assert.Equal(t, want, cluster.CoordinatorPartition(name, 50), name)
	}
}

func TestABrokerThatOnlyAReplicaListNamesIsDown(t *testing.T) {
	topology := cluster.NewTopology(
		[]cluster.Broker{{ID: 2, Address: "b:9092"}, {ID: 2, Address: "B:9092"}},
		[]cluster.Topic{clustertest.Topic("t", clustertest.InSync(2, 1))},
	)
	assert.Equal(t, []cluster.Broker{{ID: 1}, {ID: 2, Address: "b:9092", Up: true}}, topology.Brokers)
}

func TestMarkingReassignmentsLeavesTheReadingAsItWas(t *testing.T) {
	growing := cluster.Partition{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}}
	c := clustertest.New(3, 1, clustertest.Topic("t", growing))
	read := c.Metadata().Topology

	marked := read.WithReassignments(cluster.Reassignments{
		{Topic: "t", Partition: 0}: {2, 3},
		{Topic: "t", Partition: 7}: {2},
		{Topic: "gone"}:            {2},
	})

	assert.Equal(t, []int32{2}, marked.Partition("t", 0).Adding(), "broker 3 is not in the metadata yet")
	assert.False(t, marked.Partition("t", 0).UnderReplicated())
	assert.False(t, marked.Equal(read))
	assert.True(t, read.Equal(c.Metadata().Topology))
}
