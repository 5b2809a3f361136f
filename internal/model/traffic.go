package model

import (
	"math"
	"time"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Traffic is what has been written to a topic.
type Traffic struct {
	// Written counts the offsets since we first saw the topic.
	Written   maybe.Of[int64]
	PerSecond maybe.Of[float64]
	// Skew is the busiest partition's rate over the mean. It is unknown without traffic, or with one partition.
	Skew maybe.Of[float64]
	// Silence is how long it has been seen to get no write. It is unknown while any partition cannot be read.
	Silence maybe.Of[time.Duration]
}

func newTraffic(topic *Topic, consumption history.Consumption) Traffic {
	remembered, wasRead := consumption.Topics[topic.Key()]
	traffic := Traffic{Written: maybe.If(wasRead, remembered.Written)}

	var total, busiest int64
	for partition := range int32(len(topic.Partitions)) {
		written := topic.Logs.Written(partition)
		if !written.Known {
			return traffic
		}
		total += written.Value
		busiest = max(busiest, written.Value)
	}

	traffic.Silence = maybe.Known(remembered.Silence)
	traffic.PerSecond = consumption.PerSecond(total, remembered.FirstSeenAt)
	if total > 0 && len(topic.Partitions) > 1 {
		mean := float64(total) / float64(len(topic.Partitions))
		traffic.Skew = maybe.Known(float64(busiest) / mean)
	}
	return traffic
}

// CommittedPerSecond is how quickly the commits move. It is unknown for an idle group.
func (p *Position) CommittedPerSecond() maybe.Of[float64] {
	if p.Use == history.Idle || !p.HasCommits() {
		return maybe.Of[float64]{}
	}
	return p.group.at.consumption.PerSecond(p.remembered.Committed.Offsets(), p.remembered.FirstSeenAt)
}

// writtenPerSecond covers only the partitions that the group reads.
func (p *Position) writtenPerSecond() maybe.Of[float64] {
	written := maybe.Known[int64](0)
	for _, commit := range p.Commits() {
		written = maybe.Sum(written, p.Topic.Logs.Written(commit.Partition))
	}
	if !written.Known {
		return maybe.Of[float64]{}
	}
	consumption := p.group.at.consumption
	return consumption.PerSecond(written.Value, consumption.Topics[p.Topic.Key()].FirstSeenAt)
}

// SecondsToCatchUp is infinite for a group that never will at the present rates. It is known only while it is behind.
func (p *Position) SecondsToCatchUp() maybe.Of[float64] {
	if !p.Behind() {
		return maybe.Of[float64]{}
	}
	committed := p.CommittedPerSecond()
	written := p.writtenPerSecond()
	if !committed.Known || !written.Known || !p.Unread.Known {
		return maybe.Of[float64]{}
	}

	gain := committed.Value - written.Value
	if gain <= 0 || p.Cause == CauseStall {
		return maybe.Known(math.Inf(1))
	}
	return maybe.Known(float64(p.Unread.Value) / gain)
}

// CatchingUp reports whether the commits move, and either the time lag is
// falling or the backlog will be gone before retention deletes any of it.
func (p *Position) CatchingUp() bool {
	at := p.group.at
	isMoving := at.now.Sub(p.remembered.MovedAt) < at.settings.CatchingUp && p.Stalled.Or(0) == 0
	if p.Use != history.Running || !isMoving || p.MinTimeLag() <= 0 {
		return false
	}
	if at.now.Sub(p.remembered.Trend.GainedAt) < at.settings.CatchingUp {
		return true
	}

	// Records that were stamped all at once are all as old, however quickly they are read.
	margin := p.remembered.RetentionMargin
	outrunsAge := margin.Known && p.SecondsToCatchUp().Or(math.Inf(1)) < margin.Value.Seconds()
	return outrunsAge && p.retentionUsedBySize().Or(0) <= p.retentionUsedByAge().Or(0)
}
