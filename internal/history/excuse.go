package history

import (
	"slices"
	"time"
)

// Excuse tells the lag that is a group's own from that which an outage has caused.
type Excuse struct {
	// At is when Kafka last kept the group from working, or we had not been watching.
	At Time
	// OwnLag is the part of the time lag that no outage explains, at least.
	OwnLag time.Duration
	// Ongoing is set while that lasts.
	Ongoing bool
	// WasUnread is set if the last poll missed the commits or a log. One such poll is no outage.
	WasUnread bool
}

// Holds reports whether the group has not yet had the time to recover.
func (e Excuse) Holds(now Time, settings Settings) bool {
	return e.Ongoing || now.Sub(e.At) < settings.Recovery
}

// followExcuse takes a position that has just been measured. A first look is
// an excuse too, as it has only the records' own timestamps to go by.
func (s *offsetsStep) followExcuse(position *Position, topic *topicDraft, facts groupFacts) Excuse {
	excuse := position.Excuse
	isOffline := func(commit Commit) bool { return topic.isOffline(commit.Partition) }
	lacksPartition := slices.ContainsFunc(position.Commits, topic.isUnreadable)
	isUnread := facts.heldUp || lacksPartition

	hasOutage := facts.halted || lacksPartition && slices.ContainsFunc(position.Commits, isOffline)
	excuse.Ongoing = hasOutage || isUnread && excuse.WasUnread
	excuse.WasUnread = isUnread
	if excuse.Ongoing || position.FirstSeenAt == s.now || s.followsGap() {
		excuse.At = s.now
	}

	lag := position.TimeLag.Or(position.MinTimeLag)
	switch {
	case facts.heldUp:
		return excuse
	case lacksPartition:
		excuse.OwnLag = max(excuse.OwnLag, s.readableLag(topic))
	case !excuse.Holds(s.now, s.settings):
		excuse.OwnLag = lag
	}
	if position.TimeLag.Known {
		excuse.OwnLag = min(excuse.OwnLag, lag)
	}
	return excuse
}

// readableLag is the least that the time lag can be on the partitions that the group has been free to read.
func (s *offsetsStep) readableLag(topic *topicDraft) time.Duration {
	var lag time.Duration
	for _, backlog := range s.gauge.backlogs {
		commit := backlog.commit
		wasHeldUp := s.now.Sub(commit.HeldUpAt) < s.settings.Recovery
		if !backlog.Sure.Known || wasHeldUp || topic.isUnreadable(*commit) {
			continue
		}
		seenAt := topic.Timelines[commit.Partition].arrivalOf(backlog.Sure.Value).by
		lag = max(lag, s.now.Sub(seenAt))
	}
	return lag
}

func (d *topicDraft) isUnreadable(commit Commit) bool {
	return d.isOffline(commit.Partition) || !logOf(d.Logs, commit.Partition).Current
}
