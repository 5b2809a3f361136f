package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

func TestAnOldMarkerDoesNotAgeTheRecordsAfterIt(t *testing.T) {
	s := newStream(interval)
	s.produce(2, s.Now)
	s.commit = 1
	position := s.idle(1000)
	assert.Equal(t, maybe.Known[time.Duration](0), position.TimeLag)
	assert.Equal(t, history.Never, position.Commits[0].BacklogSince)

	s.produce(2, s.Now)
	timeLag := s.idle(1).TimeLag
	assert.True(t, timeLag.Known)
	assert.LessOrEqual(t, timeLag.Value, interval)
}

func TestAMarkerIsRecognisedAfterItsLogCouldNotBeRead(t *testing.T) {
	s := newStream(interval)
	s.produce(2, s.Now)
	s.commit = 1
	s.unreadable = true
	s.idle(10)

	s.unreadable = false
	assert.Equal(t, history.Never, s.idle(10).Commits[0].BacklogSince)
}

func TestALoneOffsetIsARecordOnlyIfItArrivesAMinuteAfterTheCommit(t *testing.T) {
	for _, interval := range []time.Duration{time.Second, 15 * time.Second, 2 * time.Minute} {
		early := newStream(interval)
		early.read()
		early.idle(int(50 * time.Second / interval))
		early.produce(1, early.Now)
		assert.True(t, early.idle(5).Commits[0].OnMarker, interval)

		late := newStream(interval)
		late.read()
		late.idle(int(2 * time.Minute / interval))
		late.produce(1, late.Now)
		assert.False(t, late.idle(5).Commits[0].OnMarker, interval)
	}
}

func TestSkippedOffsetsAreCountedOnceAndRewindsNoted(t *testing.T) {
	s := newStream(interval)
	s.produce(100, s.Now)
	s.commit = 10
	s.start = 40
	assert.EqualValues(t, 30, s.idle(5).Skipped)

	s.commit = 100
	position := s.idle(2)
	assert.EqualValues(t, 30, position.Skipped)
	assert.Equal(t, history.Never, position.RewoundAt)

	s.commit = 50
	rewoundAt := history.TimeOf(s.Now.Add(interval))
	assert.Equal(t, rewoundAt, s.idle(3).RewoundAt)
}

func TestATopicOfTheSameNameInheritsNothing(t *testing.T) {
	s := newStream(interval)
	s.read()
	s.produce(100, s.Now)
	s.commit = 50
	s.idle(100)

	s.Cluster.Topics["t"].ID = [16]byte{1}
	s.timestamps = nil
	s.produce(200, s.Now)
	s.commit = 10
	position := s.idle(1)
	assert.Equal(t, history.Never, position.RewoundAt)
	assert.Equal(t, maybe.Known(interval), position.TimeLag)
}
