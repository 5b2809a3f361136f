package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

// running is caughtUp with a member that holds both partitions.
func running(interval time.Duration) *modeltest.Watch {
	w := caughtUp(interval)
	w.Cluster.Join("g", "member", "t", 0, 1)
	w.Poll()
	return w
}

func leave(w *modeltest.Watch, name string) { w.Cluster.Groups[name].Members = nil }

func TestAGroupThatWasNeverSeenToRunIsIdle(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Pass(9 * time.Minute)
	assert.False(t, position(w).IdleBacklog().Known, "it may commit every ten minutes")

	w.Pass(time.Hour)
	assert.Equal(t, history.Idle, position(w).Use)
	assert.Equal(t, maybe.Known(0), position(w).Stalled)
	assert.False(t, position(w).StoppedWithBacklog())
	assert.InDelta(t, 69, position(w).IdleBacklog().Value.Minutes(), 0.5)
}

func TestAGroupWhoseMembersLeftHasStoppedOnceRecordsWait(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Cluster.Commit("g", "t", 0, 10)
	leave(w, "g")
	w.Poll()
	assert.Equal(t, history.Stopped, position(w).Use, "the last commit does not show that it runs")
	assert.False(t, position(w).StoppedWithBacklog())

	w.Cluster.Produce("t", 0, 1, w.Now)
	w.Pass(time.Hour)
	assert.True(t, position(w).StoppedWithBacklog())
	assert.Equal(t, maybe.Known(0), position(w).Stalled)
}

func TestAMemberThatKeepsCrashingOnARecordStaysStalled(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 0, 10, w.Now)
	leave(w, "g")
	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known(0), position(w).Stalled, "one that dies once has stopped")

	for range 3 {
		w.Cluster.Join("g", "member", "t", 0, 1)
		w.Poll()
		leave(w, "g")
		w.Pass(5 * time.Minute)
		assert.Equal(t, maybe.Known(1), position(w).Stalled)
	}
	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known(0), position(w).Stalled)
	assert.True(t, position(w).StoppedWithBacklog())
}

func TestCommitsWithoutMembersCountAsRunningFor10Minutes(t *testing.T) {
	for _, interval := range intervals {
		w := caughtUp(interval)
		w.Cluster.Produce("t", 0, 10, w.Now)
		w.Cluster.Commit("g", "t", 0, 5)
		w.Poll()
		took := timeUntil(t, w, func() bool { return position(w).Use != history.Running })
		assertTook(t, 10*time.Minute, took, interval)
		assert.True(t, position(w).StoppedWithBacklog())
	}
}

func TestMembersThatCannotBeReadAreStillThere(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 0, 10, w.Now)
	for range 100 {
		offsets := w.Cluster.Offsets()
		offsets.Groups.Listed[0].Members = maybe.Of[[]cluster.Member]{}
		w.Now = w.Now.Add(w.Interval)
		w.Read(offsets)
	}
	assert.Equal(t, history.Running, position(w).Use)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)
}

func TestAConsoleConsumerCountsOnlyWhileItRuns(t *testing.T) {
	const name = "console-consumer-4711"
	w := caughtUp(15 * time.Second)
	w.Cluster.Commit(name, "t", 0, 0)
	w.Cluster.Join(name, "member", "t", 0)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Pass(time.Minute)
	assert.Equal(t, name, group(w).Name)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)

	leave(w, name)
	w.Pass(time.Hour)
	assert.Equal(t, history.Idle, position(w).Use)
	assert.False(t, position(w).StoppedWithBacklog())
	assert.False(t, position(w).IdleBacklog().Known)
}

func TestAStallBeforeTheFirstCommitNamesItsPartitionAndMember(t *testing.T) {
	w := caughtUp(15 * time.Second)
	delete(w.Cluster.Groups["g"].Commits, cluster.TopicPartition{Topic: "t", Partition: 1})
	w.Cluster.Join("g", "healthy", "t", 0)
	w.Cluster.Join("g", "hung", "t", 1)
	w.Cluster.Groups["g"].Members[1].ClientID = "billing-7"
	w.Cluster.Groups["g"].Members[1].Host = "/10.0.0.7"
	w.Cluster.Produce("t", 1, 3, w.Now)
	w.Pass(time.Hour)
	assert.Equal(t, 1, position(w).Uncommitted)
	assert.False(t, position(w).Stalled.Known, "the member may have begun at the end, or hang at the start")
	assert.False(t, position(w).TimeLag().Known)
	assert.Equal(t, 1, position(w).UnknownStarts())

	w.Cluster.Produce("t", 1, 1, w.Now)
	w.Pass(30 * time.Minute)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)
	assert.Equal(t, maybe.Known[int64](0), position(w).Lag, "as Kafka's tool has it")
	assert.InDelta(t, 30, position(w).MinTimeLag().Minutes(), 0.5)
	assert.Zero(t, position(w).UnknownStarts(), "the stall has its own alert")
	oldest := model.OldestUnread{Partition: 1, Offset: 0, ClientID: "billing-7", Host: "10.0.0.7"}
	assert.Equal(t, maybe.Known(oldest), position(w).OldestUnread())
}

