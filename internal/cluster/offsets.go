package cluster

import "time"

// Unknown stands for an offset or a count that could not be read.
const Unknown = -1

// Offsets is one reading of commits, and of the logs after them.
type Offsets struct {
	Logs map[string]TopicLogs
	// Groups is sorted by name.
	Groups []Group
	// GroupsComplete is set when every live coordinator gave all of its groups.
	GroupsComplete bool
	// Unseen lists the offsets partitions whose groups nobody has listed since we started.
	Unseen []int32
	// UnknownWaits counts the positions whose age is still being searched for.
	UnknownWaits int
}

// TopicLogs holds one log for each partition of a topic.
type TopicLogs struct {
	TopicID    [16]byte
	Partitions []Log
}

// Log is the range of offsets in a partition. End is the high watermark.
type Log struct {
	Start, End int64
	// Missed is for how long it could not be read although it had a leader.
	Missed time.Duration
	// Current is false if the range comes from an earlier poll.
	Current bool
}

// LogReader gives the offsets of one topic that can be believed now.
type LogReader struct {
	topic *Topic
	logs  []Log
}

// Logs returns the reader for a topic. Offsets read from an earlier topic of
// the same name are not used.
func (s State) Logs(topic *Topic) LogReader {
	if s.Offsets != nil {
		if logs := s.Offsets.Logs[topic.Name]; logs.TopicID == topic.ID {
			return LogReader{topic, logs.Partitions}
		}
	}
	return LogReader{topic: topic}
}

// Log returns a partition's range. A partition without a leader takes no
// writes, so its last known range still holds.
func (r LogReader) Log(partition int32) (Log, bool) {
	p := r.topic.Partition(partition)
	if p == nil || int(partition) >= len(r.logs) {
		return Log{}, false
	}
	log := r.logs[partition]
	return log, log.End != Unknown && (log.Current || p.Offline())
}

// Lag is how many offsets after a position's i-th commit can still be read.
func (r LogReader) Lag(position *TopicCommits, i int) (int64, bool) {
	commit := position.Commits[i]
	log, ok := r.Log(commit.Partition)
	if position.ShareLags != nil {
		return position.ShareLags[i], ok && position.ShareLags[i] != Unknown
	}
	return max(0, log.End-max(commit.Offset, log.Start)), ok
}

// LagSum adds up Lag. It is unknown if any term is, so that it cannot fall
// because a partition went out of sight.
func (r LogReader) LagSum(position *TopicCommits) (int64, bool) {
	var sum int64
	for i := range position.Commits {
		lag, ok := r.Lag(position, i)
		if !ok {
			return 0, false
		}
		sum += lag
	}
	return sum, true
}
