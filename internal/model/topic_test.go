package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/modeltest"
)

var growing = cluster.Partition{
	Leader:   1,
	Replicas: []int32{1, 2},
	ISR:      []int32{1},
	Missing:  &cluster.MissingReplicas{Reassigning: true, Adding: []int32{2}},
}

var firstPartition = cluster.PartitionKey{Topic: cluster.TopicKey{Name: "t"}}

func TestMinISRIsCappedOnlyFromKafka37(t *testing.T) {
	c := clustertest.New(1, 2, clustertest.Topic("t", clustertest.InSync(1)))
	assert.Equal(t, maybe.Known(0), modeltest.Of(c).Topic("t").UnderMinISR)
	c.CapsMinISR = false
	assert.Equal(t, maybe.Known(1), modeltest.Of(c).Topic("t").UnderMinISR)
}

func TestAddingAReplicaCanBreakMinISRWithoutUnderReplication(t *testing.T) {
	topic := modeltest.Of(clustertest.New(2, 2, clustertest.Topic("t", growing))).Topic("t")
	assert.Equal(t, 1, topic.ReplicationFactor)
	assert.Equal(t, 1, topic.Reassigning)
	assert.Zero(t, topic.Offline)
	assert.Zero(t, topic.UnderReplicated)
	assert.Equal(t, maybe.Known(2), topic.MinISR)
	assert.Equal(t, maybe.Known(1), topic.UnderMinISR)
	assert.Equal(t, maybe.Known(0), topic.AtMinISR)
}

func TestWithoutItsSettingsMinISRIsUnknown(t *testing.T) {
	c := clustertest.New(1, 1, clustertest.Topic("t", clustertest.InSync(1)))
	clear(c.Configs)
	topic := modeltest.Of(c).Topic("t")
	assert.False(t, topic.MinISR.Known)
	assert.False(t, topic.UnderMinISR.Known)
	assert.False(t, topic.AtMinISR.Known)
}

func TestOffsetsOfAnEarlierTopicAreNotUsed(t *testing.T) {
	w := modeltest.Watching(clustertest.New(1, 1, clustertest.Topic("t", clustertest.InSync(1))))
	assert.True(t, w.Model().Topic("t").Logs.Of(0).Known)

	w.Cluster.Topics["t"].ID = [16]byte{1}
	w.Read(w.Cluster.Metadata())
	assert.False(t, w.Model().Topic("t").Logs.Of(0).Known)
}

func TestAReassignmentIsStuckAfter15SecondsWithoutGain(t *testing.T) {
	c := clustertest.New(2, 1, clustertest.Topic("t", growing))
	c.SetLog("t", 0, 0, 100)
	w := modeltest.Watching(c)
	stuckAfter := func(pause time.Duration, end int64) int {
		w.Now = w.Now.Add(pause)
		replica := cluster.Replica{PartitionKey: firstPartition, Broker: 2}
		w.Read(&cluster.Followers{Behind: []cluster.Follower{{Replica: replica, End: maybe.Known(end)}}})
		return w.Model().Topic("t").StuckReassignments
	}

	assert.Zero(t, stuckAfter(0, 10))
	assert.Equal(t, maybe.Known[int64](90), w.Model().Followers[0].Lag)
	assert.Zero(t, stuckAfter(14*time.Second, 10))
	assert.Equal(t, 1, stuckAfter(time.Second, 10))
	assert.Zero(t, stuckAfter(time.Minute, 11))

	w.Read(&cluster.Followers{})
	assert.Equal(t, 1, w.Model().Topic("t").StuckReassignments, "a dead replica is not asked, and never gains")
}

func TestATransactionIsStuckAfter15SecondsAlsoUnderANewLeader(t *testing.T) {
	w := modeltest.Watching(clustertest.New(1, 1, clustertest.Topic("t", clustertest.InSync(1))))
	stuckAfter := func(pause time.Duration, reading *cluster.Transactions) int {
		w.Now = w.Now.Add(pause)
		w.Read(reading)
		return w.Model().Topic("t").StuckTransactions
	}
	openAt := func(offset int64) *cluster.Transactions {
		return &cluster.Transactions{StableOffsets: map[cluster.PartitionKey]int64{firstPartition: offset}}
	}

	assert.Zero(t, stuckAfter(0, openAt(5)))
	assert.Zero(t, stuckAfter(14*time.Second, openAt(5)))
	assert.Equal(t, 1, stuckAfter(time.Second, openAt(5)))
	assert.Equal(
		t,
		1,
		stuckAfter(time.Second, &cluster.Transactions{Unanswered: []cluster.PartitionKey{firstPartition}}),
	)
	assert.Zero(t, stuckAfter(time.Minute, openAt(6)))
	assert.Zero(t, stuckAfter(time.Minute, &cluster.Transactions{}))
}
