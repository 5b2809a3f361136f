package progress

import (
	"slices"
	"sort"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
)

const interval = 15 * time.Second

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}

// world is one partition and one group, polled by a tracker.
type world struct {
	tracker       Tracker
	now           time.Time
	timestamps    []int64
	start, commit int64
	membership    uint64
	last          cluster.State
	lookups       int
	blind         bool
}

func newWorld() *world {
	return &world{now: time.Unix(1_800_000_000, 0), last: cluster.State{Offsets: &cluster.Offsets{}}}
}

func (w *world) produce(records int, at time.Time) {
	w.timestamps = append(w.timestamps, slices.Repeat([]int64{at.UnixMilli()}, records)...)
}

func (w *world) poll() *cluster.TopicCommits {
	state := clustertest.State(1, 1, clustertest.Topic("t", clustertest.InSync(1)))
	state.Offsets.Logs["t"] = cluster.TopicLogs{Partitions: []cluster.Log{{Start: w.start, End: int64(len(w.timestamps)), Current: !w.blind}}}
	state.Offsets.Groups = []cluster.Group{clustertest.Group("g", "t", 0, w.commit)}
	state.Offsets.Groups[0].Membership = w.membership
	w.tracker.Advance(state, w.last.Offsets, w.now, interval).Narrow(func(lookups []Lookup) bool {
		for i := range lookups {
			w.lookups++
			lookup := &lookups[i]
			lookup.Answered, lookup.Offset = true, cluster.Unknown
			if at := slices.IndexFunc(w.timestamps[w.start:], func(t int64) bool { return t >= lookup.At }); at >= 0 {
				lookup.Offset, lookup.Timestamp = w.start+int64(at), w.timestamps[w.start+int64(at)]
			}
		}
		return true
	})
	w.last = state
	return &state.Offsets.Groups[0].Topics[0]
}

func (w *world) idle(polls int) (position *cluster.TopicCommits) {
	for range polls {
		w.now = w.now.Add(interval)
		position = w.poll()
	}
	return position
}

func (w *world) stalled() int {
	stalled, _ := w.last.Standstill(w.last.Logs(w.last.Topology.Topic("t")), &w.last.Offsets.Groups[0].Topics[0])
	return stalled
}

// Records come in twos or more, as a lone one may be taken for a marker.
func TestWaitIsWithinAnIntervalOrFivePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		ages := rapid.SliceOfN(rapid.Int64Range(0, 7*86400), 0, 40).Draw(t, "ages of the backlog")
		sort.Slice(ages, func(i, j int) bool { return ages[i] > ages[j] })
		for _, age := range ages {
			w.produce(2*rapid.IntRange(1, 50).Draw(t, "burst"), w.now.Add(-time.Duration(age)*time.Second))
		}
		for range rapid.IntRange(1, 60).Draw(t, "steps") {
			w.commit = 2 * rapid.Int64Range(0, int64(len(w.timestamps))/2).Draw(t, "commit")
			position := w.poll()
			truth := 0.0
			if w.commit < int64(len(w.timestamps)) {
				truth = w.now.Sub(time.UnixMilli(w.timestamps[w.commit])).Seconds()
			}
			require.True(t, position.WaitKnown)
			require.InDelta(t, truth, position.Waited.Seconds(), max(interval.Seconds(), 0.05*truth))

			w.produce(2*rapid.IntRange(0, 20).Draw(t, "records"), w.now.Add(time.Duration(rapid.IntRange(1, 15).Draw(t, "second"))*time.Second))
			w.idle(rapid.SampledFrom([]int{1, 1, 1, 50}).Draw(t, "polls"))
		}
	})
}

