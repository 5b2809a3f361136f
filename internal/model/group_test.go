package model_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
)

var intervals = []time.Duration{500 * time.Millisecond, 15 * time.Second, 2 * time.Minute}

// caughtUp has a group whose coordinator is broker 1, on a topic with partitions on brokers 2 and 3.
func caughtUp(interval time.Duration) *modeltest.Watch {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(2), clustertest.InSync(3)),
	)
	c.Commit("g", "t", 0, 0)
	c.Commit("g", "t", 1, 0)
	w := modeltest.NewWatch(c, interval)
	w.Poll()
	return w
}

func group(w *modeltest.Watch) *model.Group { return &w.Model().Groups[0] }

func position(w *modeltest.Watch) *model.Position { return &group(w).Positions.Value[0] }

// timeUntil polls until the condition holds.
func timeUntil(t *testing.T, w *modeltest.Watch, holds func() bool) time.Duration {
	start := w.Now
	for !holds() {
		w.Poll()
		require.Less(t, w.Now.Sub(start), time.Hour)
	}
	return w.Now.Sub(start)
}

// assertTook allows for the one interval by which a poll can be late.
func assertTook(t *testing.T, want, took, interval time.Duration) {
	t.Helper()
	assert.GreaterOrEqual(t, took, want, "polled every %s", interval)
	assert.Less(t, took, want+interval, "polled every %s", interval)
}

func TestAStallTakes45SecondsAtAnyInterval(t *testing.T) {
	for _, interval := range intervals {
		w := running(interval)
		w.Cluster.SetLog("t", 0, 0, 10)
		w.Poll()
		took := timeUntil(t, w, func() bool { return position(w).Stalled == maybe.Known(1) })
		assertTook(t, 45*time.Second, took, interval)

		w.Cluster.Commit("g", "t", 0, 1)
		w.Poll()
		assert.Equal(t, maybe.Known(0), position(w).Stalled)
	}
}

func TestOneRebalanceCountsFor7MinutesAtAnyInterval(t *testing.T) {
	for _, interval := range intervals {
		w := caughtUp(interval)
		assert.False(t, group(w).Rebalancing)

		w.Cluster.Join("g", "member", "t", 0, 1)
		w.Poll()
		assertTook(t, 7*time.Minute, timeUntil(t, w, func() bool { return !group(w).Rebalancing }), interval)
	}
}

func TestAGainCountsOnlyUntilTheGroupStalls(t *testing.T) {
	for _, interval := range intervals {
		w := running(interval)
		for end := int64(10); end <= 100; end += 10 {
			w.Cluster.SetLog("t", 0, 0, end)
			w.Cluster.Commit("g", "t", 0, end/10)
			w.Pass(6 * time.Minute)
		}
		assert.False(t, position(w).CatchingUp())

		w.Cluster.Commit("g", "t", 0, 95)
		w.Poll()
		assertTook(t, 45*time.Second, timeUntil(t, w, func() bool { return !position(w).CatchingUp() }), interval)
	}
}

func TestLagIsNeverNegativeNorLongerThanTheLog(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := rapid.Int64Range(0, 1000).Draw(t, "start")
		length := rapid.Int64Range(0, 1000).Draw(t, "length")
		w := caughtUp(time.Second)
		w.Cluster.SetLog("t", 0, start, start+length)
		w.Cluster.Commit("g", "t", 0, rapid.Int64Range(0, 3000).Draw(t, "commit"))
		w.Poll()

		lag := position(w).CommitLag(0)
		require.True(t, lag.Known)
		require.GreaterOrEqual(t, lag.Value, int64(0))
		require.LessOrEqual(t, lag.Value, length)
	})
}

func TestOneUnreadLogMakesTheSumsUnknown(t *testing.T) {
	w := caughtUp(15 * time.Second)
	offsets := w.Cluster.Offsets()
	offsets.Logs[firstPartition.Topic][1] = cluster.LogAnswer{}
	w.Now = w.Now.Add(time.Second)
	w.Read(offsets)

	assert.True(t, position(w).CommitLag(0).Known)
	assert.False(t, position(w).Lag.Known)
	assert.False(t, position(w).TimeLag().Known)
	assert.False(t, position(w).Stalled.Known)
}

func TestAHaltedGroupsLagGoesOnGrowing(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.Kill(1)
	w.Cluster.SetLog("t", 0, 0, 10)
	w.Pass(time.Hour)

	assert.True(t, group(w).Halted())
	assert.False(t, group(w).MemberCount().Known)
	assert.Equal(t, maybe.Known[int64](10), position(w).Lag)
	assert.InDelta(t, 3600, position(w).TimeLag().Value.Seconds(), 15)
}

