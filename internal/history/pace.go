package history

import "time"

// Pause is the longest that a record has lately waited at a commit that then moved.
type Pause struct {
	Length time.Duration
	SeenAt Time
}

// followPause takes a commit as it was before it moved.
func (s *offsetsStep) followPause(pause Pause, earlier Commit) Pause {
	var length time.Duration
	if earlier.BacklogSince != Never {
		length = max(0, s.before.ReadAt.Sub(earlier.BacklogSince))
	}

	wasStall := length >= s.settings.CommitPeriod
	isOutdated := s.now.Sub(pause.SeenAt) >= s.settings.Moving
	if wasStall || length < pause.Length && !isOutdated {
		return pause
	}
	return Pause{Length: length, SeenAt: s.now}
}

// StallLimit is how long a record must wait at a commit to count as a stall. It allows for the group's own pace:
// among many members that each commit once a minute, there is always one that has not for 45 seconds.
func (p *Position) StallLimit(settings Settings) time.Duration {
	return max(settings.Stall, min(2*p.Pause.Length, settings.CommitPeriod))
}
