package history

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// measureRetention skips a group that keeps up, which would cost a look-up in every partition.
func (g *gauge) measureRetention() {
	if g.topic.Retention <= 0 || g.position.MinTimeLag <= 0 {
		return
	}
	records := g.sureRecords(g.timestampOf)
	g.measureMargin(records)
	if g.position.MaxRetentionMargin.Known {
		g.measureRetentionUsed(records)
	}
}

func (g *gauge) measureMargin(records []record) {
	position := g.position
	if slices.ContainsFunc(records, g.hasExpired) {
		position.MaxRetentionMargin = maybe.Known(time.Duration(0))
		position.RetentionMargin = position.MaxRetentionMargin
		return
	}
	oldest := g.findOldest(records, g.marginTolerance)
	if !oldest.resolved {
		return
	}

	tolerance := g.marginTolerance(oldest.by)
	timestamp := oldest.bestGuess(tolerance)
	position.MaxRetentionMargin = maybe.Known(g.timeLeft(timestamp))
	if g.holdsForUnverified(timestamp, tolerance) {
		position.RetentionMargin = position.MaxRetentionMargin
	}
}

// measureRetentionUsed sets the time that each record has waited against the time that it
// has left. So a prompt reader of old records is safe, and a stuck one is not.
func (g *gauge) measureRetentionUsed(records []record) {
	position := g.position
	for _, record := range records {
		isOldest := maybe.Is(position.OldestPartition, record.partition)
		waited := position.TimeLag.Or(position.MinTimeLag)
		if !isOldest {
			waited = g.now.Sub(g.arrivalOf(record.partition, record.offset).by)
		}

		timestamp := record.by
		tolerance := g.marginTolerance(record.by)
		switch {
		case g.hasExpired(record):
		case isPrecise(record.after, record.by, tolerance):
			timestamp = record.bestGuess(tolerance)
		case isOldest:
			g.askForTime(record.partition, g.nextGuess(record))
		}

		if waited > 0 {
			used := waited.Seconds() / (waited + g.timeLeft(timestamp)).Seconds()
			position.RetentionUsed = maybe.Known(max(position.RetentionUsed.Value, used))
		}
	}
}

// timeLeft is how long retention.ms will yet keep a record with this timestamp.
func (g *gauge) timeLeft(timestamp Time) time.Duration {
	return max(0, g.topic.Retention-g.now.Sub(timestamp))
}

func (g *gauge) hasExpired(r record) bool { return r.after != Never && g.timeLeft(r.by) == 0 }

func (g *gauge) marginTolerance(timestamp Time) time.Duration {
	return max(g.settings.Precision, time.Duration(relativeError*float64(g.timeLeft(timestamp))))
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