func TestAnyTimestampsGiveAFiniteWait(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		w.timestamps = rapid.SliceOfN(rapid.OneOf(rapid.Just[int64](-1), rapid.Int64Range(0, 2*w.now.UnixMilli()), rapid.Int64()), 2, 30).Draw(t, "timestamps")
		w.commit = rapid.Int64Range(0, int64(len(w.timestamps))).Draw(t, "commit")
		position := w.idle(3)
		require.True(t, position.WaitKnown)
		require.GreaterOrEqual(t, position.Waited, time.Duration(0))
	})
}

func TestHistoryStaysSmallAndNeedsNoLookups(t *testing.T) {
	for name, consume := range map[string]func(*world){
		"abandoned": func(*world) {}, "keeping up": func(w *world) { w.commit = int64(len(w.timestamps)) }, "at half speed": func(w *world) { w.commit += 5 },
	} {
		w := newWorld()
		w.poll()
		for range 5000 {
			consume(w)
			w.produce(10, w.now)
			w.idle(1)
		}
		assert.Zero(t, w.lookups, name)
		assert.Less(t, len(w.tracker.topics["t"].timelines[0].marks), map[bool]int{true: 400, false: 5}[name == "at half speed"], name)
	}
}

func TestAnOldMarkerDoesNotAgeTheRecordsAfterIt(t *testing.T) {
	w := newWorld()
	w.produce(2, w.now)
	w.commit = 1
	assert.Zero(t, w.idle(1000).Waited)
	assert.Zero(t, w.stalled())
	w.produce(2, w.now)
	assert.LessOrEqual(t, w.idle(1).Waited, interval)
}

func TestSkippedOffsetsAreCountedOnceAndRewindsNoted(t *testing.T) {
	w := newWorld()
	w.produce(100, w.now)
	w.commit, w.start = 10, 40
	assert.EqualValues(t, 30, w.idle(5).Skipped)
	w.commit = 100
	position := w.idle(2)
	assert.EqualValues(t, 30, position.Skipped)
	assert.Zero(t, position.RewoundAt)
	w.commit = 50
	assert.Equal(t, w.now.Add(interval).Unix(), w.idle(3).RewoundAt)
}

func TestAGroupThatGainsIsMarked(t *testing.T) {
	w := newWorld()
	for hour := range 100 {
		w.produce(10, w.now.Add(time.Duration(hour-100)*time.Hour))
	}
	assert.Zero(t, w.idle(2).Gaining)
	w.commit = 500
	assert.NotZero(t, w.idle(1).Gaining)
	assert.Zero(t, w.idle(gainingPolls).Gaining)
}

func TestOneChangeOfMembersIsForgotten(t *testing.T) {
	w := newWorld()
	w.idle(1)
	w.membership++
	w.idle(unsettledPolls)
	assert.NotZero(t, w.last.Offsets.Groups[0].Unsettled)
	w.idle(1)
	assert.Zero(t, w.last.Offsets.Groups[0].Unsettled)
}

func TestASlowConsumerThatCommitsRarelyIsNotGaining(t *testing.T) {
	w := newWorld()
	w.poll()
	for poll := range 400 {
		if w.produce(10, w.now); poll%4 == 0 {
			w.commit = int64(len(w.timestamps)) / 2
		}
		if position := w.idle(1); poll > 2*lowPolls {
			require.Zero(t, position.Gaining, poll)
		}
	}
}

func TestAMarkerIsRecognisedAfterItsLogWasOutOfSight(t *testing.T) {
	w := newWorld()
	w.produce(2, w.now)
	w.commit, w.blind = 1, true
	w.idle(10)
	w.blind = false
	w.idle(10)
	assert.Zero(t, w.stalled())
}

func TestAnOldBacklogOnTheMoveNeedsFewLookups(t *testing.T) {
	w := newWorld()
	for second := range 6 * 3600 {
		w.produce(1, w.now.Add(time.Duration(second-6*3600)*time.Second))
	}
	for range 100 {
		w.commit += 30
		require.True(t, w.idle(1).WaitKnown)
	}
	assert.Less(t, w.lookups, 40)
}
