package history

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// followLogStart moves Next up to the log start, and returns how many unread offsets are surely lost.
//
// Commits are read before logs, so a consumer may have passed the new start in
// between. That is settled by the next poll, unless the consumer had stalled.
func (s *offsetsStep) followLogStart(commit *Commit, mayHaveMarkers, wasStalled bool, topic *topicDraft) int64 {
	earlier := logOf(topic.earlierLogs, commit.Partition)
	lost := min(commit.Overtaken, max(0, earlier.Range.Start-commit.Offset))
	commit.Overtaken = 0

	log := logOf(topic.Logs, commit.Partition).asOf(s.now)
	if !log.Known || log.Value.Start <= commit.Next {
		return lost
	}
	// Small deletions add up to a run that is too long to hold no record.
	overtaken := commit.Doubtful + log.Value.Start - commit.Next
	hadRecord := commit.sureRecordBy(mayHaveMarkers)-commit.Doubtful < log.Value.Start
	commit.Doubtful = 0
	commit.Next = log.Value.Start
	commit.Content = cluster.Unverified

	switch {
	case !earlier.Seen:
	case !hadRecord:
		commit.Doubtful = overtaken
	case wasStalled:
		lost += overtaken
	default:
		commit.Overtaken = overtaken
	}
	return lost
}

// reachOf returns the most offsets that a group can have read since the last poll: all that it read
// in the rate window. It is known only for one that was behind, and working steadily.
func (s *offsetsStep) reachOf(position *Position) maybe.Of[int64] {
	isSlow := position.MinTimeLag > s.settings.Behind && position.Committed.Earlier > 0
	reach := position.Committed.Offsets()
	if position.MayHaveMarkers {
		reach += longestRunWithoutRecords
	}
	return maybe.If(isSlow, reach)
}

// followReset reports whether a slow consumer at the end of retention has reset its offset, and returns what was
// deleted before it did. Its commit then jumps beyond its reach, and may never be seen below the log start.
func (s *offsetsStep) followReset(
	position *Position, commit *Commit, earlier Commit, reach maybe.Of[int64], topic *topicDraft,
) (lost int64, wasReset bool) {
	log := logOf(topic.Logs, commit.Partition).asOf(s.now)
	from := earlier.Next - earlier.Overtaken
	jumped := reach.Known && commit.Offset > from+reach.Value
	if !jumped || !log.Known || log.Value.Start <= from {
		return 0, false
	}

	margin := position.MaxRetentionMargin
	wasExpiring := margin.Known && margin.Value <= 2*s.settings.Precision
	wasOvertaken := earlier.Overtaken > 0 && topic.Retention > 0
	if !wasExpiring && !wasOvertaken && !s.isFull(topic, commit.Partition) {
		return 0, false
	}
	commit.Overtaken = 0
	return min(commit.Next, log.Value.Start) - from, true
}

// isFull reports whether a log has reached retention.bytes. Kafka deletes no more than keeps it at that size.
func (s *offsetsStep) isFull(topic *topicDraft, partition int32) bool {
	size := s.logDirs.Topic(topic.key.Name).PartitionBytes(partition)
	return topic.RetentionBytes > 0 && size.Or(0) >= topic.RetentionBytes
}
