package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

var noLag = maybe.Known[time.Duration](0)

func TestWithReadMarkersAndAbortedRecordsAreNoLag(t *testing.T) {
	for _, run := range []int{1, 2, 50, 5000} {
		s := newStream()
		s.mayRead = true
		s.Cluster.Join("g", "member", "t", 0)
		s.produce(1, s.Now.Add(-time.Hour))
		s.mark(run, s.Now.Add(-time.Hour))
		s.commit = 1

		position := s.read()
		assert.Equal(t, noLag, position.TimeLag, run)
		assert.Equal(t, history.Never, position.Commits[0].BacklogSince, run)

		fetches := s.fetches
		s.idle(100)
		assert.Equal(t, fetches, s.fetches, "what was seen is not fetched again")

		s.produce(1, s.Now)
		timeLag := s.idle(5).TimeLag
		assert.InDelta(t, 75, timeLag.Value.Seconds(), 15, "an old marker does not age the record after it")
	}
}

func TestWithoutReadAShortBacklogIsUnknownOnceItIsOld(t *testing.T) {
	s := newStream()
	s.read()
	s.mark(2, s.Now)
	assert.True(t, s.idle(1).TimeLag.Known, "whatever it holds has just arrived")

	position := s.idle(100)
	assert.False(t, position.TimeLag.Known)
	assert.Zero(t, position.MinTimeLag)
	assert.Equal(t, history.Never, position.Commits[0].BacklogSince)
	assert.Zero(t, position.Suspect)

	s.produce(1, s.Now)
	assert.EqualValues(t, 1, s.idle(1).Suspect, "that came too late to be a marker")
}

func TestWithoutReadALongBacklogHoldsARecord(t *testing.T) {
	s := newStream()
	s.mark(1, s.Now)
	s.idle(100)
	s.produce(200, s.Now)

	position := s.idle(41)
	assert.False(t, position.TimeLag.Known, "the first offset may be a record too")
	assert.Equal(t, 10*time.Minute, position.MinTimeLag)
	assert.True(t, position.Commits[0].StandsStill(history.TimeOf(s.Now), s.Settings.Stall))

	s.commit = 1
	assert.InDelta(t, 630, s.idle(1).TimeLag.Value.Seconds(), 15)
}

func TestOnePlainRecordIsAsOldAsItIs(t *testing.T) {
	s := newStream()
	s.produce(1, s.Now.Add(-2*time.Hour))
	assert.Equal(t, maybe.Known(2*time.Hour), s.read().TimeLag)
	assert.Zero(t, s.fetches, "a cluster without transactions has no markers")
}

func TestLostRecordsAreCountedOnce(t *testing.T) {
	s := newStream()
	s.Cluster.Join("g", "member", "t", 0)
	s.produce(100, s.Now)
	s.commit = 10
	s.start = 20
	position := s.idle(5)
	assert.Zero(t, position.Skipped, "that happened before we looked")
	assert.Equal(t, history.Never, position.LostAt)

	s.start = 50
	lostAt := history.TimeOf(s.Now.Add(interval))
	position = s.idle(5)
	assert.EqualValues(t, 30, position.Skipped)
	assert.Equal(t, lostAt, position.LostAt)

	s.commit = 100
	assert.EqualValues(t, 30, s.idle(2).Skipped)
}

// Kafka Streams deletes what it has committed, and may do both between our two requests.
func TestRecordsThatWereReadJustBeforeTheirDeletionAreNotLost(t *testing.T) {
	s := newStream()
	s.read()
	s.produce(100, s.Now)
	s.idle(1)
	s.start = 100
	s.idle(1)
	s.commit = 100
	assert.Zero(t, s.idle(2).Skipped)
}

func TestADeletedMarkerIsNoLoss(t *testing.T) {
	for _, mayRead := range []bool{true, false} {
		s := newStream()
		s.mayRead = mayRead
		s.mark(2, s.Now)
		s.idle(10)
		s.start = 2
		assert.Zero(t, s.idle(10).Skipped)
	}
}

func TestRewindsAreNoted(t *testing.T) {
	s := newStream()
	s.produce(100, s.Now)
	s.commit = 100
	assert.Equal(t, history.Never, s.idle(2).RewoundAt)

	s.commit = 50
	rewoundAt := history.TimeOf(s.Now.Add(interval))
	assert.Equal(t, rewoundAt, s.idle(3).RewoundAt)
}

func TestATopicOfTheSameNameInheritsNothing(t *testing.T) {
	s := newStream()
	s.read()
	s.produce(100, s.Now)
	s.commit = 50
	s.idle(100)

	s.Cluster.Topics["t"].ID = [16]byte{1}
	clear(s.Cluster.Timestamps)
	clear(s.Cluster.Logs)
	s.produce(200, s.Now)
	s.commit = 10
	position := s.idle(1)
	assert.Equal(t, history.Never, position.RewoundAt)
	assert.InDelta(t, 15, position.TimeLag.Value.Seconds(), 15)
}

func TestAStallOutlastsTheDeletionOfItsFirstRecords(t *testing.T) {
	s := newStream()
	s.mayRead = true
	s.Cluster.UseTransactions()
	s.Cluster.Join("g", "member", "t", 0)
	s.produce(10, s.Now)
	s.idle(40)

	s.start = 5
	s.produce(200, s.Now)
	position := s.idle(1)
	assert.True(t, position.Commits[0].StandsStill(history.TimeOf(s.Now), s.Settings.Stall))
}

func TestAGroupBeyondAnOpenTransactionKeepsNoOtherFromALook(t *testing.T) {
	s := newStream()
	s.mayRead = true
	s.Cluster.UseTransactions()
	s.produce(10, s.Now.Add(-time.Hour))
	s.stableOffset = maybe.Known[int64](5)
	s.Cluster.Commit("running", "t", 0, 8)
	s.Cluster.Join("running", "member", "t", 0)

	assert.Equal(t, maybe.Known(time.Hour), s.read().TimeLag)
}
