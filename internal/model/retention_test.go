package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/modeltest"
)

const day = 24 * time.Hour

func retaining(retention time.Duration) *modeltest.Watch {
	w := running(15 * time.Second)
	w.Cluster.Configs["t"] = cluster.TopicConfig{MinISR: 1, Deletes: true, Retention: retention}
	w.Poll()
	return w
}

func TestRetentionIsUsedByAgeOrBySize(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.Produce("t", 0, 100, w.Now)
	w.Cluster.Commit("g", "t", 0, 20)
	w.Pass(15 * time.Minute)
	assert.False(t, position(w).RetentionUsed().Known, "the topic deletes nothing")
	assert.False(t, position(w).Skipped().Known)

	w.Cluster.Configs["t"] = cluster.TopicConfig{Deletes: true, Retention: time.Hour, RetentionBytes: 1000}
	w.Poll()
	assert.InDelta(t, 0.25, position(w).RetentionUsed().Value, 0.01)
	assert.InDelta(t, 45, position(w).RetentionMargin().Value.Minutes(), 0.5)

	w.Read(&cluster.LogDirs{Topics: map[string]*cluster.TopicSize{"t": {Partitions: []int64{1000, 0}}}})
	assert.InDelta(t, 0.8, position(w).RetentionUsed().Value, 0.001)
}

func TestRecordsThatArriveOldHaveLittleTimeLeft(t *testing.T) {
	w := retaining(time.Hour)
	w.Cluster.Produce("t", 0, 10, w.Now.Add(-58*time.Minute))
	w.Pass(time.Minute)
	assert.InDelta(t, 60, position(w).TimeLag().Value.Seconds(), 15)
	assert.InDelta(t, 60, position(w).RetentionMargin().Value.Seconds(), 15)
	assert.Equal(t, history.Never, position(w).LostAt())

	w.Cluster.DeleteRecords("t", 0, 10)
	w.Poll()
	assert.Equal(t, maybe.Known[int64](10), position(w).Skipped())
	assert.NotEqual(t, history.Never, position(w).LostAt())
}

func TestAPromptReaderOfOldRecordsIsSafe(t *testing.T) {
	w := retaining(7 * day)
	for commit := int64(0); commit < 1000; commit += 10 {
		w.Cluster.Produce("t", 0, 10, w.Now.Add(-6*day))
		w.Cluster.Commit("g", "t", 0, commit)
		w.Poll()
		assert.Less(t, position(w).RetentionUsed().Or(0), 0.01)
	}
}

func TestALossBeforeWeLookedIsNotCounted(t *testing.T) {
	w := retaining(time.Hour)
	w.Cluster.Produce("t", 0, 100, w.Now)
	w.Cluster.DeleteRecords("t", 0, 50)

	restarted := modeltest.Watching(w.Cluster)
	restarted.Pass(time.Minute)
	assert.Equal(t, maybe.Known[int64](0), position(restarted).Skipped())
	assert.Equal(t, history.Never, position(restarted).LostAt())
}

func TestDeletingTheHeadOfABacklogIsNoGain(t *testing.T) {
	w := retaining(time.Hour)
	for range 40 {
		w.Cluster.Produce("t", 0, 10, w.Now)
		w.Poll()
	}
	w.Cluster.DeleteRecords("t", 0, 200)
	w.Poll()
	assert.False(t, position(w).CatchingUp())
}

func TestTheSizeOfATieredBacklogCountsBothTiers(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Configs["t"] = cluster.TopicConfig{Deletes: true, RetentionBytes: 20_000, Tiered: true}
	w.Cluster.SetLog("t", 0, 0, 1000)
	offsets := w.Cluster.Offsets()
	offsets.Logs[firstPartition.Topic][0].LocalStart = maybe.Known[int64](900)
	localBytes := &cluster.LogDirs{Topics: map[string]*cluster.TopicSize{"t": {Partitions: []int64{1000, 0}}}}

	w.Now = w.Now.Add(w.Interval)
	w.Read(w.Cluster.TopicConfigs(), localBytes, offsets)
	assert.InDelta(t, 0.5, position(w).RetentionUsed().Value, 0.001)
}

func TestOnePollAgesADozenBacklogsOnOnePartition(t *testing.T) {
	w := caughtUp(15 * time.Second)
	clear(w.Cluster.Groups)
	for minute := range 1300 {
		w.Cluster.Produce("t", 0, 1, w.Now.Add(time.Duration(minute-1300)*time.Minute))
	}
	for i := range int64(12) {
		w.Cluster.Commit(fmt.Sprintf("g%02d", i), "t", 0, 100*i)
	}

	for i, group := range modeltest.Of(w.Cluster).Groups {
		assert.InEpsilon(t, 1300-100*i, group.Positions.Value[0].TimeLag().Value.Minutes(), 0.05, group.Name)
	}
}

