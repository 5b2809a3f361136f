package risk

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

// combined has four brokers, of which the first three are voters, and a group that commits to 1 and reads from 4.
func combined() *modeltest.Watch {
	c := clustertest.New(4, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2)),
		clustertest.Topic("t", clustertest.InSync(2, 4), clustertest.InSync(4, 1)),
	)
	c.Commit("g", "t", 1, 0)
	w := modeltest.Watching(c)
	w.Read(quorumAt(10_000))
	return w
}

// quorumAt is a reading at that time, in which every node has just caught up.
func quorumAt(millis int64) *cluster.Quorum {
	return &cluster.Quorum{
		Leader:     maybe.Known[int32](1),
		Voters:     []cluster.Voter{{ID: 1, Following: true}, {ID: 2, Following: true}, {ID: 3, Following: true}},
		CaughtUpAt: map[int32]int64{1: millis, 2: millis, 3: millis, 4: millis},
	}
}

func silence(w *modeltest.Watch, broker int32) {
	pings := w.Cluster.Pings()
	pings.Replies[w.Cluster.Brokers[broker-1].Address] = cluster.Ping{}
	w.Read(pings)
}

func TestALossThatTakesTheQuorumHasNoFailover(t *testing.T) {
	w := combined()
	live := model.NewLive(func() model.Snapshot { return w.Snapshot })
	assert.False(t, EachLoss(live.Model().Inventory).Brokers[2].Harmful())

	silence(w, 3)
	losses := EachLoss(live.Model().Inventory).Brokers
	want := []TopicImpact{{Topic: cluster.OffsetsTopic, Unwritable: []int32{0}}, {Topic: "t", Offline: []int32{0}}}
	assert.Equal(t, want, losses[2].Topics)
	assert.Equal(t, []string{"g"}, losses[2].HaltedGroups)
	assert.False(t, losses[3].NoFailover, "it is lost already")
	assert.False(t, losses[4].Harmful(), "it is no voter")
}

func TestWithoutAQuorumWhatADeadBrokerBrokeIsNotCountedAgain(t *testing.T) {
	w := combined()
	w.Read(&cluster.Quorum{NoController: true})
	assert.Equal(t, []string{"g"}, Without(w.Model().Inventory, []int32{4}).HaltedGroups)

	silence(w, 2)
	impact := Without(w.Model().Inventory, []int32{4})
	assert.Equal(t, []TopicImpact{{Topic: "t", Offline: []int32{1}}}, impact.Topics)
	assert.Empty(t, impact.HaltedGroups)
}

func TestTheGateDoesNotCountAVoterThatTheLeaderHasYetToMiss(t *testing.T) {
	w := combined()
	silence(w, 3)
	gate := NewGate(w.Model(), []int32{2})
	assert.True(t, gate.StopsQuorum)
	assert.False(t, gate.TooFewVoters)
	assert.Equal(t, []int32{3}, gate.MissingVoters)
}

func TestANodeMustCatchUpAfterTheFirstReading(t *testing.T) {
	w := combined()
	first := w.Model()
	later := quorumAt(11_500)
	later.CaughtUpAt[2] = 10_500
	later.CaughtUpAt[4] = 9_900
	w.Read(later)

	assert.True(t, Agree(first, w.Model()))
	assert.Equal(t, []int32{2, 4}, NotCaughtUp(first, w.Model(), []int32{3}))
	assert.Equal(t, []int32{2}, NotCaughtUp(first, w.Model(), []int32{4}))
}

func TestANodeThatDiesDuringASlowFirstReadingHasNotCaughtUp(t *testing.T) {
	w := combined()
	first := w.Model()
	later := quorumAt(30_000)
	later.CaughtUpAt[2] = 25_000
	later.CaughtUpAt[4] = 29_000
	w.Read(later)

	assert.Equal(t, []int32{2}, NotCaughtUp(first, w.Model(), []int32{3}))
}

func TestReadingsAgreeDespiteOtherPartitionLeadersOnly(t *testing.T) {
	agreesAfter := func(change func(*modeltest.Watch)) bool {
		w := combined()
		first := w.Model()
		change(w)
		w.Poll()
		return Agree(first, w.Model())
	}
	successor := quorumAt(11_500)
	successor.Leader = maybe.Known[int32](2)

	assert.True(t, agreesAfter(func(w *modeltest.Watch) { w.Cluster.Topics["t"].Partitions[0].Leader = 4 }))
	assert.False(t, agreesAfter(func(w *modeltest.Watch) { w.Cluster.Topics["t"].Partitions[0].ISR = []int32{2} }))
	assert.False(t, agreesAfter(func(w *modeltest.Watch) { w.Cluster.Kill(3) }))
	assert.False(t, agreesAfter(func(w *modeltest.Watch) { w.Read(successor) }))
}
