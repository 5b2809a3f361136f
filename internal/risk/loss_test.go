package risk

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

// harm measures what is broken, without any prediction.
type harm struct {
	offline int
	// refusing holds every partition that has been seen to refuse acks=all.
	refusing map[cluster.TopicPartition]bool
	halted   int
}

func (h *harm) measure(m *model.Model) {
	h.offline = 0
	for _, topic := range m.Topics {
		for number, partition := range topic.Partitions {
			if partition.Offline() {
				h.offline++
			} else if len(partition.ISR) < m.Topology.MinISR(&partition, topic.Config.Value) {
				h.refusing[cluster.TopicPartition{Topic: topic.Name, Partition: int32(number)}] = true
			}
		}
	}

	h.halted = 0
	for _, group := range m.Groups {
		read := group.Positions.Value[0].Commits()[0].Partition
		if group.Halted() || m.Topology.Partition("a", read).Offline() {
			h.halted++
		}
	}
}

func TestPredictionEqualsTheDifferenceThatAKillMakes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := clustertest.Draw(t)
		w := modeltest.Watching(c)
		c.Kill(rapid.SampledFrom(c.Brokers).Draw(t, "already down").ID)
		w.Poll()
		m := w.Model()

		victim := rapid.SampledFrom(c.Brokers).Draw(t, "victim")
		var rack []int32
		for _, broker := range c.Brokers {
			if broker.Rack == victim.Rack {
				rack = append(rack, broker.ID)
			}
		}
		impact := Without(m.Inventory, rack)
		if victim.Up {
			losses := EachLoss(m.Inventory)
			require.Equal(t, impact, losses.Racks[victim.Rack])
			require.Equal(t, Without(m.Inventory, []int32{victim.ID}), losses.Brokers[victim.ID])
		}

		seen := harm{refusing: map[cluster.TopicPartition]bool{}}
		seen.measure(m)
		before := seen
		refusingBefore := len(seen.refusing)
		c.Kill(rack...)
		w.Poll()
		seen.measure(w.Model())

		require.Equal(t, maybe.Known(seen.offline-before.offline), impact.OfflinePartitions())
		require.Equal(t, maybe.Known(len(seen.refusing)-refusingBefore), impact.UnwritablePartitions())
		require.Equal(t, maybe.Known(seen.halted-before.halted), impact.HaltedGroupCount())
	})
}

func lastInSync() *clustertest.Cluster {
	partition := cluster.Partition{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}}
	return clustertest.New(2, 1, clustertest.Topic("t", partition))
}

func TestAnUncleanElectionKeepsAPartitionOnlineAndClosesTheGate(t *testing.T) {
	c := lastInSync()
	offline := []TopicImpact{{Topic: "t", Offline: []int32{0}}}
	assert.Equal(t, offline, Without(modeltest.Of(c).Inventory, []int32{1}).Topics)

	c.Configs["t"] = cluster.TopicConfig{MinISR: 1, UncleanElection: true}
	m := modeltest.Of(c)
	gate := NewGate(m, []int32{1})
	assert.Equal(t, []TopicImpact{{Topic: "t", Unclean: []int32{0}}}, gate.Impact.Topics)
	assert.True(t, gate.Unsafe())
	assert.Equal(t, offline, Without(m.Inventory, []int32{1, 2}).Topics)
}

func TestMissingSettingsMakeThePredictionUnknown(t *testing.T) {
	c := lastInSync()
	clear(c.Configs)
	impact := Without(modeltest.Of(c).Inventory, []int32{1})
	assert.False(t, impact.OfflinePartitions().Known)
	assert.False(t, impact.UnwritablePartitions().Known)
	assert.False(t, impact.HaltedGroupCount().Known)
}

func TestALiveGroupIsJudgedByItsAssignment(t *testing.T) {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2, 3)),
		clustertest.Topic("left", clustertest.InSync(1)),
		clustertest.Topic("read", clustertest.InSync(2)),
	)
	c.Commit("g", "left", 0, 0)
	c.Join("g", "member", "read", 0)

	losses := EachLoss(modeltest.Of(c).Inventory).Brokers
	assert.Empty(t, losses[1].HaltedGroups)
	assert.Equal(t, []string{"g"}, losses[2].HaltedGroups)
}

func TestAGroupThatReadsAnOfflinePartitionIsNotNewlyHalted(t *testing.T) {
	for _, name := range []string{"broken", cluster.ProbeName} {
		c := clustertest.New(3, 1,
			clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2, 3)),
			clustertest.Topic(name, cluster.Partition{Leader: cluster.NoLeader, Replicas: []int32{4}}),
			clustertest.Topic("read", clustertest.InSync(2)),
		)
		c.Join("mirror", "first", name, 0)
		c.Join("mirror", "second", "read", 0)
		c.Commit("reader", "read", 0, 0)
		assert.Equal(t, []string{"reader"}, EachLoss(modeltest.Of(c).Inventory).Brokers[2].HaltedGroups, name)
	}
}

func TestTheGateKeepsAQuorumOfBrokersThatAreControllers(t *testing.T) {
	w := modeltest.Watching(clustertest.New(4, 1))
	readQuorum := func(firstFollows bool) *model.Model {
		voters := []cluster.Voter{{ID: 1, Following: firstFollows}, {ID: 2, Following: true}, {ID: 3, Following: true}}
		w.Read(&cluster.Quorum{Leader: maybe.Known[int32](3), Voters: voters})
		return w.Model()
	}

	assert.False(t, NewGate(readQuorum(true), []int32{2, 4}).Unsafe())
	assert.True(t, NewGate(readQuorum(true), []int32{1, 2}).Unsafe())
	assert.False(t, NewGate(readQuorum(false), []int32{1}).Unsafe())
	assert.True(t, NewGate(readQuorum(false), []int32{2}).Unsafe())
}
