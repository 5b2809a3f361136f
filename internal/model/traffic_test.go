package model_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

func traffic(w *modeltest.Watch) model.Traffic { return w.Model().Topic("t").Traffic }

// flow writes and commits so many offsets of partition 0 in each poll, for ten minutes.
func flow(w *modeltest.Watch, written int, committed int64) {
	commit := position(w).Commits()[0].Offset
	for range 10 * time.Minute / w.Interval {
		commit += committed
		w.Cluster.Produce("t", 0, written, w.Now)
		w.Cluster.Commit("g", "t", 0, commit)
		w.Poll()
	}
}

func TestRatesAndTheTimeToCatchUp(t *testing.T) {
	w := running(15 * time.Second)
	flow(w, 150, 30)
	assert.InDelta(t, 10, traffic(w).PerSecond.Value, 0.01)
	assert.InDelta(t, 2, traffic(w).Skew.Value, 0.01, "one partition of two gets it all")
	assert.InDelta(t, 2, position(w).CommittedPerSecond().Value, 0.01)
	assert.Equal(t, maybe.Known(math.Inf(1)), position(w).SecondsToCatchUp())

	flow(w, 150, 180)
	assert.Equal(t, maybe.Known[int64](3600), position(w).Lag)
	assert.InDelta(t, 1800, position(w).SecondsToCatchUp().Value, 1)
}

func TestWrittenOffsetsOutlastNewPartitionsAndAbsentLeaders(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Poll()

	topic := w.Cluster.Topics["t"]
	topic.Partitions = append(topic.Partitions, clustertest.InSync(1))
	w.Cluster.Produce("t", 2, 5, w.Now)
	w.Cluster.Produce("t", 0, 7, w.Now)
	w.Cluster.Kill(2)
	w.Pass(time.Hour)
	assert.Equal(t, maybe.Known[int64](15), traffic(w).Written)

	w.Cluster.Revive(2)
	w.Poll()
	assert.Equal(t, maybe.Known[int64](22), traffic(w).Written)
}
