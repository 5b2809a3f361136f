package cluster_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
)

func TestCoordinatorPartitionEqualsKafkas(t *testing.T) {
	for name, want := range map[string]int32{"my-group": 12, "payments-service": 43, "polygenelubricants": 0, "grüppe": 12, "g😀": 32} {
		assert.Equal(t, want, cluster.CoordinatorPartition(name, 50), name)
	}
}

func TestLabelsAreValidAndNeverCollide(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := string(rapid.SliceOf(rapid.Byte()).Draw(t, "name"))
		label := cluster.Label(name)
		require.True(t, utf8.ValidString(label))
		if label != name {
			require.NotEqual(t, label, cluster.Label(label), "a group named like the label must not share it")
		}
	})
	assert.NotEqual(t, cluster.Label("a\xfe"), cluster.Label("a\xff"))
}

func TestPrintableDisarmsControlSequences(t *testing.T) {
	assert.Equal(t, `grüppe \x1b[2J\n\u202e`, cluster.Printable("grüppe \x1b[2J\n\u202e"))
}

func TestMinISRIsCappedOnlyFromKafka37(t *testing.T) {
	state := clustertest.State(1, 2, clustertest.Topic("t", clustertest.InSync(1)))
	topic := state.Topology.Topic("t")
	assert.Zero(t, state.Health(topic).UnderMinISR)
	state.Topology.CapsMinISR = false
	assert.Equal(t, 1, state.Health(topic).UnderMinISR)
}

func TestAddingAReplicaCanBreakMinISRWithoutUnderReplication(t *testing.T) {
	growing := cluster.Partition{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}, Fault: &cluster.ReplicaFault{Moving: true, Adding: []int32{2}}}
	state := clustertest.State(2, 2, clustertest.Topic("t", growing))
	assert.Equal(t, cluster.TopicHealth{ReplicationFactor: 1, Moving: 1, ConfigKnown: true, MinISR: 2, UnderMinISR: 1}, state.Health(state.Topology.Topic("t")))
}

func TestLagIsNeverNegativeNorLongerThanTheLog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start, length := rapid.Int64Range(0, 1000).Draw(t, "start"), rapid.Int64Range(0, 1000).Draw(t, "length")
		state := clustertest.State(1, 1, clustertest.Topic("t", clustertest.InSync(1)))
		state.Offsets.Logs["t"] = cluster.TopicLogs{Partitions: []cluster.Log{{Start: start, End: start + length, Current: true}}}
		lag, known := state.Logs(state.Topology.Topic("t")).Lag(&cluster.TopicCommits{Commits: []cluster.Commit{{Offset: rapid.Int64Range(0, 3000).Draw(t, "commit")}}}, 0)
		require.True(t, known)
		require.True(t, lag >= 0 && lag <= length, "lag %d", lag)
	})
}

func TestOffsetsOfAnEarlierTopicAreNotUsed(t *testing.T) {
	state := clustertest.State(1, 1, clustertest.Topic("t", clustertest.InSync(1)))
	state.Offsets.Logs["t"] = cluster.TopicLogs{TopicID: [16]byte{1}, Partitions: []cluster.Log{{End: 5, Current: true}}}
	_, known := state.Logs(state.Topology.Topic("t")).Log(0)
	assert.False(t, known)
}

func TestCoordinatorAvailability(t *testing.T) {
	shrunk := cluster.Partition{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}}
	for name, c := range map[string]struct {
		home             cluster.Partition
		unread, noConfig bool
		available, known bool
	}{
		"healthy":                       {home: clustertest.InSync(1, 2), available: true, known: true},
		"offline":                       {home: cluster.Partition{Leader: cluster.NoLeader, Replicas: []int32{1}}, unread: true, noConfig: true, known: true},
		"under min ISR":                 {home: shrunk, known: true},
		"the coordinator is silent":     {home: clustertest.InSync(1, 2), unread: true},
		"shrunk, with min ISR unknown":  {home: shrunk, noConfig: true},
		"in sync, with min ISR unknown": {home: clustertest.InSync(1, 2), noConfig: true, available: true, known: true},
	} {
		state := clustertest.State(2, 2, clustertest.Topic(cluster.OffsetsTopic, c.home))
		if c.noConfig {
			state.Configs = nil
		}
		available, known := state.CoordinatorAvailable(&cluster.Group{Name: "g", Current: !c.unread})
		assert.Equal(t, []bool{c.available, c.known}, []bool{available, known}, name)
	}
}
