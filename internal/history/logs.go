package history

import (
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Log is the last range that was read of a partition.
type Log struct {
	Range cluster.Log
	// LocalStart is the first offset on the broker's own disk. It is 0 unless the topic is tiered.
	LocalStart int64
	Written    Flow
	// ValidAt is the last time at which the range is known to have held, or Never once it is too old to use.
	ValidAt Time
	// ShrunkAt is when its end was last seen to go back. An offset from before that may be another record's now.
	ShrunkAt Time
	// Seen is set once there is a range to count writes from.
	Seen bool
	// Current is set if the last poll read it, and EndRead if that included the end.
	Current bool
	EndRead bool
}

// asOf returns the range, if it held at the time of that poll.
func (l Log) asOf(poll Time) maybe.Of[cluster.Log] { return maybe.If(l.ValidAt == poll, l.Range) }

// logOf returns the zero Log for a partition that is not among them.
func logOf(logs []Log, partition int32) Log {
	if int(partition) >= len(logs) {
		return Log{}
	}
	return logs[partition]
}

// Logs gives the ranges of one topic's partitions that can be believed now.
type Logs struct {
	topic *cluster.Topic
	logs  []Log
}

// Logs returns the logs of a topic. Those of an earlier topic of the same name are not used.
func (c Consumption) Logs(topic *cluster.Topic) Logs {
	return Logs{topic: topic, logs: c.Topics[topic.Key()].Logs}
}

// Of returns a partition's range. A partition without a leader takes no
// writes, so its last range still holds.
func (l Logs) Of(number int32) maybe.Of[cluster.Log] {
	if number < 0 || int(number) >= min(len(l.logs), len(l.topic.Partitions)) {
		return maybe.Of[cluster.Log]{}
	}
	log := &l.logs[number]
	if log.Current {
		return maybe.Known(log.Range)
	}
	return maybe.If(l.topic.Partitions[number].Offline() && log.ValidAt != Never, log.Range)
}

// Written returns how many offsets a partition has been given in the window.
func (l Logs) Written(number int32) maybe.Of[int64] {
	return maybe.If(l.Of(number).Known, logOf(l.logs, number).Written.Offsets())
}

// LocalOffsets returns how many of a partition's offsets are on the broker's own disk.
func (l Logs) LocalOffsets(number int32) int64 {
	log := logOf(l.logs, number)
	return log.Range.End - max(log.Range.Start, log.LocalStart)
}

// HasEnd reports whether an end offset is remembered, to stand in for one that a leader withholds.
func (c Consumption) HasEnd(key cluster.PartitionKey) bool {
	return logOf(c.Topics[key.Topic].Logs, key.Partition).ValidAt != Never
}

// followTopic returns the topic without its timelines.
func (s *offsetsStep) followTopic(topic *cluster.Topic) Topic {
	before, wasSeen := s.before.Topics[topic.Key()]
	config := s.configs.Topic(topic.Name).Value
	next := Topic{
		Logs:           make([]Log, len(topic.Partitions)),
		Retention:      config.Retention,
		RetentionBytes: config.RetentionBytes,
		Written:        before.Written,
		FirstSeenAt:    before.FirstSeenAt,
	}
	if !wasSeen {
		next.FirstSeenAt = s.now
	}

	answers := s.reading.Logs[topic.Key()]
	for i := range next.Logs {
		// A partition that is added to a topic starts empty.
		earlier := Log{Seen: wasSeen}
		if i < len(before.Logs) {
			earlier = before.Logs[i]
		}
		var answer cluster.LogAnswer
		if i < len(answers) {
			answer = answers[i]
		}

		log := s.followLog(earlier, answer, &topic.Partitions[i])
		log.ShrunkAt = earlier.ShrunkAt
		if log.Range.End < earlier.Range.End {
			log.ShrunkAt = s.now
		}
		var written int64
		if earlier.Seen {
			written = max(0, log.Range.End-earlier.Range.End)
		}
		log.Written = s.addToFlow(earlier.Written, written)
		next.Written += written
		next.Logs[i] = log
	}
	if wasSeen && next.Written == before.Written {
		next.Silence = before.Silence + s.silenceSinceLastPoll(topic, next.Logs)
	}
	return next
}

// silenceSinceLastPoll counts no time in which the producers may have been refused, or we did not look.
func (s *offsetsStep) silenceSinceLastPoll(topic *cluster.Topic, logs []Log) time.Duration {
	config := s.configs.Topic(topic.Name)
	for i := range logs {
		if !logs[i].EndRead || s.topology.RefusesWrites(&topic.Partitions[i], config) {
			return 0
		}
	}
	// A producer may need a coordinator, for its transactions or to read its own input.
	if s.followsGap() || len(s.blockedCoordinators) > 0 {
		return 0
	}
	return s.now.Sub(s.before.ReadAt)
}

func (s *offsetsStep) followLog(before Log, answer cluster.LogAnswer, partition *cluster.Partition) Log {
	// While a leader withholds its end offset, nothing new can be read.
	hasEnd := answer.End.Known || before.ValidAt != Never
	if answer.Start.Known && hasEnd {
		return Log{
			Range:      cluster.Log{Start: answer.Start.Value, End: answer.End.Or(before.Range.End)},
			LocalStart: answer.LocalStart.Or(before.LocalStart),
			ValidAt:    s.now,
			Seen:       true,
			Current:    true,
			EndRead:    answer.End.Known,
		}
	}
	return Log{
		Range:      before.Range,
		LocalStart: before.LocalStart,
		ValidAt:    s.carry(before.ValidAt, partition),
		Seen:       before.Seen,
	}
}
