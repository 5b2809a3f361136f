package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

// restart gives the watch its saved memory and no readings, after an absence that is negative if the clock went back.
func restart(t require.TestingT, w *modeltest.Watch, away time.Duration) {
	savedAt := w.Now
	w.Now = w.Now.Add(away)
	w.Readings = cluster.Readings{}
	w.Memory = saveAndLoad(t, w.Memory)
	history.Resume(&w.Memory, savedAt, w.Now, w.Settings)
}

// reader has a member that has read all of a topic.
func reader() *modeltest.Watch {
	c := clustertest.New(3, 2,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1, 2)),
		clustertest.Topic("orders", clustertest.InSync(2, 3)),
	)
	c.Commit("billing", "orders", 0, 0)
	c.Join("billing", "member", "orders", 0)
	return modeltest.Watching(c)
}

func onlyPosition(t *testing.T, w *modeltest.Watch) *model.Position {
	positions := w.Model().Groups[0].Positions
	require.Len(t, positions.Value, 1)
	return &positions.Value[0]
}

func forEachAbsence(t *testing.T, test func(t *testing.T, away time.Duration)) {
	for _, away := range []time.Duration{-3 * time.Hour, time.Second, 10 * time.Minute, 72 * time.Hour} {
		t.Run(away.String(), func(t *testing.T) { test(t, away) })
	}
}

func TestAStallCountsOnlyTheTimeThatWasWatched(t *testing.T) {
	forEachAbsence(t, func(t *testing.T, away time.Duration) {
		w := reader()
		w.Cluster.Produce("orders", 0, 10, w.Now)
		w.Pass(45 * time.Second) // The first of these polls finds the records.

		restart(t, w, away)
		w.Poll()
		assert.Zero(t, onlyPosition(t, w).Stalled.Value)
		w.Poll()
		assert.Equal(t, 1, onlyPosition(t, w).Stalled.Value)

		restart(t, w, away)
		w.Poll()
		assert.Equal(t, 1, onlyPosition(t, w).Stalled.Value)
		assert.Positive(t, onlyPosition(t, w).MinTimeLag())
	})
}

func TestAnAbsenceStopsNoGroupWithoutMembers(t *testing.T) {
	forEachAbsence(t, func(t *testing.T, away time.Duration) {
		w := reader()
		w.Cluster.Groups["billing"].Members = nil
		for offset := range int64(6) {
			w.Cluster.Produce("orders", 0, 1, w.Now)
			w.Cluster.Commit("billing", "orders", 0, offset)
			w.Poll()
		}

		restart(t, w, away)
		w.Pass(9 * time.Minute)
		assert.Equal(t, history.Running, onlyPosition(t, w).Use)
		w.Pass(2 * time.Minute)
		assert.Equal(t, history.Stopped, onlyPosition(t, w).Use)
	})
}

func TestWhatPassedInAnAbsenceIsNeitherARateNorALoss(t *testing.T) {
	forEachAbsence(t, func(t *testing.T, away time.Duration) {
		w := reader()
		w.Cluster.Configs["orders"] = cluster.TopicConfig{MinISR: 2, Retention: 5 * time.Minute}
		var committed int64
		step := func(produced int, read int64) {
			committed += read
			w.Cluster.Produce("orders", 0, produced, w.Now)
			w.Cluster.Commit("billing", "orders", 0, committed)
			w.Cluster.DeleteRecords("orders", 0, committed)
			w.Poll()
		}
		for range 60 {
			step(30, 15)
		}

		restart(t, w, away)
		step(9000, 9000)
		step(30, 15)
		consumption := w.Memory.Consumption
		position := consumption.Groups[0].Positions[0]
		assert.Zero(t, position.Skipped)
		assert.Equal(t, 1.0, consumption.PerSecond(position.Committed.Offsets(), position.FirstSeenAt).Value)
	})
}

func TestAnOutageUnderMinISRIsCountedOnceAcrossRestarts(t *testing.T) {
	w := reader()
	w.Cluster.Kill(3)
	w.Pass(time.Minute)
	for range 3 {
		restart(t, w, 10*time.Second)
		w.Pass(30 * time.Second)
	}
	require.Len(t, w.Model().RecentOutages, 1)
	assert.Equal(t, 1, w.Model().RecentOutages[0].Count)
}

func TestAnAbsenceMakesNoTransactionStuck(t *testing.T) {
	forEachAbsence(t, func(t *testing.T, away time.Duration) {
		w := reader()
		partition := cluster.PartitionKey{Topic: w.Cluster.Topics["orders"].Key()}
		open := &cluster.Transactions{StableOffsets: map[cluster.PartitionKey]int64{partition: 0}}
		w.Read(open)

		restart(t, w, away)
		w.Read(w.Cluster.Metadata(), open)
		assert.Zero(t, w.Model().Topic("orders").StuckTransactions)
		w.Poll()
		w.Read(open)
		assert.Equal(t, 1, w.Model().Topic("orders").StuckTransactions)
	})
}

func TestNoRestartYieldsANegativeLagOrChangesTheMemoryThatItStepsFrom(t *testing.T) {
	absences := rapid.SampledFrom([]time.Duration{-time.Hour, -time.Second, 0, 3 * time.Minute, 100 * time.Hour})
	rapid.Check(t, func(t *rapid.T) {
		w := modeltest.Watching(clustertest.Draw(t))
		for range rapid.IntRange(1, 5).Draw(t, "restarts") {
			restart(t, w, absences.Draw(t, "away"))
			for range rapid.IntRange(0, 8).Draw(t, "changes") {
				drawChange(t, w.Cluster)
			}
			before := w.Memory
			described := describe(before)
			w.Poll()
			require.Equal(t, described, describe(before))

			for _, group := range w.Model().Groups {
				for _, position := range group.Positions.Value {
					require.GreaterOrEqual(t, position.MinTimeLag(), time.Duration(0))
				}
			}
		}
	})
}
