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
	"example.com/kafka-lookout/internal/modeltest"
)

var offsetsLog = cluster.TopicPartition{Topic: cluster.OffsetsTopic}

// coordinated is a cluster whose offsets topic, on broker 1, has a record for every commit.
// The group g runs at offset 40 of the 100 in t, and the group idle stands at 10.
type coordinated struct{ *modeltest.Watch }

func newCoordinated() coordinated {
	c := clustertest.New(2, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(2)),
	)
	c.Topics[cluster.OffsetsTopic].ID[0] = 1
	c.SetLog("t", 0, 0, 100)
	w := coordinated{modeltest.NewWatch(c, interval)}
	w.write(50)
	w.commit("idle", 10)
	w.rejoin(40)
	w.Poll()
	return w
}

func (w coordinated) write(records int) {
	w.Cluster.Produce(cluster.OffsetsTopic, 0, records, w.Now.Add(time.Second))
}

func (w coordinated) commit(group string, offset int64) {
	w.Cluster.Commit(group, "t", 0, offset)
	w.write(1)
}

func (w coordinated) rejoin(offset int64) {
	w.Cluster.Join("g", w.Now.String(), "t", 0)
	w.commit("g", offset)
}

// drop leaves an empty group, as a cluster on paper answers only for those that it lists.
func (w coordinated) drop(group string) {
	w.Cluster.Groups[group] = &clustertest.Group{Commits: map[cluster.TopicPartition]int64{}}
}

func (w coordinated) wipe() {
	for group := range w.Cluster.Groups {
		w.drop(group)
	}
	w.Cluster.Timestamps[offsetsLog] = []int64{}
	w.Cluster.SetLog(cluster.OffsetsTopic, 0, 0, 0)
}

func (w coordinated) recreate() {
	w.wipe()
	w.Cluster.Topics[cluster.OffsetsTopic].ID[0]++
}

// restartAfter lets time pass, and the change happen, with the memory on disk.
func (w coordinated) restartAfter(t require.TestingT, away time.Duration, change func()) {
	savedAt := w.Now
	w.Memory = saveAndLoad(t, w.Memory)
	w.Now = w.Now.Add(away)
	change()
	history.Resume(&w.Memory, savedAt, w.Now, w.Settings)
}

func (w coordinated) lost() []string {
	var groups []string
	for _, lost := range w.Model().LostOffsets {
		groups = append(groups, lost.Group)
	}
	return groups
}

func (w coordinated) pinned() map[string]int64 {
	offsets := map[string]int64{}
	for _, pin := range w.Memory.Consumption.Pins {
		offsets[pin.Group] = pin.Commits[0].Offset
	}
	return offsets
}

func TestALossPinsTheCommitsFromBefore(t *testing.T) {
	cases := map[string]struct {
		cause history.LossCause
		lose  func(coordinated)
	}{
		"a wiped disk": {history.PartitionEmptied, coordinated.wipe},
		"a wiped disk after an outage": {history.PartitionEmptied, func(w coordinated) {
			w.Cluster.Kill(1)
			w.Pass(10 * time.Minute)
			w.wipe()
			w.Cluster.Revive(1)
		}},
		"a new topic": {history.TopicRecreated, coordinated.recreate},
		"a new topic that has outgrown the old": {history.TopicRecreated, func(w coordinated) {
			w.recreate()
			w.write(1000)
			w.rejoin(100)
		}},
		"a wiped log that has outgrown the old while we were away": {history.PartitionEmptied, func(w coordinated) {
			w.restartAfter(t, 5*time.Hour, func() {
				w.wipe()
				w.write(1000)
				w.rejoin(100)
			})
		}},
		"a wiped log that is almost as long as the old": {history.PartitionEmptied, func(w coordinated) {
			w.wipe()
			w.write(50)
			w.rejoin(100)
		}},
		"a topic that is absent, and returns with more partitions and no ID": {
			history.PartitionEmptied, func(w coordinated) {
				w.wipe()
				delete(w.Cluster.Topics, cluster.OffsetsTopic)
				w.Pass(time.Minute)
				topic := clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1), clustertest.InSync(2))
				w.Cluster.Topics[cluster.OffsetsTopic] = &topic
				w.rejoin(100)
			},
		},
		"a topic that stays deleted": {history.TopicDeleted, func(w coordinated) {
			clear(w.Cluster.Groups)
			delete(w.Cluster.Topics, cluster.OffsetsTopic)
			w.Pass(10 * time.Minute)
			assert.Empty(t, w.lost(), "an ACL may hide it")
			w.Read(cluster.ACLs{})
		}},
		"a wiped disk after an outage in which the metadata once lacked the groups' topic": {
			history.PartitionEmptied, func(w coordinated) {
				w.Cluster.Kill(1)
				topic := w.Cluster.Topics["t"]
				delete(w.Cluster.Topics, "t")
				w.Pass(time.Minute)
				w.Cluster.Topics["t"] = topic
				w.Poll()
				w.wipe()
				w.Cluster.Revive(1)
			},
		},
		"a skip while only the groups' logs can be read": {history.PartitionEmptied, func(w coordinated) {
			w.wipe()
			w.rejoin(150)
			w.Cluster.SetLog("t", 0, 0, 200)
			readAfter(w.Watch, interval, func(o *cluster.Offsets) {
				clear(o.Commits)
				delete(o.Logs, w.Cluster.Topics[cluster.OffsetsTopic].Key())
			})
		}},
		"a skip to an open transaction": {history.PartitionEmptied, func(w coordinated) {
			w.Cluster.UseTransactions()
			w.Poll()
			w.wipe()
			w.rejoin(90)
		}},
		"new commits that are read before the log can be": {history.PartitionEmptied, func(w coordinated) {
			w.wipe()
			w.rejoin(100)
			readAfter(w.Watch, interval, func(o *cluster.Offsets) { clear(o.Logs) })
		}},
		"old commits that are read just before the log is wiped": {history.PartitionEmptied, func(w coordinated) {
			old := w.Cluster.Offsets()
			w.wipe()
			readAfter(w.Watch, interval, func(o *cluster.Offsets) { o.Commits = old.Commits })
		}},
		"offsets that are read before the metadata shows the new topic": {history.TopicRecreated, func(w coordinated) {
			w.wipe()
			w.rejoin(100)
			readAfter(w.Watch, interval, func(*cluster.Offsets) {})
			w.Cluster.Topics[cluster.OffsetsTopic].ID[0]++
		}},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := newCoordinated()
			c.lose(w)
			w.Pass(2 * interval)

			require.Equal(t, []string{"g", "idle"}, w.lost())
			assert.Equal(t, map[string]int64{"g": 40, "idle": 10}, w.pinned())
			assert.Equal(t, c.cause, w.Memory.Consumption.Pins[0].Cause)
		})
	}
}