func TestAnOfflinePartitionKeepsItsLagAndIsNoStall(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.SetLog("t", 0, 0, 10)
	w.Poll()
	w.Cluster.Kill(2)
	w.Pass(time.Hour)

	assert.Equal(t, maybe.Known[int64](10), position(w).Lag)
	assert.Equal(t, maybe.Known(0), position(w).Stalled)
	assert.Equal(t, model.CauseOfflinePartition, position(w).Cause)
}

func TestCommitsThatWereNotReadAreUnknown(t *testing.T) {
	w := caughtUp(15 * time.Second)
	offsets := w.Cluster.Offsets()
	offsets.Commits = nil
	w.Read(offsets)
	assert.False(t, group(w).Positions.Known)
	assert.Len(t, slices.Collect(group(w).Reads()), 2, "a loss is still judged by the last ones")
}

func TestAnOpenTransactionIsBlamedRatherThanTheGroup(t *testing.T) {
	w := running(15 * time.Second)
	w.Cluster.SetLog("t", 0, 0, 10)
	w.Cluster.SetLog("t", 1, 0, 10)
	w.Pass(time.Minute)
	w.Read(&cluster.Transactions{StableOffsets: map[cluster.PartitionKey]int64{firstPartition: 0}})

	assert.Equal(t, 1, position(w).Blocked)
	assert.Equal(t, maybe.Known(1), position(w).Stalled)
}

func TestATopicThatTheMembersLeftIsNoStall(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.SetLog("t", 0, 0, 10)
	w.Cluster.Join("g", "member", "other", 3)
	w.Pass(time.Hour)

	assert.True(t, position(w).Unassigned())
	assert.Equal(t, maybe.Known(0), position(w).Stalled)
	assert.Equal(t, []cluster.TopicPartition{{Topic: "other", Partition: 3}}, slices.Collect(group(w).Reads()))
	assert.Equal(t, "member", group(w).Members().Value[0].ID)
	assert.False(t, group(w).IdleSince.Known)
}

func TestCoordinatorAvailability(t *testing.T) {
	inSync := clustertest.InSync(1, 2)
	shrunk := cluster.Partition{Leader: 1, Replicas: []int32{1, 2}, ISR: []int32{1}}
	offline := cluster.Partition{Leader: cluster.NoLeader, Replicas: []int32{1}}
	cases := map[string]struct {
		home     cluster.Partition
		unread   bool
		noConfig bool
		want     maybe.Of[bool]
	}{
		"healthy":                       {home: inSync, want: maybe.Known(true)},
		"offline":                       {home: offline, noConfig: true, want: maybe.Known(false)},
		"under min ISR":                 {home: shrunk, want: maybe.Known(false)},
		"the coordinator is silent":     {home: inSync, unread: true},
		"shrunk, with min ISR unknown":  {home: shrunk, noConfig: true},
		"in sync, with min ISR unknown": {home: inSync, noConfig: true, want: maybe.Known(true)},
	}
	for name, c := range cases {
		w := caughtUp(time.Second)
		w.Cluster.Topics[cluster.OffsetsTopic].Partitions[0] = c.home
		w.Cluster.Configs[cluster.OffsetsTopic] = cluster.TopicConfig{MinISR: 2}
		if c.noConfig {
			clear(w.Cluster.Configs)
		}
		offsets := w.Cluster.Offsets()
		if c.unread {
			offsets.Commits = nil
		}
		w.Read(w.Cluster.Metadata(), w.Cluster.TopicConfigs(), offsets)
		assert.Equal(t, c.want, group(w).CoordinatorAvailable, name)
	}
}

func TestCommitsReadBeforeATopicWasRecreatedAreNotTheNewTopics(t *testing.T) {
	w := caughtUp(15 * time.Second)
	w.Cluster.SetLog("t", 0, 0, 50)
	w.Cluster.Commit("g", "t", 0, 20)
	w.Poll()

	underWay := w.Cluster.Offsets()
	w.Cluster.Topics["t"].ID[0]++
	w.Cluster.Commit("g", "t", 0, 10)
	w.Now = w.Now.Add(w.Interval)
	w.Read(w.Cluster.Metadata(), underWay)
	w.Poll()
	assert.Equal(t, history.Never, position(w).RewoundAt())
}
