package history

import (
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// measureRetentionMargin skips a group that keeps up, which would cost a look-up in every partition.
func (g *gauge) measureRetentionMargin() {
	position := g.position
	if g.topic.Retention <= 0 || position.MinTimeLag <= 0 {
		return
	}
	expiredBy := g.now.Add(-g.topic.Retention)
	tolerance := func(timestamp Time) time.Duration {
		return max(g.settings.Precision, time.Duration(relativeError*float64(timestamp.Sub(expiredBy))))
	}

	records := g.sureRecords(g.timestampOf)
	for _, record := range records {
		if record.after != Never && record.by <= expiredBy {
			position.MaxRetentionMargin = maybe.Known(time.Duration(0))
			position.RetentionMargin = position.MaxRetentionMargin
			return
		}
	}
	oldest := g.findOldest(records, tolerance)
	if !oldest.resolved {
		return
	}

	timestamp := oldest.bestGuess(tolerance(oldest.by))
	position.MaxRetentionMargin = maybe.Known(max(0, timestamp.Sub(expiredBy)))
	if g.holdsForUnverified(timestamp, tolerance(oldest.by)) {
		position.RetentionMargin = position.MaxRetentionMargin
	}
}

// holdsForUnverified reports whether no offset before a sure record is stamped much earlier. It asks what would tell.
func (g *gauge) holdsForUnverified(timestamp Time, tolerance time.Duration) bool {
	limit := timestamp.Add(-tolerance)
	near := timestamp.Add(-g.allowance(tolerance, timestamp))

	holds := true
	for _, backlog := range g.backlogs {
		if backlog.Verified() {
			continue
		}
		partition := backlog.commit.Partition
		first := g.timestampOf(partition, backlog.First)
		if first.after != Never && first.after >= limit {
			continue
		}

		holds = false
		switch {
		case first.by > near:
			g.askForTime(partition, near)
		case first.by > limit:
			g.askForTime(partition, limit)
		default:
			g.askForBatches(backlog)
		}
	}
	return holds
}
