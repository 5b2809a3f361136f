package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

func logEnd(w *modeltest.Watch, partition int32) int64 {
	return w.Cluster.Logs[cluster.TopicPartition{Topic: "t", Partition: partition}].End
}

// commitMore moves the group on in one partition, at most to the end.
func commitMore(w *modeltest.Watch, partition int32, offsets int64) {
	commit := w.Cluster.Groups["g"].Commits[cluster.TopicPartition{Topic: "t", Partition: partition}]
	w.Cluster.Commit("g", "t", partition, min(commit+offsets, logEnd(w, partition)))
}

// commitInTurn has as many members as polls in a period. Each commits in a poll of its own.
func commitInTurn(period time.Duration) (w *modeltest.Watch, poll func()) {
	w = caughtUp(15 * time.Second)
	members := int32(period / w.Interval)
	w.Cluster.Topics["t"].Partitions = nil
	for partition := range members {
		w.Cluster.Topics["t"].Partitions = append(w.Cluster.Topics["t"].Partitions, clustertest.InSync(2))
		w.Cluster.Commit("g", "t", partition, 0)
		w.Cluster.Join("g", fmt.Sprint("member-", partition), "t", partition)
	}

	var turn int32
	return w, func() {
		turn = (turn + 1) % members
		commitMore(w, turn, 1_000_000)
		for partition := range members {
			w.Cluster.Produce("t", partition, 5, w.Now)
		}
		w.Poll()
	}
}

func TestMembersThatCommitSeldomAndInTurnAreNotStalled(t *testing.T) {
	for _, period := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
		w, poll := commitInTurn(period)
		for range 2 * period / w.Interval {
			poll()
		}
		for range time.Hour / w.Interval {
			poll()
			require.Equal(t, maybe.Known(0), position(w).Stalled, "committing every %s", period)
		}

		took := timeUntil(t, w, func() bool { return position(w).Stalled.Value > 0 })
		assert.LessOrEqual(t, took, min(period, 5*time.Minute-period+w.Interval))
	}
}

func TestALongStallDoesNotDelayTheNext(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Pass(20 * time.Minute)
	commitMore(w, 0, 1)
	w.Poll()
	assertTook(t, 45*time.Second, timeUntil(t, w, func() bool { return position(w).Stalled.Value > 0 }), w.Interval)
}

// drain commits a little more of a partition in every poll, for so long.
func drain(w *modeltest.Watch, partition int32, duration time.Duration, inspect func()) {
	for range duration / w.Interval {
		commitMore(w, partition, 1)
		w.Poll()
		inspect()
	}
}

func backlogInBoth(w *modeltest.Watch) {
	w.Cluster.Produce("t", 0, 1000, w.Now)
	w.Cluster.Produce("t", 1, 1000, w.Now)
	drain(w, 0, 90*time.Second, func() {})
}

func TestAConsumerThatDrainsOnePartitionAtATimeIsOnlyBehind(t *testing.T) {
	w := running(15 * time.Second)
	backlogInBoth(w)
	for turn := range int32(4) {
		drain(w, turn%2, 20*time.Minute, func() {
			require.Equal(t, maybe.Known(0), position(w).Stalled)
			require.Empty(t, position(w).Cause)
			require.True(t, position(w).Behind())
		})
	}

	w.Pass(3 * time.Minute)
	assert.Equal(t, maybe.Known(2), position(w).Stalled, "now it hangs")
}

func TestABusyMemberExcusesNoOther(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.Join("g", "busy", "t", 0)
	w.Cluster.Join("g", "hung", "t", 1)
	w.Poll()
	backlogInBoth(w)
	drain(w, 0, 20*time.Minute, func() { require.Equal(t, maybe.Known(1), position(w).Stalled) })
}

func TestABurstElsewhereDoesNotEndALongStall(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 1, 1, w.Now)
	w.Pass(11 * time.Minute)
	w.Cluster.Produce("t", 0, 1000, w.Now)
	drain(w, 0, 20*time.Minute, func() {
		require.Equal(t, maybe.Known(1), position(w).Stalled)
		require.Equal(t, model.CauseStall, position(w).Cause)
	})
}

func TestAStallThatBurstsKeepInterruptingIsLeftToTheLagAlert(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 1, 1, w.Now)
	for range 5 {
		w.Cluster.Produce("t", 0, 8, w.Now)
		drain(w, 0, 2*time.Minute, func() {})
		drain(w, 0, 6*time.Minute, func() { require.Empty(t, position(w).Cause) })
	}
	assert.EqualValues(t, 1, position(w).OldestUnread().Value.Partition)
}
