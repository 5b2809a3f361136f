package history

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// followLogStart moves Next up to the log start, and returns how many unread offsets are surely lost.
//
// Commits are read before logs, so a consumer may have passed the new start in
// between. That is settled by the next poll, unless it cannot have.
func (s *offsetsStep) followLogStart(commit *Commit, mayHaveMarkers, cannotHavePassed bool, topic *topicDraft) int64 {
	earlier := logOf(topic.earlierLogs, commit.Partition)
	lost := min(commit.Overtaken, max(0, earlier.Range.Start-commit.Offset))
	commit.Overtaken = 0

	log := logOf(topic.Logs, commit.Partition).asOf(s.now)
	if !log.Known || log.Value.Start <= commit.Next {
		return lost
	}
	overtaken := log.Value.Start - commit.Next
	hadRecord := earlier.Seen && commit.sureRecordBy(mayHaveMarkers) < log.Value.Start
	commit.Next = log.Value.Start
	commit.Content = cluster.Unverified

	switch {
	case !hadRecord:
	case cannotHavePassed:
		lost += overtaken
	default:
		commit.Overtaken = overtaken
	}
	return lost
}

// reachOf returns the most offsets that a group can have read since the last poll: all that it read in the
// rate window. It is known only for one that was working steadily at the very end of retention.
func (s *offsetsStep) reachOf(position *Position, topic *topicDraft) maybe.Of[int64] {
	margin := position.MaxRetentionMargin
	couldExpire := topic.RetentionBytes > 0 || margin.Known && margin.Value <= 2*s.settings.Precision
	isSlow := position.MinTimeLag > s.settings.Behind && position.Committed.Earlier > 0
	reach := position.Committed.Offsets()
	if position.MayHaveMarkers {
		reach += longestRunWithoutRecords
	}
	return maybe.If(couldExpire && isSlow, reach)
}

// followOutrun returns the least that a slow consumer has lost to a log start beyond its reach.
// It resets its offset at once, so its commit may never be seen below the start.
func (s *offsetsStep) followOutrun(commit *Commit, earlier Commit, reach maybe.Of[int64], topic *topicDraft) int64 {
	log := logOf(topic.Logs, commit.Partition).asOf(s.now)
	furthest := earlier.Next + reach.Value
	if !reach.Known || !log.Known || log.Value.Start <= furthest {
		return 0
	}
	jumped := max(0, min(commit.Next, log.Value.Start)-furthest)
	return jumped + s.followLogStart(commit, false, true, topic)
}
