package state

import (
	"time"

	"example.com/kafka-lookout/internal/history"
)

// news is what decides whether to save.
type news struct {
	at        time.Time
	clusterID string
	// readAt is when this process last read the offsets.
	readAt history.Time
	// pinsChangedAt is when commits were last lost, or put back.
	pinsChangedAt history.Time
	// firedAt is when an alert last began to fire, and pagedAt when a critical one did.
	firedAt time.Time
	pagedAt time.Time
}

// schedule saves as seldom as it can, because a save costs as much whether little or much has changed.
type schedule struct {
	maxAge       time.Duration
	pollInterval time.Duration
	startedAt    time.Time
	saved        news
}

func newSchedule(maxAge, pollInterval time.Duration, first news) *schedule {
	return &schedule{maxAge: maxAge, pollInterval: pollInterval, startedAt: first.at, saved: news{at: first.at}}
}

func (s *schedule) isDue(latest news) bool {
	age := latest.at.Sub(s.saved.at)
	// A process that keeps being killed young must still get on with its waits.
	longestPause := min(max(s.saved.at.Sub(s.startedAt), s.maxAge/5), s.maxAge)
	nextPollIsTooLate := latest.readAt.Sub(s.saved.readAt)+s.pollInterval > s.maxAge

	switch {
	case age >= longestPause, latest.clusterID != s.saved.clusterID:
		return true
	case latest.readAt != s.saved.readAt && nextPollIsTooLate:
		return true
	case latest.pagedAt.After(s.saved.pagedAt), latest.pinsChangedAt != s.saved.pinsChangedAt:
		return true
	default:
		// On a large cluster some warning is always beginning.
		return latest.firedAt.After(s.saved.firedAt) && age >= s.maxAge/2
	}
}

func (s *schedule) noteSave(saved news) { s.saved = saved }
