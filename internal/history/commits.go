package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Commit is the next offset that a group will read from a partition, and how long it has stood there.
type Commit struct {
	Offset int64
	// MovedAt is when it was first seen at this offset.
	MovedAt Time
	// BacklogSince is when a record was first seen to wait at this offset, or Never while none does.
	BacklogSince Time
	Partition    int32
	// OnMarker is set if the offset may be a transaction's marker, which nobody will ever read.
	OnMarker bool
	// Behind is set once the log has been seen to go on past the offset.
	Behind bool
}

// Next is the first offset that is known to be a record left to read.
func (c Commit) Next(log cluster.Log) int64 {
	if c.OnMarker {
		return max(c.Offset+1, log.Start)
	}
	return max(c.Offset, log.Start)
}

// followCommits brings a copy of the last position up to date, and reports whether a commit has moved.
func (s *offsetsStep) followCommits(position *Position, read cluster.TopicCommits, topic *topicDraft) (moved bool) {
	before := position.Commits
	position.Commits = s.commits[:0]
	position.ShareLags = slices.Clone(read.ShareLags)

	remaining := before
	var overtaken int64
	for i, offset := range read.Commits {
		for len(remaining) > 0 && remaining[0].Partition < offset.Partition {
			remaining = remaining[1:]
		}
		seen := len(remaining) > 0 && remaining[0].Partition == offset.Partition
		if seen && offset.Offset < remaining[0].Offset {
			position.RewoundAt = s.now
		}

		commit := Commit{Partition: offset.Partition, Offset: offset.Offset, MovedAt: s.now}
		if seen && offset.Offset == remaining[0].Offset {
			commit = remaining[0]
		} else {
			moved = true
		}
		position.Commits = append(position.Commits, commit)

		// Commits are read before logs, so this one may have passed the present
		// log start since. Only the start of the poll before is surely older.
		earlierLog := logOf(topic.earlierLogs, commit.Partition)
		overtaken += max(0, earlierLog.Range.Start-commit.Offset)

		if log := logOf(topic.logs, commit.Partition).asOf(s.now); log.Known {
			position.Commits[i] = s.followBacklog(commit, position.Lag(i, log), log.Value, earlierLog.ValidAt)
		}
	}
	position.Skipped += max(0, overtaken-position.Overtaken)
	position.Overtaken = overtaken

	// Most commits stand still, and need no new copy.
	s.commits = position.Commits
	position.Commits = before
	if !slices.Equal(s.commits, before) {
		position.Commits = slices.Clone(s.commits)
	}
	return moved
}

// followBacklog notes whether a record waits at a commit. What is new in the log arrived after logSeenAt.
func (s *offsetsStep) followBacklog(commit Commit, lag maybe.Of[int64], log cluster.Log, logSeenAt Time) Commit {
	if !commit.Behind {
		// A lone offset is surely a record only if it arrived too late to end a transaction.
		commit.OnMarker = maybe.Is(lag, 1) && logSeenAt.Sub(commit.MovedAt) < s.settings.Marker
	}
	commit.Behind = !maybe.Is(lag, 0)

	recordWaits := commit.Behind && commit.Next(log) < log.End
	if !recordWaits {
		commit.BacklogSince = Never
	} else if commit.BacklogSince == Never {
		commit.BacklogSince = s.now
	}
	return commit
}
