package history_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

func TestTimeLagIsWithinAnIntervalOrFivePercent(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStream()
		ages := rapid.SliceOfN(rapid.Int64Range(0, 7*86400), 0, 40).Draw(t, "ages of the backlog")
		slices.Sort(ages)
		for _, age := range slices.Backward(ages) {
			s.produce(rapid.IntRange(1, 100).Draw(t, "burst"), s.Now.Add(-time.Duration(age)*time.Second))
		}

		for range rapid.IntRange(1, 60).Draw(t, "steps") {
			s.commit = rapid.Int64Range(0, s.end()).Draw(t, "commit")
			timeLag := s.read().TimeLag
			truth := 0.0
			if s.commit < s.end() {
				truth = s.Now.Sub(time.UnixMilli(s.Cluster.Timestamps[onlyPartition][s.commit])).Seconds()
			}
			require.True(t, timeLag.Known)
			require.InDelta(t, truth, timeLag.Value.Seconds(), max(interval.Seconds(), 0.05*truth))

			writtenAt := s.Now.Add(time.Duration(rapid.IntRange(1, 15).Draw(t, "second")) * time.Second)
			s.produce(rapid.IntRange(0, 40).Draw(t, "records"), writtenAt)
			s.idle(rapid.SampledFrom([]int{1, 1, 1, 50}).Draw(t, "polls"))
		}
	})
}

func TestAnyTimestampsGiveAFiniteTimeLag(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStream()
		timestamp := rapid.OneOf(rapid.Just[int64](-1), rapid.Int64Range(0, 2*s.Now.UnixMilli()), rapid.Int64())
		for _, millis := range rapid.SliceOfN(timestamp, 2, 30).Draw(t, "timestamps") {
			s.produce(1, time.UnixMilli(millis))
		}
		s.commit = rapid.Int64Range(0, s.end()).Draw(t, "commit")

		timeLag := s.idle(3).TimeLag
		require.True(t, timeLag.Known)
		require.GreaterOrEqual(t, timeLag.Value, time.Duration(0))
	})
}

func TestTheExampleInSearchsComment(t *testing.T) {
	s := newStream()
	for minute := range 1000 {
		s.produce(1, s.Now.Add(time.Duration(minute-1000)*time.Minute))
	}
	s.commit = 600
	timeLag := s.read().TimeLag

	var rounds []string
	for _, answer := range s.asked {
		minutesAgo := s.Now.Sub(time.UnixMilli(answer.Query.From)).Minutes()
		rounds = append(rounds, fmt.Sprintf("%.0f min: offset %d", minutesAgo, answer.Offset))
	}
	assert.Equal(t, []string{
		"0 min: offset 0",
		"2 min: offset 998",
		"16 min: offset 984",
		"128 min: offset 872",
		"1024 min: offset 0",
		"564 min: offset 436",
		"346 min: offset 654",
		"455 min: offset 545",
		"400 min: offset 600",
	}, rounds)
	assert.InDelta(t, 400, timeLag.Value.Minutes(), 0.04*400)
}

func TestTheTimelineStaysSmallAndNeedsNoLookups(t *testing.T) {
	cases := []struct {
		name      string
		consume   func(*stream)
		mostMarks int
	}{
		{name: "abandoned", consume: func(*stream) {}, mostMarks: 4},
		{name: "keeping up", consume: func(s *stream) { s.commit = s.end() }, mostMarks: 4},
		{name: "at half speed", consume: func(s *stream) { s.commit += 5 }, mostMarks: 399},
	}
	for _, c := range cases {
		s := newStream()
		s.read()
		for range 5000 {
			c.consume(s)
			s.produce(10, s.Now)
			s.idle(1)
		}
		assert.Empty(t, s.asked, c.name)
		assert.LessOrEqual(t, s.marks(), c.mostMarks, c.name)
	}
}

func TestAnOldBacklogOnTheMoveNeedsFewLookups(t *testing.T) {
	s := newStream()
	for second := range 6 * 3600 {
		s.produce(1, s.Now.Add(time.Duration(second-6*3600)*time.Second))
	}
	for range 100 {
		s.commit += 30
		require.True(t, s.idle(1).TimeLag.Known)
	}
	assert.Less(t, len(s.asked), 40)
}

func TestABacklogThatWasNotSearchedIsUnresolvedRatherThanNew(t *testing.T) {
	s := newStream()
	s.Cluster.SetLog("t", 0, 0, 100)
	s.Cluster.Commit("g", "t", 0, 10)
	s.Poll()

	position := s.Memory.Consumption.Groups[0].Positions[0]
	assert.True(t, position.Unresolved)
	assert.False(t, position.TimeLag.Known)
}

func TestAGroupThatGainsIsMarked(t *testing.T) {
	s := newStream()
	for hour := range 100 {
		s.produce(10, s.Now.Add(time.Duration(hour-100)*time.Hour))
	}
	assert.Equal(t, history.Never, s.idle(2).Trend.GainedAt)

	s.commit = 500
	gainedAt := s.idle(1).Trend.GainedAt
	assert.Equal(t, history.TimeOf(s.Now), gainedAt)
	assert.Equal(t, gainedAt, s.idle(50).Trend.GainedAt)
}

func TestASlowConsumerThatCommitsRarelyIsNotGaining(t *testing.T) {
	s := newStream()
	s.read()
	settledAt := history.TimeOf(s.Now.Add(2 * s.Settings.CommitPeriod))
	for poll := range 400 {
		s.produce(10, s.Now)
		if poll%4 == 0 {
			s.commit = s.end() / 2
		}
		require.Less(t, s.idle(1).Trend.GainedAt, settledAt, poll)
	}
}

func TestNoLookupIsMadeForAnArrivalThatWasSeen(t *testing.T) {
	s := newStream()
	s.Cluster.UseTransactions()
	s.read()
	for range 60 {
		s.produce(60, s.Now)
		s.idle(1)
	}
	assert.Empty(t, s.asked)
}

func TestArrivalsAreKeptForAConsumerThatHangs(t *testing.T) {
	s := newStream()
	s.Cluster.Join("g", "member", "t", 0)
	s.read()
	for range 240 {
		s.produce(1, s.Now.Add(-24*time.Hour))
		s.idle(1)
	}

	s.commit = 120
	assert.InEpsilon(t, 30, s.read().TimeLag.Value.Minutes(), 0.05)
}

func TestTheRecordsOfAnAddedPartitionHaveJustArrived(t *testing.T) {
	s := newStream()
	s.read()

	s.Cluster.Topics["t"] = new(clustertest.Topic("t", clustertest.InSync(1), clustertest.InSync(1)))
	s.Cluster.Produce("t", 1, 10, s.Now.Add(-24*time.Hour))
	s.Cluster.Commit("g", "t", 1, 0)
	assert.Equal(t, maybe.Known(interval), s.idle(1).TimeLag)
}
