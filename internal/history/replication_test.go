package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/modeltest"
)

func threeBrokers() *modeltest.Watch {
	c := clustertest.New(3, 1, clustertest.Topic("t", clustertest.InSync(1, 2, 3), clustertest.InSync(2, 3, 1)))
	c.Brokers[2].Rack = "c"
	return modeltest.Watching(c)
}

func churnOf(w *modeltest.Watch, broker int) history.Churn {
	return w.Memory.Replication.Brokers[broker-1].Churn
}

func TestAnEpisodeLastsUntilTheBrokerIsWhollyInSync(t *testing.T) {
	w := threeBrokers()
	partitions := w.Cluster.Topics["t"].Partitions
	partitions[0].ISR = []int32{1, 2}
	w.Poll()
	partitions[1].ISR = []int32{2, 1}
	w.Poll()
	assert.EqualValues(t, 2, churnOf(w, 3).Shrinks)
	assert.Len(t, churnOf(w, 3).Episodes, 1)

	w.Cluster.Revive(3)
	w.Poll()
	assert.EqualValues(t, 2, churnOf(w, 3).Expands)

	w.Cluster.Kill(3)
	w.Poll()
	assert.Len(t, churnOf(w, 3).Episodes, 2)
	assert.Zero(t, churnOf(w, 1).Shrinks)

	w.Pass(31 * time.Minute)
	assert.Empty(t, churnOf(w, 3).Episodes)
	assert.EqualValues(t, 4, churnOf(w, 3).Shrinks)
}

func TestTwoBrokersThatDisagreeAreNoChange(t *testing.T) {
	w := threeBrokers()
	w.Cluster.Topics["t"].Partitions[0].ISR = []int32{1, 2}
	w.Read(cluster.Metadata{Topology: w.Cluster.Metadata().Topology, From: "kafka-2:9092"})
	assert.Zero(t, churnOf(w, 3).Shrinks)
}

func TestTheDeathOfTheBrokerThatGaveTheMetadataCounts(t *testing.T) {
	w := threeBrokers()
	w.Cluster.Kill(1)
	w.Poll()
	assert.EqualValues(t, 2, churnOf(w, 1).Shrinks)
}

func TestABrokerThatIsDownKeepsItsAddressAndRack(t *testing.T) {
	w := threeBrokers()
	w.Cluster.Kill(3)
	w.Pass(time.Minute)

	completed := w.Memory.Replication.Complete(w.Readings.Topology)
	assert.Equal(t, cluster.Broker{ID: 3, Address: "kafka-3:9092", Rack: "c"}, completed.Brokers[2])
	assert.Equal(t, cluster.Broker{ID: 3}, w.Readings.Topology.Brokers[2], "the reading is what Kafka said")
}

func TestAReassignmentOutlastsTheControllerAndIsNoChurn(t *testing.T) {
	w := modeltest.Watching(clustertest.New(2, 1, clustertest.Topic("t", clustertest.InSync(1))))
	partition := &w.Cluster.Topics["t"].Partitions[0]
	partition.Replicas = []int32{1, 2}
	partition.Missing = &cluster.MissingReplicas{Adding: []int32{2}, Reassigning: true}
	w.Poll()

	partition.Missing = nil
	for range 2 {
		metadata := w.Cluster.Metadata()
		metadata.Topology.ReassignmentsUnanswered = true
		w.Read(metadata)
		assert.Equal(t, []int32{2}, w.Memory.Replication.Complete(metadata.Topology).Partition("t", 0).Adding())
	}

	*partition = clustertest.InSync(1, 2)
	w.Poll()
	assert.Zero(t, churnOf(w, 2).Shrinks)
	assert.Zero(t, churnOf(w, 2).Expands)
}
