package history

import (
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// A time is known well enough within this share of its age, or of what is left of it.
const relativeError = 0.04

// Each look-up goes this many times as far back as the last. On a tiered topic
// the steps are smaller, so as not to overshoot into remote storage.
const (
	searchGrowth       = 8
	tieredSearchGrowth = 2
)

// clock is the time of a reading, with the settings to judge it by.
type clock struct {
	now      Time
	settings Settings
}

// ageTolerance is the error allowed in the arrival of a record that was there by then.
func (c clock) ageTolerance(by Time) time.Duration {
	return max(c.settings.Precision, time.Duration(relativeError*float64(c.now.Sub(by))))
}

// allowance is how far before a time to ask, to rule out that another record is older.
// With days of retention left the tolerance is hours, which is further back than we need to look.
func (c clock) allowance(tolerance time.Duration, at Time) time.Duration {
	return min(tolerance, max(searchGrowth*c.settings.Precision, c.ageTolerance(at)))
}

// isPrecise allows bounds that are one and a half tolerances apart: their middle
// is within tolerance of both, and a poll that ran late needs no look-up.
func isPrecise(after, by Time, tolerance time.Duration) bool {
	return after != Never && by.Sub(after) <= tolerance*3/2
}

// bestGuess is within tolerance of the truth, wherever between precise bounds that lies.
func (b bounds) bestGuess(tolerance time.Duration) Time {
	return min(max(b.estimate, b.by.Add(-tolerance)), b.after.Add(tolerance))
}

// record is the first sure record of one backlog, with a time of it.
type record struct {
	bounds
	partition int32
	offset    int64
}

// oldestRecord bounds the earliest time among some records. It is now if there are none.
type oldestRecord struct {
	bounds
	partition maybe.Of[int32]
	resolved  bool
}

// sureRecords returns a slice that is valid until the next call.
func (g *gauge) sureRecords(timeOf func(partition int32, offset int64) bounds) []record {
	g.records = g.records[:0]
	for i := range g.backlogs {
		backlog := &g.backlogs[i]
		if backlog.Sure.Known {
			partition := backlog.commit.Partition
			offset := backlog.Sure.Value
			g.records = append(
				g.records,
				record{bounds: timeOf(partition, offset), partition: partition, offset: offset},
			)
		}
	}
	return g.records
}

// findOldest asks for what is missing. It narrows only the record that looks
// oldest, and then needs one look-up to rule out each of the others.
func (g *gauge) findOldest(records []record, toleranceAt func(Time) time.Duration) oldestRecord {
	oldest := oldestRecord{bounds: bounds{after: g.now, by: g.now, estimate: g.now}, resolved: true}
	if len(records) == 0 {
		return oldest
	}
	lead := records[0]
	for _, record := range records {
		if record.by < lead.by {
			lead = record
		}
		oldest.after = min(oldest.after, record.after)
		oldest.by = min(oldest.by, record.by)
		oldest.estimate = min(oldest.estimate, record.estimate)
	}
	oldest.partition = maybe.Known(lead.partition)

	tolerance := toleranceAt(lead.by)
	oldest.resolved = isPrecise(oldest.after, oldest.by, tolerance)
	if oldest.resolved {
		return oldest
	}
	if !isPrecise(lead.after, lead.by, tolerance) {
		g.askForTime(lead.partition, g.nextGuess(lead))
		return oldest
	}

	allowance := g.allowance(tolerance, lead.by)
	for _, record := range records {
		if !isPrecise(record.after, lead.by, tolerance) {
			g.askForTime(record.partition, lead.by.Add(-allowance))
		}
	}
	return oldest
}

// nextGuess goes back from when we first saw the record, in growing steps,
// until the record is found to be newer. From then on it halves the bounds.
func (g *gauge) nextGuess(r record) Time {
	growth := Time(searchGrowth)
	if log := g.topic.Logs[r.partition]; log.LocalStart > log.Range.Start {
		growth = tieredSearchGrowth
	}
	seenBy := g.topic.Timelines[r.partition].arrivalOf(r.offset).by
	guess := min(seenBy-growth*(seenBy-r.by), r.by.Add(-g.settings.Precision))
	if r.after == Never {
		return guess
	}
	return max(guess, r.after+(r.by-r.after)/2)
}