func TestEveryRecordOfAnAddedPartitionIsDue(t *testing.T) {
	w := running(15 * time.Second)
	topic := w.Cluster.Topics["t"]
	topic.Partitions = append(topic.Partitions, clustertest.InSync(2))
	w.Cluster.Produce("t", 2, 1, w.Now)
	w.Pass(5 * time.Minute)
	assert.Equal(t, maybe.Known(1), position(w).Stalled, "a member that hangs is never assigned it")

	w.Cluster.Join("g", "late", "t", 2)
	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)
	assert.InDelta(t, 6, position(w).TimeLag().Value.Minutes(), 0.3)
}

func TestARebalanceDoesNotMakeATopicRunThatTheMembersHaveLeft(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.Join("g", "member", "not-in-the-metadata-yet", 0)
	w.Poll()

	offsets := w.Cluster.Offsets()
	offsets.Groups.Listed[0].State = "PreparingRebalance"
	w.Now = w.Now.Add(w.Interval)
	w.Read(offsets)
	assert.Equal(t, history.Idle, position(w).Use)
}

func TestAGroupThatNeverCommitsHasNoLagAndNoStall(t *testing.T) {
	w := caughtUp(15 * time.Second)
	clear(w.Cluster.Groups)
	w.Cluster.Join("g", "member", "t", 0, 1)
	w.Pass(time.Hour)
	assert.False(t, position(w).NotCommitting(), "there is nothing to commit")

	w.Cluster.Produce("t", 0, 1, w.Now)
	w.Pass(time.Minute)
	assert.True(t, position(w).NotCommitting())
	assert.False(t, position(w).Lag.Known)
	assert.False(t, position(w).TimeLag().Known)
	assert.False(t, position(w).Stalled.Known)
}

func TestACommitPastTheEndIsNotCaughtUp(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Produce("t", 0, 259, w.Now)
	w.Cluster.Commit("g", "t", 0, 100_000)
	w.Poll()
	assert.Equal(t, 1, position(w).OutOfRange())
	assert.False(t, position(w).TimeLag().Known)
}

func TestAHaltedGroupIsNotAlsoStalled(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.Kill(1)
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Pass(time.Hour)
	assert.Equal(t, model.CauseCoordinator, position(w).Cause)
	assert.Equal(t, maybe.Known(0), position(w).Stalled)

	w.Cluster.Revive(1)
	w.Poll()
	assert.Equal(t, maybe.Known(0), position(w).Stalled, "it gets time to resume")
	w.Pass(time.Minute)
	assert.Equal(t, model.CauseStall, position(w).Cause)
}

func TestABacklogThatMayBeMarkersIsNeitherAStallNorNone(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.UseTransactions()
	w.Cluster.Produce("t", 0, 2, w.Now)
	w.Pass(time.Hour)
	assert.False(t, position(w).Stalled.Known)
	assert.True(t, position(w).MayBeOnlyMarkers())
	assert.Zero(t, position(w).Unverified(), "markers follow their records closely")

	w.Cluster.Produce("t", 0, 1, w.Now)
	w.Poll()
	assert.Equal(t, 1, position(w).Unverified())

	w.Cluster.Produce("t", 0, 100, w.Now)
	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)
}

func TestOffsetsExpireByTheTypeOfGroup(t *testing.T) {
	w := running(15 * time.Second)
	oldCommit := maybe.Known(position(w).Commits()[1].MovedAt)
	w.Pass(time.Hour)
	assert.False(t, position(w).OffsetsRetentionStart().Known)
	leave(w, "g")
	w.Poll()

	starts := map[string]maybe.Of[history.Time]{
		cluster.ClassicGroup:  group(w).IdleSince,
		cluster.ConsumerGroup: oldCommit,
		cluster.StreamsGroup:  oldCommit,
		cluster.ShareGroup:    {},
	}
	assert.InDelta(t, 60, group(w).IdleSince.Value.Sub(oldCommit.Value).Minutes(), 1)
	for kind, want := range starts {
		offsets := w.Cluster.Offsets()
		offsets.Groups.Listed[0].Type = kind
		w.Now = w.Now.Add(w.Interval)
		w.Read(offsets)
		assert.Equal(t, want, position(w).OffsetsRetentionStart(), kind)
	}
}

func TestAStallIsNotDeniedWhileOnlyItsLatestRecordsAreSure(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.UseTransactions()
	w.Cluster.Produce("t", 0, 10, w.Now)
	w.Pass(time.Hour)

	w.Cluster.Produce("t", 0, 200, w.Now)
	w.Poll()
	assert.False(t, position(w).Stalled.Known)

	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)
}
