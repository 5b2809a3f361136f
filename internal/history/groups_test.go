package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/modeltest"
)

// oneGroup has its coordinator on broker 1, and its topic on broker 2.
func oneGroup() *modeltest.Watch {
	c := clustertest.New(2, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(2)),
	)
	c.SetLog("t", 0, 0, 10)
	c.Commit("g", "t", 0, 4)
	return modeltest.Watching(c)
}

// readAfter takes in offsets that edit has changed.
func readAfter(w *modeltest.Watch, pause time.Duration, edit func(*cluster.Offsets)) history.Consumption {
	w.Now = w.Now.Add(pause)
	offsets := w.Cluster.Offsets()
	edit(offsets)
	w.Read(offsets)
	return w.Memory.Consumption
}

func TestAGroupOutlastsItsCoordinator(t *testing.T) {
	w := oneGroup()
	w.Cluster.Kill(1)
	w.Pass(time.Hour)

	group := w.Memory.Consumption.Groups[0]
	assert.False(t, group.Current)
	assert.EqualValues(t, 4, group.Positions[0].Commits[0].Offset)
	assert.Empty(t, w.Memory.Consumption.UnlistedPartitions)
}

func TestAGroupIsForgottenOnlyOnItsCoordinatorsWord(t *testing.T) {
	w := oneGroup()
	unlisted := readAfter(w, interval, func(o *cluster.Offsets) { o.Groups.Listed = nil })
	require.Len(t, unlisted.Groups, 1)
	assert.True(t, unlisted.Groups[0].Current)

	unanswered := readAfter(w, interval, func(o *cluster.Offsets) {
		o.Groups.Listed = nil
		o.Commits = nil
	})
	require.Len(t, unanswered.Groups, 1)

	gone := readAfter(w, interval, func(o *cluster.Offsets) {
		o.Groups.Listed = nil
		o.Commits["g"] = nil
	})
	assert.Empty(t, gone.Groups)
}

func TestWithTheOffsetsTopicHiddenFullListingsDecide(t *testing.T) {
	w := oneGroup()
	delete(w.Cluster.Topics, cluster.OffsetsTopic)
	w.Poll()
	delete(w.Cluster.Groups, "g")

	assert.Len(t, readAfter(w, interval, func(o *cluster.Offsets) { o.Groups.AllListed = false }).Groups, 1)
	assert.Empty(t, readAfter(w, interval, func(*cluster.Offsets) {}).Groups)
}

func TestWhatCannotBeReadIsTakenToHoldForAMinute(t *testing.T) {
	w := oneGroup()
	partition := cluster.PartitionKey{Topic: cluster.TopicKey{Name: "t"}}
	unanswered := func(o *cluster.Offsets) {
		o.Commits = nil
		o.Logs = nil
	}

	kept := readAfter(w, time.Minute, unanswered)
	assert.NotEqual(t, history.Never, kept.Groups[0].ValidAt)
	assert.True(t, kept.HasEnd(partition))
	assert.False(t, kept.Logs(w.Cluster.Topics["t"]).Of(0).Known, "kept is not believed")

	dropped := readAfter(w, time.Second, unanswered)
	assert.Equal(t, history.Never, dropped.Groups[0].ValidAt)
	assert.Len(t, dropped.Groups[0].Positions, 1, "what the group has done is not forgotten")
	assert.False(t, dropped.HasEnd(partition))
}

func TestAWithheldEndIsTheLastOne(t *testing.T) {
	w := oneGroup()
	consumption := readAfter(w, interval, func(o *cluster.Offsets) {
		o.Logs[cluster.TopicKey{Name: "t"}][0] = cluster.LogAnswer{Start: maybe.Known[int64](2)}
	})
	assert.Equal(t, maybe.Known(cluster.Log{Start: 2, End: 10}), consumption.Logs(w.Cluster.Topics["t"]).Of(0))
}

func TestOffsetsPartitionsStayUnlistedOnlyUntilTheirFirstListing(t *testing.T) {
	c := clustertest.New(2, 1, clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1), clustertest.InSync(2)))
	c.Kill(2)
	w := modeltest.Watching(c)
	w.Poll()
	assert.Equal(t, []int32{1}, w.Memory.Consumption.UnlistedPartitions)

	c.Revive(2)
	w.Poll()
	c.Kill(2)
	w.Poll()
	assert.Empty(t, w.Memory.Consumption.UnlistedPartitions)
}

func TestOnlyAChangeOfMembersIsARebalance(t *testing.T) {
	w := oneGroup()
	assert.Equal(t, history.Never, w.Memory.Consumption.Groups[0].RebalancedAt)

	w.Cluster.Join("g", "first", "t", 0)
	w.Poll()
	joinedAt := history.TimeOf(w.Now)
	readAfter(w, interval, func(o *cluster.Offsets) { o.Groups.Listed[0].Members.Known = false })
	w.Poll()
	assert.Equal(t, joinedAt, w.Memory.Consumption.Groups[0].RebalancedAt, "members that were not read have not left")

	w.Cluster.Groups["g"].Members[0].ID = "second"
	w.Poll()
	assert.Equal(t, history.TimeOf(w.Now), w.Memory.Consumption.Groups[0].RebalancedAt)

	fenced := readAfter(w, interval, func(o *cluster.Offsets) { o.Groups.Listed[0].Epoch++ })
	assert.Equal(t, history.TimeOf(w.Now), fenced.Groups[0].RebalancedAt)
}

// A saved memory must mean the same to the next process.
func TestTheMembershipChecksumIsFixed(t *testing.T) {
	w := oneGroup()
	w.Cluster.Join("g", "123456789", "t", 0)
	w.Poll()
	assert.EqualValues(t, 0xcbf43926, w.Memory.Consumption.Groups[0].Membership)
}
