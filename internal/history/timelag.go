package history

import (
	"iter"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// A record's arrival is known well enough within this share of its age.
const relativeError = 0.04

// Trend follows a position's time lag. Between commits that grows, and at each
// commit it drops, so only a new low shows that the group is catching up.
type Trend struct {
	// Low is the least time lag since PeriodStart, and EarlierLow the least in the period before.
	Low         time.Duration
	EarlierLow  time.Duration
	PeriodStart Time
	// GainedAt is when the time lag last fell below both.
	GainedAt Time
}

// clock is the time of a reading of the offsets, with the settings to judge it by.
type clock struct {
	now      Time
	settings Settings
}

// backlogs yields each partition in which a record waits, with the offset of the oldest.
func (p *Position) backlogs(logs []Log, now Time) iter.Seq2[int32, int64] {
	return func(yield func(partition int32, oldest int64) bool) {
		for i, commit := range p.Commits {
			if commit.BacklogSince == Never {
				continue
			}
			log := logOf(logs, commit.Partition).asOf(now)
			lag := p.Lag(i, log)
			if !lag.Known {
				continue
			}
			// A share group's start offset is stored late, so there its lag says more.
			oldest := max(commit.Next(log.Value), log.Value.End-lag.Value)
			if oldest < log.Value.End && !yield(commit.Partition, oldest) {
				return
			}
		}
	}
}

// measure fills in a position's time lag, if the timelines give it precisely enough.
func (c clock) measure(position *Position, logs []Log, timelines []Timeline) {
	position.TimeLag = maybe.Of[time.Duration]{}
	position.Unresolved = false
	for i, commit := range position.Commits {
		if !position.Lag(i, logOf(logs, commit.Partition).asOf(c.now)).Known {
			return
		}
	}

	oldest := c.oldestArrival(position, logs, timelines)
	if !c.isPrecise(oldest.after, oldest.by) {
		position.Unresolved = true
		return
	}

	// The estimate must be within tolerance of the truth, wherever between the bounds that lies.
	tolerance := c.tolerance(oldest.by)
	arrivedAt := max(oldest.estimate, oldest.by.Add(-tolerance))
	arrivedAt = min(arrivedAt, oldest.after.Add(tolerance))

	timeLag := max(0, c.now.Sub(arrivedAt))
	position.TimeLag = maybe.Known(timeLag)
	position.Trend = c.followTrend(position.Trend, timeLag)
}

// oldestArrival bounds the arrival of the oldest unread record in any partition. It is now if there is none.
func (c clock) oldestArrival(position *Position, logs []Log, timelines []Timeline) arrival {
	oldest := arrival{after: c.now, by: c.now, estimate: c.now}
	for partition, offset := range position.backlogs(logs, c.now) {
		record := timelines[partition].arrivalOf(offset)
		oldest.after = min(oldest.after, record.after)
		oldest.by = min(oldest.by, record.by)
		oldest.estimate = min(oldest.estimate, record.estimate)
	}
	return oldest
}

// tolerance is the error allowed in the arrival of a record that was there by then.
func (c clock) tolerance(by Time) time.Duration {
	return max(c.settings.Precision, time.Duration(relativeError*float64(c.now.Sub(by))))
}

// isPrecise allows bounds that are one and a half tolerances apart: their middle
// is within tolerance of both, and a poll that ran late needs no look-up.
func (c clock) isPrecise(after, by Time) bool {
	return by.Sub(after) <= c.tolerance(by)*3/2
}

func (c clock) followTrend(trend Trend, timeLag time.Duration) Trend {
	if trend.PeriodStart == Never {
		return Trend{Low: timeLag, EarlierLow: timeLag, PeriodStart: c.now}
	}
	if timeLag < min(trend.Low, trend.EarlierLow) {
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
