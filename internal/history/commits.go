package history

import (
	"cmp"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// Commit is the next offset that a group will read from a partition, and how long it has stood there.
type Commit struct {
	Offset int64
	// Next is the first offset that may be a record left to read. Those before it are deleted, markers or aborted.
	Next int64
	// Overtaken counts the unread offsets that the last poll found deleted, and the next must confirm.
	Overtaken int64
	// Doubtful counts those right before Next that were deleted unread, and may all have been markers.
	Doubtful int64
	// MovedAt is when it was first seen at this offset.
	MovedAt Time
	// BacklogSince is since when a sure record has waited here while the group could commit, or Never if none does.
	BacklogSince Time
	// HeldUpAt is when the group was last unable to read or commit here.
	HeldUpAt Time
	// QueuedAt is when its member was last busy with the backlog of another partition.
	QueuedAt Time

	Partition int32
	// Content is what is at Next.
	Content cluster.Content
	// SeenToMove is false for an offset that was there when we first looked.
	SeenToMove bool
	// Draining is set while it is moving through records that have long been waiting.
	Draining bool
	// Uncommitted marks an assigned partition without a commit. Offset is then the latest at
	// which its member should have begun: the end of the log when we first saw it assigned.
	Uncommitted bool
}

// StandsStill reports whether a record has waited at the commit for so long.
func (c Commit) StandsStill(now Time, limit time.Duration) bool {
	return c.BacklogSince != Never && now.Sub(c.BacklogSince) >= limit
}

// HasUnknownStart reports whether the member may have begun at an earlier record, and be stuck there.
func (c Commit) HasUnknownStart(log cluster.Log) bool {
	return c.Uncommitted && log.Start < c.Offset
}

// followCommits fills in the position's commits, and returns how many unread offsets were deleted.
func (s *offsetsStep) followCommits(
	position *Position, before []Commit, read cluster.TopicCommits, topic *topicDraft, facts groupFacts,
) (lost int64) {
	remaining := before
	reach := s.reachOf(position)
	var committed int64
	for _, offset := range read.Commits {
		for len(remaining) > 0 && remaining[0].Partition < offset.Partition {
			remaining = remaining[1:]
		}
		if len(remaining) == 0 || remaining[0].Partition != offset.Partition {
			position.Commits = append(position.Commits, s.firstCommit(offset, topic))
			continue
		}
		earlier := remaining[0]
		commit := s.followCommit(earlier, offset, topic)
		deleted, wasReset := s.followReset(position, &commit, earlier, reach, topic)
		lost += deleted
		position.Commits = append(position.Commits, commit)

		if commit.SeenToMove && commit.MovedAt == s.now {
			position.MovedAt = s.now
			position.Pause = s.followPause(position.Pause, earlier)
		}
		if wasReset {
			position.Trend = Trend{} // Skipping is no gain.
		} else {
			committed += max(0, commit.Offset-earlier.Offset)
		}
		if isRewind(earlier, commit, topic) {
			position.RewoundAt = s.now
		}
	}
	position.Committed = s.addToFlow(position.Committed, committed)
	if !facts.share && position.ShareLags == nil {
		s.addUncommitted(position, before, topic, facts)
	}

	for i := range position.Commits {
		commit := &position.Commits[i]
		if commit.Content == cluster.OpenTransaction {
			commit.Content = cluster.Unverified // It may have been aborted since.
		}
		wasStalled := commit.StandsStill(s.before.ReadAt, position.StallLimit(s.settings))
		if !facts.mayHaveMoved {
			lost += s.followLogStart(commit, position.MayHaveMarkers, wasStalled, topic)
		}

		// A group that cannot read or commit has not stalled. One that had stalled before stays so.
		if !wasStalled && (facts.heldUp || topic.isOffline(commit.Partition)) {
			commit.HeldUpAt = s.now
		}
		if s.waitsItsTurn(commit, position.Topic.Name, facts.busy) {
			commit.QueuedAt = s.now
		}
	}
	return lost
}

// isRewind is false for a commit past the end that was put back to the end, as nothing is read again.
func isRewind(earlier, commit Commit, topic *topicDraft) bool {
	if earlier.Uncommitted || commit.Offset >= earlier.Offset {
		return false
	}
	log := logOf(topic.earlierLogs, commit.Partition)
	return !log.Seen || commit.Offset < log.Range.End
}

// firstCommit has lost nothing, even below the log start: that happened before we looked.
func (s *offsetsStep) firstCommit(read cluster.Commit, topic *topicDraft) Commit {
	start := logOf(topic.Logs, read.Partition).Range.Start
	return Commit{Partition: read.Partition, Offset: read.Offset, Next: max(read.Offset, start), MovedAt: s.now}
}

func (s *offsetsStep) followCommit(earlier Commit, read cluster.Commit, topic *topicDraft) Commit {
	if read.Offset == earlier.Offset && !earlier.Uncommitted {
		return earlier
	}
	commit := s.firstCommit(read, topic)
	commit.SeenToMove = true
	if read.Offset < earlier.Offset {
		return commit
	}

	commit.Next = max(read.Offset, earlier.Next)
	commit.Overtaken = earlier.Overtaken
	commit.Doubtful = min(earlier.Doubtful, commit.Next-commit.Offset)
	if commit.Next == earlier.Next {
		commit.Content = earlier.Content
	}
	return commit
}

// addUncommitted adds the partitions that are due and have no commit. They are
// kept through a rebalance or a restart, as a member may be crashing on them.
func (s *offsetsStep) addUncommitted(position *Position, before []Commit, topic *topicDraft, facts groupFacts) {
	committed := len(position.Commits)
	isCommitted := func(partition int32) bool {
		_, found := slices.BinarySearchFunc(position.Commits[:committed], partition, comparePartition)
		return found
	}

	assigned := facts.partitionsOf(position.Topic.Name).Value
	for _, partition := range duePartitions(assigned, position.FirstPartitions, int32(len(topic.Logs))) {
		if partition < 0 || isCommitted(partition) {
			continue
		}
		i, found := slices.BinarySearchFunc(before, partition, comparePartition)
		log := logOf(topic.Logs, partition).asOf(s.now)
		switch {
		case found && before[i].Uncommitted:
			position.Commits = append(position.Commits, before[i])
		case log.Known:
			begin := log.Value.End
			if partition >= position.FirstPartitions {
				// It was added while the group read the topic, so all of its records are due.
				begin = log.Value.Start
			}
			commit := s.firstCommit(cluster.Commit{Partition: partition, Offset: begin}, topic)
			commit.Uncommitted = true
			position.Commits = append(position.Commits, commit)
		}
	}
	if len(assigned) == 0 {
		for _, commit := range before {
			if commit.Uncommitted && !isCommitted(commit.Partition) {
				position.Commits = append(position.Commits, commit)
			}
		}
	}

	if len(position.Commits) > committed {
		slices.SortFunc(position.Commits, func(a, b Commit) int { return comparePartition(a, b.Partition) })
	}
}

// duePartitions adds to the assigned partitions those that the topic has gained.
// A member that hangs does not rejoin, so nobody is assigned them.
func duePartitions(assigned []int32, firstCount, count int32) []int32 {
	if len(assigned) == 0 {
		return nil
	}
	due := slices.Clip(assigned)
	for partition := firstCount; partition < count; partition++ {
		if _, isAssigned := slices.BinarySearch(assigned, partition); !isAssigned {
			due = append(due, partition)
		}
	}
	return due
}

func comparePartition(commit Commit, partition int32) int {
	return cmp.Compare(commit.Partition, partition)
}
