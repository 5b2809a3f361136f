package model_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func TestAQuorumThatMayBeHiddenIsLostOnlyIfItHasAnswered(t *testing.T) {
	w := caughtUp(time.Second)
	w.Read(&cluster.Quorum{NoController: true})
	assert.False(t, w.Model().Quorum.Available.Known)

	voters := []cluster.Voter{{ID: 1, Following: true}, {ID: 2, Following: true}, {ID: 3}}
	w.Read(&cluster.Quorum{Leader: maybe.Known[int32](1), Voters: voters})
	assert.Equal(t, maybe.Known(true), w.Model().Quorum.Available)
	assert.Equal(t, maybe.Known(0), w.Model().Quorum.SpareVoters)

	w.Read(&cluster.Quorum{})
	assert.False(t, w.Model().Quorum.Available.Known, "we could not ask")

	w.Read(&cluster.Quorum{NoController: true})
	assert.Equal(t, model.Quorum{WasRead: true, Available: maybe.Known(false)}, w.Model().Quorum)
}

func TestBrokersCarryTheirLoad(t *testing.T) {
	w := caughtUp(time.Second)
	w.Cluster.Kill(1)
	w.Poll()
	brokers := w.Model().Brokers

	assert.Equal(t, model.Load{Replicas: 1, OutOfSync: 1, SoleReplicas: 1}, brokers[0].Load)
	assert.Equal(t, &brokers[0].Load, brokers[0].InternalLoads[cluster.OffsetsTopic])
	assert.Equal(t, model.Load{Leaders: 1, Replicas: 1, SoleReplicas: 1}, brokers[1].Load)
	assert.Equal(t, &model.Load{}, brokers[1].InternalLoads[cluster.OffsetsTopic])
}

func TestWithoutRecentMetadataOnlyThePingsAreLeft(t *testing.T) {
	w := caughtUp(time.Second)
	w.Read(&cluster.Quorum{Leader: maybe.Known[int32](1)})
	w.Readings.Topology = nil
	m := w.Model()

	assert.False(t, m.Connected())
	assert.Empty(t, m.Topics)
	assert.Empty(t, m.Groups)
	assert.False(t, m.Quorum.Available.Known)
	assert.Equal(t, maybe.Known(true), m.Brokers[0].Reachable)
	assert.Equal(t, []string{"there is no recent metadata"}, m.Doubts())
}

func TestWithoutRecentOffsetsTheMemoryIsNotShown(t *testing.T) {
	w := caughtUp(time.Second)
	w.Readings.Groups = nil
	m := w.Model()

	assert.Empty(t, m.Groups)
	assert.False(t, m.AllGroupsRead)
	assert.False(t, m.InternalTopicsHidden.Known)
	assert.False(t, m.Topic("t").Logs.Of(0).Known)
}

func TestDoubts(t *testing.T) {
	w := caughtUp(time.Second)
	assert.Empty(t, w.Model().Doubts())

	delete(w.Cluster.Topics, cluster.OffsetsTopic)
	w.Poll()
	w.Readings.Pings.Replies["kafka-2:9092"] = cluster.Ping{}
	w.Monitor.Sources = []model.Source{
		{Name: "configs", Tried: true, Err: errors.New("denied")},
		{Name: "quorum", Tried: true, Unsupported: true},
		{Name: "log_dirs"},
	}
	assert.Equal(t, []string{
		"broker 2 (kafka-2:9092) is listed but does not answer, so the ISRs may be out of date",
		"configs: denied",
		"log_dirs: the first poll is under way",
		"there are groups, but __consumer_offsets is hidden: grant Describe on it",
	}, w.Model().Doubts())
}

func TestTheInventoryIsDerivedOnceForTheSameReadings(t *testing.T) {
	w := caughtUp(time.Second)
	live := model.NewLive(func() model.Snapshot { return w.Snapshot })
	first := live.Model()

	w.Read(&cluster.Pings{}, &cluster.Quorum{Leader: maybe.Known[int32](1)})
	second := live.Model()
	assert.Same(t, first.Inventory, second.Inventory)
	assert.True(t, second.Quorum.Leader.Known)
	assert.False(t, second.Brokers[0].Reachable.Known)

	w.Read(w.Cluster.Offsets())
	assert.NotSame(t, first.Inventory, live.Model().Inventory)
}
