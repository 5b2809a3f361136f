package risk

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
)

// kill does to the state what the controller would.
func kill(state cluster.State, brokers ...int32) {
	for _, topic := range state.Topology.Topics {
		for i, p := range topic.Partitions {
			p.Leader, p.ISR = cluster.NoLeader, slices.DeleteFunc(slices.Clone(p.ISR), func(id int32) bool { return slices.Contains(brokers, id) })
			if len(p.ISR) > 0 {
				p.Leader = p.ISR[0]
			}
			topic.Partitions[i] = p
		}
	}
	for _, id := range brokers {
		state.Topology.Brokers[id-1].Up = false
	}
}

func TestPredictionEqualsTheDifferenceThatAKillMakes(t *testing.T) {
	type harm struct{ offline, refusing, halted int }
	rapid.Check(t, func(t *rapid.T) {
		state := clustertest.Draw(t)
		broker := rapid.SampledFrom(state.Topology.Brokers)
		kill(state, broker.Draw(t, "already down").ID)
		victim := broker.Draw(t, "victim")
		refusing := map[*cluster.Partition]bool{}
		measure := func() (h harm) {
			for _, topic := range state.Topology.Topics {
				for i := range topic.Partitions {
					p := &topic.Partitions[i]
					if p.Offline() {
						h.offline++
					} else if len(p.ISR) < state.Topology.MinISR(p, state.Configs.Topics[topic.Name]) {
						refusing[p] = true
					}
				}
			}
			for i, group := range state.Offsets.Groups {
				available, _ := state.CoordinatorAvailable(&state.Offsets.Groups[i])
				if !available || state.Topology.Partition("a", group.Topics[0].Commits[0].Partition).Offline() {
					h.halted++
				}
			}
			h.refusing = len(refusing)
			return h
		}
		var rack []int32
		for _, b := range state.Topology.Brokers {
			if b.Rack == victim.Rack {
				rack = append(rack, b.ID)
			}
		}
		impact := Without(state, rack)
		if victim.Up {
			require.Equal(t, impact, EachRack(state)[victim.Rack])
			require.Equal(t, Without(state, []int32{victim.ID}), EachBroker(state)[victim.ID])
		}

		before := measure()
		kill(state, rack...)
		offline, unwritable, _ := impact.Partitions()
		require.Equal(t, harm{before.offline + offline, before.refusing + unwritable, before.halted + len(impact.HaltedGroups)}, measure())
		require.False(t, impact.Unknown())
	})
}

func lastInSync() cluster.State {
	return clustertest.State(2, 1, clustertest.Topic("t", cluster.Partition{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}}))
}

func TestAnUncleanElectionKeepsAPartitionOnlineAndClosesTheGate(t *testing.T) {
	state := lastInSync()
	assert.Equal(t, []TopicImpact{{Topic: "t", Offline: []int32{0}}}, Without(state, []int32{1}).Topics)
	state.Configs.Topics["t"] = cluster.TopicConfig{MinISR: 1, UncleanElection: true}
	gate := Judge(&cluster.Snapshot{State: state, Reachable: map[int32]bool{1: true, 2: true}}, []int32{1})
	assert.Equal(t, []TopicImpact{{Topic: "t", Unclean: []int32{0}}}, gate.Impact.Topics)
	assert.True(t, gate.Unsafe())
	assert.Equal(t, []TopicImpact{{Topic: "t", Offline: []int32{0}}}, Without(state, []int32{1, 2}).Topics)
}

func TestMissingSettingsMakeThePredictionUnknown(t *testing.T) {
	state := lastInSync()
	state.Configs = nil
	impact := Without(state, []int32{1})
	assert.True(t, impact.OfflineUnknown && impact.UnwritableUnknown && impact.GroupsUnknown)
}

func TestALiveGroupIsJudgedByItsAssignment(t *testing.T) {
	state := clustertest.State(3, 1, clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2, 3)),
		clustertest.Topic("left", clustertest.InSync(1)), clustertest.Topic("read", clustertest.InSync(2)))
	group := clustertest.Group("g", "left", 0, 0)
	group.Assigned = []cluster.Assignment{{Topic: "read", Partitions: []int32{0}}}
	state.Offsets.Groups = []cluster.Group{group}
	losses := EachBroker(state)
	assert.Empty(t, losses[1].HaltedGroups)
	assert.Equal(t, []string{"g"}, losses[2].HaltedGroups)
}

func TestAGroupThatReadsAnOfflinePartitionIsNotNewlyHalted(t *testing.T) {
	for _, name := range []string{"broken", cluster.ProbeName} {
		state := clustertest.State(3, 1, clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2, 3)),
			clustertest.Topic(name, cluster.Partition{Leader: cluster.NoLeader, Replicas: []int32{4}}), clustertest.Topic("read", clustertest.InSync(2)))
		mirror := clustertest.Group("mirror", "read", 0, 0)
		mirror.Assigned = []cluster.Assignment{{Topic: name, Partitions: []int32{0}}, {Topic: "read", Partitions: []int32{0}}}
		state.Offsets.Groups = []cluster.Group{mirror, clustertest.Group("reader", "read", 0, 0)}
		assert.Equal(t, []string{"reader"}, EachBroker(state)[2].HaltedGroups, name)
	}
}

func TestTheGateKeepsAQuorumOfBrokersThatAreControllers(t *testing.T) {
	snapshot := &cluster.Snapshot{State: clustertest.State(4, 1), Quorum: &cluster.Quorum{
		Available: true, Voters: []cluster.Voter{{ID: 1, Following: true}, {ID: 2, Following: true}, {ID: 3, Following: true}},
	}}
	assert.False(t, Judge(snapshot, []int32{2, 4}).Unsafe())
	assert.True(t, Judge(snapshot, []int32{1, 2}).Unsafe())
	snapshot.Quorum.Voters[0].Following = false
	assert.False(t, Judge(snapshot, []int32{1}).Unsafe())
	assert.True(t, Judge(snapshot, []int32{2}).Unsafe())
}
