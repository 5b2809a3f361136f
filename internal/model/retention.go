package model

import (
	"time"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// RetentionMargin is how long until retention.ms may delete the oldest unread record,
// by that record's own timestamp. It is unknown while the group keeps up.
func (p *Position) RetentionMargin() maybe.Of[time.Duration] {
	if !p.TimeLag().Known || p.Topic.Config.Value.Retention <= 0 {
		return maybe.Of[time.Duration]{}
	}
	return p.remembered.RetentionMargin
}

// RetentionUsed says how near the oldest unread record is to deletion, by age or
// by size: at 1 it may go. It is unknown for a topic that deletes nothing.
func (p *Position) RetentionUsed() maybe.Of[float64] {
	if p.group.NeverCommitted {
		return maybe.Of[float64]{}
	}
	byAge := p.retentionUsedByAge()
	bySize := p.retentionUsedBySize()
	return maybe.If(byAge.Known || bySize.Known, max(byAge.Value, bySize.Value))
}

func (p *Position) retentionUsedByAge() maybe.Of[float64] {
	if p.Topic.Config.Value.Retention <= 0 {
		return maybe.Of[float64]{}
	}
	return p.remembered.RetentionUsed
}

func (p *Position) retentionUsedBySize() maybe.Of[float64] {
	var used maybe.Of[float64]
	limit := p.Topic.Config.Value.RetentionBytes
	if limit <= 0 {
		return used
	}
	for i, commit := range p.Commits() {
		log := p.Topic.Logs.Of(commit.Partition)
		size := p.Topic.size.PartitionBytes(commit.Partition)
		backlog, exists := p.remembered.Backlog(i, log)
		if !exists || !backlog.Sure.Known || !size.Known {
			continue
		}
		// The limit covers both tiers, and the size only the local one.
		bytesPerOffset := float64(size.Value) / float64(max(1, p.Topic.Logs.LocalOffsets(commit.Partition)))
		unreadBytes := float64(log.Value.End-backlog.First) * bytesPerOffset
		used = maybe.Known(max(used.Value, unreadBytes/float64(limit)))
	}
	return used
}

// Skipped counts the offsets that were deleted before the group committed them.
// It is unknown for a compacted topic, whose log start moves without any loss,
// and for a group that has never committed, which may keep its offsets elsewhere.
func (p *Position) Skipped() maybe.Of[int64] {
	return maybe.If(p.Topic.Config.Value.Deletes && !p.group.NeverCommitted, p.remembered.Skipped)
}

// LostAt is when a running or stopped group last lost records that way, or history.Never.
func (p *Position) LostAt() history.Time {
	if !p.Skipped().Known || p.Use == history.Idle {
		return history.Never
	}
	return p.remembered.LostAt
}

// nearDataLoss is the share of its retention that a backlog may use without an alert.
const nearDataLoss = 0.75

// NearDataLoss reports whether the backlog will soon be deleted.
func (p *Position) NearDataLoss() bool { return p.RetentionUsed().Or(0) > nearDataLoss }
