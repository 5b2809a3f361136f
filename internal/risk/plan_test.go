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

func racksOf(topology *cluster.Topology, ids []int32) int {
	racks := map[string]bool{}
	for _, id := range ids {
		racks[topology.Brokers[id-1].Rack] = true
	}
	return len(racks)
}

func TestPlanKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state := clustertest.Draw(t)
		topology := state.Topology
		var all []int32
		for _, broker := range topology.Brokers {
			all = append(all, broker.ID)
		}
		factor := rapid.IntRange(1, len(all)).Draw(t, "factor")
		plan, err := NewPlan(state, []string{"a"}, factor)
		require.NoError(t, err)

		topic, copies := topology.Topic("a"), 0
		for _, move := range plan.Moves {
			old := topic.Partitions[move.Partition].Replicas
			added := len(move.Replicas) - len(old)
			require.Subset(t, move.Replicas, old, "it keeps every replica")
			require.Len(t, slices.Compact(slices.Sorted(slices.Values(move.Replicas))), max(factor, len(old)), "it copies no more than it must")
			require.Equal(t, min(racksOf(topology, old)+added, racksOf(topology, all)), racksOf(topology, move.Replicas), "it uses as many racks as it can")
			topic.Partitions[move.Partition], copies = clustertest.InSync(move.Replicas...), copies+added
		}
		require.Equal(t, copies, plan.NewReplicas)

		loads := topology.Load(*topic)
		for _, p := range topic.Partitions {
			require.GreaterOrEqual(t, len(p.Replicas), factor)
			for _, follower := range p.Replicas {
				require.LessOrEqual(t, loads[p.Leader].Leaders, loads[follower].Leaders+1, "no follower should rather lead")
			}
		}
		again, err := NewPlan(state, []string{"a"}, factor)
		require.NoError(t, err)
		require.Empty(t, again.Moves, "a repaired topic needs no repair")
	})
}

func TestLeadersAreEvenedOutAlongAChain(t *testing.T) {
	lists := [][]int32{{1, 2}, {1, 2}, {2, 3}}
	balanceLeaders(lists)
	assert.ElementsMatch(t, []int32{1, 2, 3}, []int32{lists[0][0], lists[1][0], lists[2][0]})
}

func TestMinISRIsLoweredWhileCopying(t *testing.T) {
	for _, c := range []struct {
		topic           string
		brokers, minISR int
		want            []MinISRChange
	}{
		{cluster.OffsetsTopic, 3, 2, []MinISRChange{{cluster.OffsetsTopic, 2, 1, 2}}},
		{cluster.OffsetsTopic, 3, 1, []MinISRChange{{cluster.OffsetsTopic, 1, 1, 2}}},
		{cluster.OffsetsTopic, 2, 2, []MinISRChange{{cluster.OffsetsTopic, 2, 1, 1}}},
		{"orders", 3, 2, []MinISRChange{{"orders", 2, 1, 2}}},
		{"orders", 3, 1, nil},
	} {
		plan, err := NewPlan(clustertest.State(c.brokers, c.minISR, clustertest.Topic(c.topic, clustertest.InSync(1))), []string{c.topic}, 0)
		require.NoError(t, err)
		assert.Equal(t, c.want, plan.MinISR, "%+v", c)
	}
}

func TestPlanRefusesWithTheReason(t *testing.T) {
	for reason, partition := range map[string]cluster.Partition{
		"is offline":                 {Leader: cluster.NoLeader, Replicas: []int32{9}},
		"is being moved":             {Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}, Fault: &cluster.ReplicaFault{Moving: true}},
		"a dead replica on broker 9": {Leader: 1, Replicas: []int32{1, 9}, ISR: []int32{1}},
		"whether it is being moved":  {Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}},
		"3 replicas need as many":    clustertest.InSync(1),
	} {
		state := clustertest.State(2, 1, clustertest.Topic(cluster.OffsetsTopic, partition))
		state.Topology.MovesUnknown = true
		_, err := NewPlan(state, nil, 3)
		assert.ErrorContains(t, err, reason)
	}
	_, err := NewPlan(clustertest.State(3, 1), nil, 0)
	require.ErrorContains(t, err, "no internal topic")
	_, err = NewPlan(clustertest.State(3, 1), []string{"typo"}, 0)
	assert.ErrorContains(t, err, `topic "typo" does not exist`)
}
