package model

import (
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Position is where a group stands in one topic.
type Position struct {
	Topic *Topic
	// Lag is in offsets, over the committed partitions.
	Lag maybe.Of[int64]
	// Stalled counts the partitions that it could read and does not.
	Stalled maybe.Of[int]
	// Blocked counts those where it stands at an open transaction instead.
	Blocked int
	// CatchingUp is set if its time lag has lately reached a new low.
	CatchingUp bool

	remembered *history.Position
}

// Commits returns the commits, sorted by partition.
func (p *Position) Commits() []history.Commit { return p.remembered.Commits }

// CommitLag is the lag in offsets of the i-th commit.
func (p *Position) CommitLag(i int) maybe.Of[int64] {
	return p.remembered.Lag(i, p.Topic.Logs.Of(p.remembered.Commits[i].Partition))
}

// TimeLag is how long the oldest unread record had waited at the last poll.
func (p *Position) TimeLag() maybe.Of[time.Duration] {
	if !p.Lag.Known {
		return maybe.Of[time.Duration]{}
	}
	return p.remembered.TimeLag
}

// Unassigned reports whether the group's members have left the topic for others.
func (p *Position) Unassigned() bool { return p.remembered.Unassigned }

// RewoundAt is when a commit last went backwards, or history.Never.
func (p *Position) RewoundAt() history.Time { return p.remembered.RewoundAt }

// Skipped counts the offsets that were deleted before the group committed them.
// It is unknown for a compacted topic, whose log start moves without any loss.
func (p *Position) Skipped() maybe.Of[int64] {
	return maybe.If(p.Topic.Config.Value.Deletes, p.remembered.Skipped)
}

func (inv *Inventory) newPositions(remembered []history.Position, at moment) []Position {
	positions := make([]Position, 0, len(remembered))
	for i := range remembered {
		if topic := inv.Topic(remembered[i].Topic.Name); topic != nil {
			positions = append(positions, newPosition(&remembered[i], topic, at))
		}
	}
	return positions
}

func newPosition(remembered *history.Position, topic *Topic, at moment) Position {
	gainedLately := at.now.Sub(remembered.Trend.GainedAt) < at.settings.CatchingUp
	position := Position{
		Topic:      topic,
		Lag:        maybe.Known[int64](0),
		CatchingUp: gainedLately && remembered.TimeLag.Or(0) > 0,
		remembered: remembered,
	}

	stalled := 0
	for i, commit := range remembered.Commits {
		log := topic.Logs.Of(commit.Partition)
		position.Lag = maybe.Sum(position.Lag, remembered.Lag(i, log))

		canRead := log.Known && !topic.Partitions[commit.Partition].Offline() && !remembered.Unassigned
		if !canRead || !at.standsStill(commit) {
			continue
		}
		if topic.transactionBlocks(commit, log.Value) {
			position.Blocked++
		} else {
			stalled++
		}
	}
	position.Stalled = maybe.If(position.Lag.Known || stalled > 0, stalled)
	return position
}

// standsStill reports whether a record has waited at the commit for long enough to call it a stall.
func (m moment) standsStill(commit history.Commit) bool {
	return commit.BacklogSince != history.Never && m.now.Sub(commit.BacklogSince) >= m.settings.Stall
}

// transactionBlocks reports whether a read_committed consumer could not pass the commit.
func (t *Topic) transactionBlocks(commit history.Commit, log cluster.Log) bool {
	stableOffset, isOpen := t.stableOffsets[commit.Partition]
	// The offset before the open transaction may be the marker of the last one.
	return isOpen && commit.Offset <= stableOffset && commit.Next(log)+1 >= stableOffset
}