// slowlyToTheEdge has the group read a tenth of what arrives, until its oldest unread record has expired.
func slowlyToTheEdge(retention time.Duration) (w *modeltest.Watch, commit int64) {
	w = retaining(retention)
	for range 2 * time.Hour / w.Interval {
		commit++
		w.Cluster.Produce("t", 0, 10, w.Now)
		w.Cluster.Commit("g", "t", 0, commit)
		w.Poll()
	}
	return w, commit
}

func TestASlowConsumerThatResetsBetweenTwoPollsHasLostRecords(t *testing.T) {
	w, commit := slowlyToTheEdge(time.Hour)
	w.Cluster.DeleteRecords("t", 0, commit+1000)
	w.Cluster.Commit("g", "t", 0, commit+1001)
	w.Poll()
	assert.Equal(t, maybe.Known[int64](1000), position(w).Skipped())
	assert.NotEqual(t, history.Never, position(w).LostAt())
}

func TestASlowConsumerThatResetsToTheEndHasLostRecordsAndGainedNothing(t *testing.T) {
	w, commit := slowlyToTheEdge(time.Hour)
	w.Cluster.DeleteRecords("t", 0, commit+5)
	w.Cluster.Commit("g", "t", 0, commit+1)
	w.Poll()
	w.Cluster.Commit("g", "t", 0, commit*10-10)
	w.Poll()
	assert.Equal(t, maybe.Known[int64](4), position(w).Skipped())
	assert.InDelta(t, 1.0/15, position(w).CommittedPerSecond().Value, 0.01)
	assert.False(t, position(w).CatchingUp())
}

func TestAConsumerThatDeletesWhatItHasReadLosesNothing(t *testing.T) {
	w, commit := slowlyToTheEdge(7 * day)
	w.Cluster.DeleteRecords("t", 0, commit+1000)
	w.Cluster.Commit("g", "t", 0, commit+1000)
	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known[int64](0), position(w).Skipped())
}

func TestAJumpIsALossBySizeOnlyWhereTheLogIsFull(t *testing.T) {
	lostAtSize := map[int64]int64{999: 0, 1000: 1000}
	for size, lost := range lostAtSize {
		w, commit := slowlyToTheEdge(7 * day)
		w.Cluster.Configs["t"] = cluster.TopicConfig{MinISR: 1, Deletes: true, RetentionBytes: 1000}
		w.Read(&cluster.LogDirs{Topics: map[string]*cluster.TopicSize{"t": {Partitions: []int64{size, 0}}}})
		w.Cluster.DeleteRecords("t", 0, commit+1000)
		w.Cluster.Commit("g", "t", 0, commit+1000)
		w.Poll()
		assert.Equal(t, maybe.Known(lost), position(w).Skipped(), "at %d bytes", size)
	}
}

func TestEachPartitionsWaitIsSetAgainstItsOwnTimeLeft(t *testing.T) {
	w := retaining(7 * day)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Pass(time.Hour)
	w.Cluster.Produce("t", 1, 10, w.Now.Add(10*time.Minute-7*day))
	w.Pass(time.Minute)
	assert.InDelta(t, 9, position(w).RetentionMargin().Value.Minutes(), 0.5)
	assert.InDelta(t, 0.1, position(w).RetentionUsed().Value, 0.03)
}

func TestTheMarginIsUnknownWhileOlderOffsetsMayBeRecords(t *testing.T) {
	w := retaining(time.Hour)
	w.Cluster.UseTransactions()
	w.Cluster.Produce("t", 0, 50, w.Now.Add(-50*time.Minute))
	w.Cluster.Produce("t", 0, 500, w.Now)
	w.Pass(5 * time.Minute)
	assert.True(t, position(w).TimeLag().Known)
	assert.False(t, position(w).RetentionMargin().Known)
}

func TestSmallDeletionsAddUpToALossWithoutALook(t *testing.T) {
	w := retaining(time.Hour)
	w.Cluster.UseTransactions()
	w.Cluster.Produce("t", 0, 1000, w.Now)
	w.Pass(5 * time.Minute)

	for start := int64(10); start <= 100; start += 10 {
		w.Cluster.DeleteRecords("t", 0, start)
		w.Poll()
	}
	assert.Equal(t, history.Never, position(w).LostAt(), "so many may be markers")

	w.Cluster.DeleteRecords("t", 0, 110)
	w.Poll()
	assert.Equal(t, maybe.Known[int64](110), position(w).Skipped())
	assert.NotEqual(t, history.Never, position(w).LostAt())
}
