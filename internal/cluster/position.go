package cluster

import "time"

// A backlog is a stall once it has outlasted this many polls with no commit.
const stallPolls = 3

// TopicCommits is a group's position in one topic, sorted by partition.
type TopicCommits struct {
	Topic   string
	Commits []Commit
	// ShareLags is set for a share group, which reads out of order: the broker's own lag for each commit.
	ShareLags []int64
	Progress
}

// Commit is the next offset that a group will read from a partition.
type Commit struct {
	Offset    int64
	Partition int32
	// Still counts the polls since it moved, and Waiting those of them with a backlog. Both saturate.
	Still, Waiting uint8
	// OnMarker is set if the next offset may be a transaction's marker, which nobody will ever read.
	OnMarker bool
	CaughtUp bool
}

// Progress is what successive polls show of a group in one topic.
type Progress struct {
	// Waited is how long the oldest unread record had waited at the poll, if WaitKnown.
	Waited    time.Duration
	WaitKnown bool
	// Left is set while a live group is no longer assigned the topic.
	Left bool
	// Gaining counts down from the last poll in which Waited fell below both Lows:
	// the least of this period of polls, and of the one before.
	Gaining uint8
	Lows    [2]time.Duration
	// Overtaken is how many offsets before the log start are unread now, and Skipped how many ever were.
	Overtaken, Skipped int64
	// RewoundAt is the Unix time when a commit last went backwards, or 0.
	RewoundAt int64
}

// Next is the first offset that is known to be a record left to read.
func (c Commit) Next(log Log) int64 {
	if c.OnMarker {
		return max(c.Offset+1, log.Start)
	}
	return max(c.Offset, log.Start)
}

// Standstill counts the partitions where a group makes no headway: those that
// it could read, and those where an open transaction is in its way.
func (s State) Standstill(logs LogReader, position *TopicCommits) (stalled, blocked int) {
	for _, commit := range position.Commits {
		if commit.Waiting < stallPolls || position.Left {
			continue
		}
		log, known := logs.Log(commit.Partition)
		if !known || logs.topic.Partitions[commit.Partition].Offline() {
			continue
		}
		var transaction OpenTransaction
		var open bool
		if s.Transactions != nil {
			transaction, open = s.Transactions.Open[TopicPartition{position.Topic, commit.Partition}]
		}
		// The offset before the open transaction may be the marker of the last one.
		if open && commit.Next(log)+1 >= transaction.StableOffset && commit.Offset <= transaction.StableOffset {
			blocked++
		} else {
			stalled++
		}
	}
	return stalled, blocked
}

// RetentionUsed says how near the oldest unread record is to deletion, by age or
// by size: at 1 it may go. It is unknown for a topic that deletes nothing.
func (s State) RetentionUsed(logs LogReader, config TopicConfig, position *TopicCommits) (used float64, known bool) {
	if config.Retention > 0 && position.WaitKnown {
		used, known = position.Waited.Seconds()/config.Retention.Seconds(), true
	}
	if config.RetentionBytes <= 0 || s.LogDirs == nil || s.LogDirs.Topics[position.Topic] == nil {
		return used, known
	}
	sizes := s.LogDirs.Topics[position.Topic].Partitions
	for _, commit := range position.Commits {
		if log, ok := logs.Log(commit.Partition); ok && int(commit.Partition) < len(sizes) {
			unread := float64(max(0, log.End-commit.Next(log))) / float64(max(1, log.End-log.Start))
			used, known = max(used, unread*float64(sizes[commit.Partition])/float64(config.RetentionBytes)), true
		}
	}
	return used, known
}
