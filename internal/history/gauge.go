package history

import (
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// gauge measures one position at a time, and notes the look-ups that would tell more.
type gauge struct {
	clock
	position *Position
	topic    Topic

	backlogs []openBacklog
	// records is reused for each search for the oldest of them.
	records   []record
	questions cluster.Questions
}

// openBacklog is a backlog with its commit.
type openBacklog struct {
	Backlog
	commit *Commit
}

// measure fills in a position's Measurement and trend, and its commits' BacklogSince and Draining.
func (g *gauge) measure(position *Position, topic Topic) {
	g.position = position
	g.topic = topic
	g.questions.Times = g.questions.Times[:0]
	g.questions.Batches = g.questions.Batches[:0]
	position.Measurement = Measurement{}

	seesAllLogs := g.findBacklogs()
	seesAllBacklogs := seesAllLogs && position.OutOfRange == 0 && position.UnknownStarts == 0
	if len(g.backlogs) == 0 {
		position.TimeLag = maybe.If(seesAllBacklogs, time.Duration(0))
		position.Trend = g.followTrend(position, 0)
		return
	}

	g.measureTimeLag()
	if !seesAllBacklogs {
		position.TimeLag = maybe.Of[time.Duration]{}
	}
	if !position.Unresolved {
		g.measureRetention()
	}
	if position.Use == Idle && g.anyBacklogIsRemote() {
		// A look-up in remote storage is too dear for a group that nobody runs.
		g.questions.Times = g.questions.Times[:0]
		position.Unresolved = false
	}
	position.HasQuestions = len(g.questions.Times) > 0 || len(g.questions.Batches) > 0
}

// findBacklogs reports whether the lag of every partition is known.
func (g *gauge) findBacklogs() (seesAllLogs bool) {
	position := g.position
	g.backlogs = g.backlogs[:0]
	seesAllLogs = true
	for i := range position.Commits {
		commit := &position.Commits[i]
		commit.Draining = false
		remembered := logOf(g.topic.Logs, commit.Partition)
		log := remembered.asOf(g.now)
		if !position.Lag(i, log).Known {
			seesAllLogs = false
			continue
		}
		if remembered.EndRead && commit.Offset > log.Value.End && !commit.Uncommitted {
			position.OutOfRange++
		}
		if commit.HasUnknownStart(log.Value) {
			position.UnknownStarts++
		}

		backlog, exists := position.Backlog(i, log)
		if exists {
			g.backlogs = append(g.backlogs, openBacklog{Backlog: backlog, commit: commit})
		}
		if exists && g.isDraining(commit, backlog) {
			commit.Draining = true
			position.Draining = true
		}

		timeline := g.topic.Timelines[commit.Partition]
		if exists && backlog.Sure.Known {
			seenAt := timeline.arrivalOf(backlog.Sure.Value).by
			commit.BacklogSince = max(commit.HeldUpAt, commit.QueuedAt, commit.MovedAt, seenAt)
			continue
		}
		commit.BacklogSince = Never
		if exists && timeline.last().From.Sub(commit.MovedAt) > g.settings.Marker {
			position.Suspect++
		}
	}
	return seesAllLogs
}

// measureTimeLag first finds the oldest sure record. Then it asks whether an
// unverified offset could be older, and whether the record is as sure as assumed.
func (g *gauge) measureTimeLag() {
	position := g.position
	oldest := g.findOldest(g.sureRecords(g.arrivalOf), g.ageTolerance)
	position.OldestPartition = oldest.partition
	position.MinTimeLag = g.now.Sub(oldest.by)
	if !oldest.resolved {
		position.Unresolved = true
		return
	}
	position.Trend = g.followTrend(position, g.now.Sub(oldest.estimate))

	tolerance := g.ageTolerance(oldest.by)
	isBehind := position.MinTimeLag > g.settings.Precision
	for _, backlog := range g.backlogs {
		if backlog.Verified() {
			continue
		}
		partition := backlog.commit.Partition
		first := g.arrivalOf(partition, backlog.First)
		switch {
		case isPrecise(first.after, oldest.by, tolerance):
			oldest.after = min(oldest.after, first.after)
			// An aborted transaction can be longer than assumed, and must not pass for a stall.
			stoodStill := backlog.commit.MovedAt != g.now
			foundBehind := isBehind && !backlog.commit.SeenToMove
			if position.Use != Idle && (stoodStill || foundBehind) {
				g.askForBatches(backlog)
			}
		case first.by > oldest.by.Add(-tolerance) && !g.sawArrivalOf(partition, backlog.First):
			position.Unresolved = true
			g.askForTime(partition, oldest.by.Add(-tolerance))
		default:
			position.Unverifiable = true
			g.askForBatches(backlog)
		}
	}
	isKnown := !position.Unresolved && !position.Unverifiable
	position.TimeLag = maybe.If(isKnown, g.now.Sub(oldest.bestGuess(tolerance)))
}

// arrivalOf goes by what we saw. Where that is not precise enough, timestamps
// stand in, cut to fit what we saw because producers choose their own.
func (g *gauge) arrivalOf(partition int32, offset int64) bounds {
	seen := g.topic.Timelines[partition].arrivalOf(offset)
	if len(g.topic.Stamps[partition]) == 0 || g.isPreciseArrival(seen) {
		return seen
	}
	return g.topic.Stamps[partition].boundsOf(offset).within(seen.after, seen.by)
}

// sawArrivalOf reports whether what we saw is precise enough, so that no look-up can add to it.
func (g *gauge) sawArrivalOf(partition int32, offset int64) bool {
	return g.isPreciseArrival(g.topic.Timelines[partition].arrivalOf(offset))
}

func (g *gauge) isPreciseArrival(seen bounds) bool {
	return isPrecise(seen.after, seen.by, g.ageTolerance(seen.by))
}

// timestampOf bounds the timestamp that Kafka deletes by. A record is taken not to be stamped after it arrived.
func (g *gauge) timestampOf(partition int32, offset int64) bounds {
	seen := g.topic.Timelines[partition].arrivalOf(offset)
	stamped := g.topic.Stamps[partition].boundsOf(offset)
	return stamped.within(Never, max(seen.by, stamped.after))
}

func (g *gauge) anyBacklogIsRemote() bool {
	for _, backlog := range g.backlogs {
		if g.isRemote(backlog) {
			return true
		}
	}
	return false
}

func (g *gauge) isRemote(backlog openBacklog) bool {
	return backlog.First < g.topic.Logs[backlog.commit.Partition].LocalStart
}

func (g *gauge) keyOf(partition int32) cluster.PartitionKey {
	return cluster.PartitionKey{Topic: g.position.Topic, Partition: partition}
}

func (g *gauge) askForTime(partition int32, from Time) {
	query := cluster.TimeQuery{PartitionKey: g.keyOf(partition), From: max(int64(from), earliestTimestamp)}
	g.questions.Times = append(g.questions.Times, query)
}

func (g *gauge) askForBatches(backlog openBacklog) {
	if !g.isRemote(backlog) {
		query := cluster.BatchQuery{PartitionKey: g.keyOf(backlog.commit.Partition), Offset: backlog.First}
		g.questions.Batches = append(g.questions.Batches, query)
	}
}
