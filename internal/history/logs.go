package history

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Log is the last range that was read of a partition.
type Log struct {
	Range cluster.Log
	// ValidAt is the last time at which the range is known to have held, or Never if there is none.
	ValidAt Time
	// Current is set if the last poll read it.
	Current bool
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
	partition := l.topic.Partition(number)
	if partition == nil {
		return maybe.Of[cluster.Log]{}
	}
	log := logOf(l.logs, number)
	stillHolds := partition.Offline() && log.ValidAt != Never
	return maybe.If(log.Current || stillHolds, log.Range)
}

// HasEnd reports whether an end offset is remembered, to stand in for one that a leader withholds.
func (c Consumption) HasEnd(key cluster.PartitionKey) bool {
	return logOf(c.Topics[key.Topic].Logs, key.Partition).ValidAt != Never
}

func (s *offsetsStep) followLogs(topic *cluster.Topic) []Log {
	before := s.before.Topics[topic.Key()].Logs
	answers := s.reading.Logs[topic.Key()]

	logs := make([]Log, len(topic.Partitions))
	for i := range logs {
		var answer cluster.LogAnswer
		if i < len(answers) {
			answer = answers[i]
		}
		logs[i] = s.followLog(logOf(before, int32(i)), answer, &topic.Partitions[i])
	}
	return logs
}

func (s *offsetsStep) followLog(before Log, answer cluster.LogAnswer, partition *cluster.Partition) Log {
	// While a leader withholds its end offset, nothing new can be read.
	hasEnd := answer.End.Known || before.ValidAt != Never
	if answer.Start.Known && hasEnd {
		read := cluster.Log{Start: answer.Start.Value, End: answer.End.Or(before.Range.End)}
		return Log{Range: read, ValidAt: s.now, Current: true}
	}

	validAt := s.carry(before.ValidAt, partition)
	if validAt == Never {
		return Log{}
	}
	return Log{Range: before.Range, ValidAt: validAt}
}