func TestAnACLThatHidesTheOffsetsTopicIsNoLoss(t *testing.T) {
	for _, hidesGroups := range []bool{false, true} {
		w := newCoordinated()
		topic := w.Cluster.Topics[cluster.OffsetsTopic]
		groups := w.Cluster.Groups
		delete(w.Cluster.Topics, cluster.OffsetsTopic)
		if hidesGroups {
			w.Cluster.Groups = nil
		}
		w.Pass(time.Minute)
		w.Read(cluster.ACLs{HideTopics: true, HideGroups: hidesGroups})
		w.Pass(10 * time.Minute)
		assert.Empty(t, w.pinned())

		w.Cluster.Topics[cluster.OffsetsTopic] = topic
		w.Cluster.Groups = groups
		w.rejoin(100)
		w.Pass(2 * time.Minute)
		assert.Empty(t, w.pinned())
	}
}

func TestTheTopicsFirstIDIsNoLoss(t *testing.T) {
	w := newCoordinated()
	w.Memory.Consumption.OffsetsTopic.ID = [16]byte{}
	w.rejoin(100)
	w.Pass(time.Minute)
	assert.Empty(t, w.pinned())
}

// Before Kafka 2.2, a new leader's high watermark may be a little behind.
func TestADipOfTheLogLosesOnlyCommitsThatWentBack(t *testing.T) {
	for offset, lost := range map[int64][]string{100: nil, 39: {"g"}} {
		w := newCoordinated()
		w.Cluster.Commit("g", "t", 0, offset)
		w.Cluster.SetLog(cluster.OffsetsTopic, 0, 0, w.Cluster.Logs[offsetsLog].End-1)
		w.Pass(3 * interval)
		assert.Equal(t, history.PartitionTruncated, w.Memory.Consumption.Pins[0].Cause)
		assert.Equal(t, lost, w.lost())
	}
}

func TestOrdinaryLifePinsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newCoordinated()
		group := rapid.SampledFrom([]string{"g", "idle", "new"})
		change := func() {
			switch rapid.IntRange(0, 5).Draw(t, "change") {
			case 0:
				w.drop(group.Draw(t, "deleted or expired"))
				w.write(1)
			case 1:
				w.Cluster.Kill(1)
			case 2:
				w.Cluster.Revive(1)
			case 3:
				w.Cluster.Topics["t"].ID[0]++
			default:
				w.commit(group.Draw(t, "committer"), rapid.Int64Range(0, 100).Draw(t, "offset"))
			}
		}

		for range rapid.IntRange(1, 20).Draw(t, "polls") {
			away := rapid.SampledFrom([]time.Duration{0, 0, 0, 30 * time.Second, 3 * time.Hour}).Draw(t, "away")
			if away > 0 {
				w.restartAfter(t, away, change)
			} else {
				change()
			}
			w.Poll()
			require.Empty(t, w.pinned())
		}
	})
}

