package plan

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}

func countRacks(c *clustertest.Cluster, ids []int32) int {
	racks := map[string]bool{}
	for _, id := range ids {
		racks[c.Brokers[id-1].Rack] = true
	}
	return len(racks)
}

func TestPlanKeepsItsPromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := clustertest.Draw(t)
		var all []int32
		for _, broker := range c.Brokers {
			all = append(all, broker.ID)
		}
		factor := rapid.IntRange(1, len(all)).Draw(t, "factor")
		plan, err := New(modeltest.Of(c), []string{"a"}, factor)
		require.NoError(t, err)

		topic := c.Topics["a"]
		copies := 0
		for _, move := range plan.Moves {
			old := topic.Partitions[move.Partition].Replicas
			added := len(move.Replicas) - len(old)
			distinct := slices.Compact(slices.Sorted(slices.Values(move.Replicas)))
			mostRacks := min(countRacks(c, old)+added, countRacks(c, all))
			require.Subset(t, move.Replicas, old, "it keeps every replica")
			require.Len(t, distinct, max(factor, len(old)), "it copies no more than it must")
			require.Equal(t, mostRacks, countRacks(c, move.Replicas), "it uses as many racks as it can")

			topic.Partitions[move.Partition] = clustertest.InSync(move.Replicas...)
			copies += added
		}
		require.Equal(t, copies, plan.NewReplicas)

		repaired := modeltest.Of(c)
		loads := model.Loads(repaired.Topology, *topic)
		for _, p := range topic.Partitions {
			require.GreaterOrEqual(t, len(p.Replicas), factor)
			for _, follower := range p.Replicas {
				require.LessOrEqual(
					t,
					loads[p.Leader].Leaders,
					loads[follower].Leaders+1,
					"no follower should rather lead",
				)
			}
		}

		again, err := New(repaired, []string{"a"}, factor)
		require.NoError(t, err)
		require.Empty(t, again.Moves, "a repaired topic needs no repair")
	})
}

func TestLeadersAreEvenedOutAlongAChain(t *testing.T) {
	lists := [][]int32{{1, 2}, {1, 2}, {2, 3}}
	balanceLeaders(lists)
	assert.ElementsMatch(t, []int32{1, 2, 3}, []int32{lists[0][0], lists[1][0], lists[2][0]})
}

func planForOneReplica(t *testing.T, topic string, brokers, minISR int) *Plan {
	c := clustertest.New(brokers, minISR, clustertest.Topic(topic, clustertest.InSync(1)))
	plan, err := New(modeltest.Of(c), []string{topic}, 0)
	require.NoError(t, err)
	return plan
}

func TestMinISRIsLoweredWhileCopying(t *testing.T) {
	cases := []struct {
		brokers int
		want    MinISRChange
	}{
		{brokers: 3, want: MinISRChange{Topic: cluster.OffsetsTopic, Now: 2, During: 1, After: 2}},
		{brokers: 3, want: MinISRChange{Topic: cluster.OffsetsTopic, Now: 1, During: 1, After: 2}},
		{brokers: 2, want: MinISRChange{Topic: cluster.OffsetsTopic, Now: 2, During: 1, After: 1}},
		{brokers: 3, want: MinISRChange{Topic: "orders", Now: 2, During: 1, After: 2}},
	}
	for _, c := range cases {
		assert.Equal(t, []MinISRChange{c.want}, planForOneReplica(t, c.want.Topic, c.brokers, c.want.Now).MinISR)
	}
	assert.Empty(t, planForOneReplica(t, "orders", 3, 1).MinISR)
}

// lastWords returns the end of each step's first command, which says what it does.
func lastWords(steps []Step) []string {
	var words []string
	for _, step := range steps {
		fields := strings.Fields(step.Commands[0])
		words = append(words, fields[len(fields)-1])
	}
	return words
}

func TestMinISRIsLowForAsLongAsReplicasAreCopied(t *testing.T) {
	plan := planForOneReplica(t, "it's", 3, 2)
	tools := Tools{Bootstrap: "kafka:9092", Properties: "my admin.properties", Throttle: 1}

	steps := plan.Steps(tools)
	assert.Equal(t,
		[]string{"min.insync.replicas=1", "execute.log", "--verify", "plan.json", "min.insync.replicas=2"},
		lastWords(steps))
	assert.Equal(t,
		[]string{"--cancel", "min.insync.replicas=1", "--execute", "min.insync.replicas=2"},
		lastWords(plan.Rollback(tools)))
	assert.Contains(t, steps[0].Commands[0], `--command-config 'my admin.properties'`)
	assert.Contains(t, steps[0].Commands[0], `--entity-name 'it'"'"'s'`)
}

func TestEveryChangeOfMinISRFirstLooksForOfflinePartitions(t *testing.T) {
	const guard = "--topic orders --unavailable-partitions > offline.txt && ! grep Partition offline.txt && kafka-configs"
	plan := planForOneReplica(t, "orders", 3, 2)

	changes := 0
	for _, step := range slices.Concat(plan.Steps(Tools{}), plan.Rollback(Tools{})) {
		for _, command := range step.Commands {
			if strings.Contains(command, "min.insync.replicas") {
				assert.Contains(t, command, guard)
				changes++
			}
		}
	}
	assert.Equal(t, 4, changes)
}

func TestPlanRefusesWithTheReason(t *testing.T) {
	moving := &cluster.MissingReplicas{Reassigning: true}
	for reason, partition := range map[string]cluster.Partition{
		"is offline":                 {Leader: cluster.NoLeader, Replicas: []int32{9}},
		"the unclean election":       {Leader: cluster.NoLeader, Replicas: []int32{1}},
		"is being moved":             {Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}, Missing: moving},
		"a dead replica on broker 9": {Leader: 1, Replicas: []int32{1, 9}, ISR: []int32{1}},
		"whether it is being moved":  {Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}},
		"3 replicas need as many":    clustertest.InSync(1),
	} {
		w := modeltest.Watching(clustertest.New(2, 1, clustertest.Topic(cluster.OffsetsTopic, partition)))
		w.Readings.Topology.ReassignmentsUnanswered = true
		_, err := New(w.Model(), nil, 3)
		assert.ErrorContains(t, err, reason)
	}

	w := modeltest.Watching(clustertest.New(3, 1))
	_, err := New(w.Model(), nil, 0)
	assert.ErrorContains(t, err, "no internal topic")
	_, err = New(w.Model(), []string{"typo"}, 0)
	assert.ErrorContains(t, err, `topic "typo" does not exist`)

	w.Read(&cluster.Pings{})
	_, err = New(w.Model(), nil, 0)
	assert.ErrorContains(t, err, "broker 1 (kafka-1:9092) is listed but does not answer")
}
