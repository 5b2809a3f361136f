package history

import "time"

// Trend follows a position's time lag. Between commits that grows, and at each
// commit it drops, so only a new low shows that the group is catching up.
type Trend struct {
	// Low is the least time lag since PeriodStart, and EarlierLow the least in the period before.
	Low         time.Duration
	EarlierLow  time.Duration
	PeriodStart Time
	// GainedAt is when a commit last took the time lag below both.
	GainedAt Time
}

func (c clock) followTrend(position *Position, timeLag time.Duration) Trend {
	trend := position.Trend
	if trend.PeriodStart == Never {
		return Trend{Low: timeLag, EarlierLow: timeLag, PeriodStart: c.now}
	}
	// The time lag also drops when retention deletes the oldest records, which is no gain.
	if position.MovedAt == c.now && timeLag < min(trend.Low, trend.EarlierLow) {
		trend.GainedAt = c.now
	}
	trend.Low = min(trend.Low, timeLag)

	if c.now.Sub(trend.PeriodStart) >= c.settings.CommitPeriod {
		trend.EarlierLow = trend.Low
		trend.Low = timeLag
		trend.PeriodStart = c.now
	}
	return trend
}
