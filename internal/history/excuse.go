package history

import (
	"slices"
	"time"
)

// Excuse tells the lag that is a group's own from that which an outage has caused.
type Excuse struct {
	// At is when Kafka last kept the group from working, or we had not been watching.
	At Time
	// OwnLag is the time lag when there last was no excuse, or the least since.
	OwnLag time.Duration
}

// Holds reports whether the group has not yet had the time to recover.
func (e Excuse) Holds(now Time, settings Settings) bool { return now.Sub(e.At) < settings.Recovery }

// followExcuse takes a position that has just been measured. A first look is
// an excuse too, as it has only the records' own timestamps to go by.
func (s *offsetsStep) followExcuse(position *Position, topic *topicDraft, facts groupFacts) Excuse {
	excuse := position.Excuse
	isOffline := func(commit Commit) bool { return topic.isOffline(commit.Partition) }
	isUnwatched := position.FirstSeenAt == s.now || s.followsGap()
	if isUnwatched || facts.halted || slices.ContainsFunc(position.Commits, isOffline) {
		excuse.At = s.now
	}

	lag := position.TimeLag.Or(position.MinTimeLag)
	switch {
	case facts.heldUp:
	case !excuse.Holds(s.now, s.settings):
		excuse.OwnLag = lag
	case position.TimeLag.Known:
		excuse.OwnLag = min(excuse.OwnLag, lag)
	}
	return excuse
}
