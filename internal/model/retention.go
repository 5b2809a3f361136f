package model

import (
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// RetentionMargin is how long until retention.ms may delete the oldest unread
// record. It is unknown where there is no such record, or no such limit.
func (p *Position) RetentionMargin() maybe.Of[time.Duration] {
	retention := p.Topic.Config.Value.Retention
	timeLag := p.TimeLag().Or(0)
	return maybe.If(retention > 0 && timeLag > 0, max(0, retention-timeLag))
}

// RetentionUsed says how near the oldest unread record is to deletion, by age or
// by size: at 1 it may go. It is unknown for a topic that deletes nothing.
func (p *Position) RetentionUsed() maybe.Of[float64] {
	byAge := p.retentionUsedByAge()
	bySize := p.retentionUsedBySize()
	return maybe.If(byAge.Known || bySize.Known, max(byAge.Value, bySize.Value))
}

func (p *Position) retentionUsedByAge() maybe.Of[float64] {
	retention := p.Topic.Config.Value.Retention
	timeLag := p.remembered.TimeLag
	if retention <= 0 || !timeLag.Known {
		return maybe.Of[float64]{}
	}
	return maybe.Known(timeLag.Value.Seconds() / retention.Seconds())
}

func (p *Position) retentionUsedBySize() maybe.Of[float64] {
	var used maybe.Of[float64]
	limit := p.Topic.Config.Value.RetentionBytes
	if limit <= 0 {
		return used
	}
	for _, commit := range p.Commits() {
		log := p.Topic.Logs.Of(commit.Partition)
		size := p.Topic.partitionBytes(commit.Partition)
		if !log.Known || !size.Known {
			continue
		}
		unread := max(0, log.Value.End-commit.Next(log.Value))
		length := max(1, log.Value.End-log.Value.Start)
		unreadBytes := float64(unread) / float64(length) * float64(size.Value)
		used = maybe.Known(max(used.Value, unreadBytes/float64(limit)))
	}
	return used
}