func TestWhatTheGroupCommitsNextDecidesWhetherItIsLost(t *testing.T) {
	cases := map[string]struct {
		commits []int64
		isLost  bool
	}{
		"the same offset":                      {commits: []int64{40}},
		"a later one, short of the end":        {commits: []int64{70}},
		"the end":                              {commits: []int64{100}, isLost: true},
		"the end, and on from there":           {commits: []int64{100, 150}, isLost: true},
		"the start":                            {commits: []int64{0, 20}, isLost: true},
		"the start, and up to where it was":    {commits: []int64{0, 60, 120}},
		"the start, and then the end":          {commits: []int64{0, 200}, isLost: true},
		"the end, and is put back":             {commits: []int64{100, 40}},
		"the end, is put back, and catches up": {commits: []int64{150, 60, 200}},
		"the end, and goes back a little":      {commits: []int64{150, 200, 199}, isLost: true},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := newCoordinated()
			w.wipe()
			w.commit("idle", 10)
			w.Poll()
			w.Cluster.SetLog("t", 0, 0, 200)
			for _, offset := range c.commits {
				w.rejoin(offset)
				w.Poll()
			}

			assert.Equal(t, c.isLost, len(w.lost()) > 0)
			assert.EqualValues(t, 40, w.pinned()["g"])
			assert.Equal(t, history.Never, w.Memory.Consumption.Groups[0].Positions[0].RewoundAt)
		})
	}
}

func TestARewindCountsAgainOnceTheGroupIsBack(t *testing.T) {
	w := newCoordinated()
	w.wipe()
	w.rejoin(40)
	w.Pass(2 * interval)
	w.commit("g", 5)
	w.Poll()
	assert.Equal(t, history.TimeOf(w.Now), w.Memory.Consumption.Groups[0].Positions[0].RewoundAt)
}

func TestAConsumerWithoutMembershipThatKeepsItsPaceLosesNothing(t *testing.T) {
	w := newCoordinated()
	end := int64(100)
	keepUp := func() {
		end += 10
		w.Cluster.SetLog("t", 0, 0, end)
		w.commit("flink", end)
		w.Poll()
	}
	for range 5 {
		keepUp()
	}
	w.wipe()
	keepUp()
	keepUp()
	assert.Equal(t, []string{"g", "idle"}, w.lost())
}

func TestALossCountsForAStatedTimeAndStaysPinned(t *testing.T) {
	w := newCoordinated()
	w.Interval = time.Minute
	w.wipe()
	w.Poll()
	w.restartAfter(t, 48*time.Hour, func() {})
	w.Pass(59 * time.Minute)
	assert.Equal(t, []string{"g", "idle"}, w.lost(), "time away does not count")
	w.Pass(22 * time.Hour)
	assert.Equal(t, []string{"g"}, w.lost())
	w.Pass(2 * time.Hour)
	assert.Empty(t, w.lost())

	w.rejoin(100)
	w.Pass(59 * time.Minute)
	assert.Equal(t, []string{"g"}, w.lost(), "it has only now skipped")
	w.Pass(5 * time.Minute)
	assert.Empty(t, w.lost())
	assert.Len(t, w.pinned(), 2)

	w.Now = w.Now.Add(history.PinsKept)
	w.Poll()
	assert.Empty(t, w.pinned())
}

func TestASecondLossKeepsWhatTheFirstLeftToRepair(t *testing.T) {
	w := newCoordinated()
	w.wipe()
	w.rejoin(100)
	w.commit("idle", 10)
	w.Pass(2 * interval)
	w.commit("idle", 20)
	w.commit("new", 30)
	w.write(100)
	w.Pass(2 * time.Hour)

	w.Cluster.SetLog(cluster.OffsetsTopic, 0, 0, w.Cluster.Logs[offsetsLog].End-1)
	w.Pass(time.Minute)
	require.Empty(t, w.lost(), "a dip is no news")
	w.recreate()
	w.Poll()
	assert.Equal(t, map[string]int64{"g": 40, "idle": 20, "new": 30}, w.pinned())
	assert.Equal(t, []string{"g", "idle", "new"}, w.lost())
}

func TestOnlyTheWipedPartitionsGroupsAreLost(t *testing.T) {
	w := newCoordinated()
	topic := w.Cluster.Topics[cluster.OffsetsTopic]
	topic.Partitions = append(topic.Partitions, clustertest.InSync(2))
	w.Cluster.SetLog(cluster.OffsetsTopic, 1, 0, 50)
	w.commit("console-consumer-11", 1)
	w.Poll()
	require.EqualValues(t, 1, cluster.CoordinatorPartition("g", 2))

	w.wipe() // The group g is deleted at the same moment.
	w.Poll()
	assert.Equal(t, []string{"idle"}, w.lost())
}

func TestPartitionsThatTheMetadataLacksAreALossOnlyWithoutAnIDAndIfThatLasts(t *testing.T) {
	for _, id := range []byte{0, 1} {
		w := newCoordinated()
		w.Memory.Consumption.OffsetsTopic = history.OffsetsTopic{}
		topic := w.Cluster.Topics[cluster.OffsetsTopic]
		topic.ID[0] = id
		topic.Partitions = append(topic.Partitions, clustertest.InSync(2))
		w.Cluster.SetLog(cluster.OffsetsTopic, 1, 0, 50)
		w.Poll()

		topic.Partitions = topic.Partitions[:1]
		w.rejoin(100)
		w.Pass(2 * interval)
		assert.Empty(t, w.pinned())
		w.Pass(time.Minute)
		assert.Equal(t, id == 0, w.pinned()["g"] == 40)
	}
}
