package model

import (
	"slices"

	"example.com/kafka-lookout/internal/history"
)

// MayBeOnlyMarkers reports whether the time lag is unknown for want of a look at the batches.
func (p *Position) MayBeOnlyMarkers() bool {
	return p.Unread.Known && !p.TimeLag().Known && !p.Searching() && p.remembered.Unverifiable
}

// BeyondTransaction reports whether a commit lies past the start of an open transaction, where no look helps.
func (p *Position) BeyondTransaction() bool {
	return slices.ContainsFunc(p.Commits(), func(commit history.Commit) bool {
		stableOffset, isOpen := p.Topic.stableOffsets[commit.Partition]
		return isOpen && commit.Next > stableOffset
	})
}

// Unverified counts the partitions where a running group may have stalled, and we are not allowed to look.
func (p *Position) Unverified() int {
	if p.remembered.Suspect == 0 || !p.mayHaveUnseenStall() || p.BeyondTransaction() {
		return 0
	}
	return int(p.remembered.Suspect)
}

// UnknownStarts counts the partitions without a commit where a member either began after the records, or hangs on one.
func (p *Position) UnknownStarts() int {
	if p.remembered.UnknownStarts == 0 || !p.mayHaveUnseenStall() || p.NotCommitting() {
		return 0
	}
	return int(p.remembered.UnknownStarts)
}

func (p *Position) mayHaveUnseenStall() bool {
	isOnlyLooking := p.group.ThrowAway && p.group.NeverCommitted
	return p.Use == history.Running && p.Cause == "" && !isOnlyLooking && !p.Ignored()
}

// HasUncommittedRecords reports whether an assigned partition without a commit holds any record.
func (p *Position) HasUncommittedRecords() bool {
	return slices.ContainsFunc(p.Commits(), func(commit history.Commit) bool {
		log := p.Topic.Logs.Of(commit.Partition).Value
		return commit.Uncommitted && log.End > log.Start
	})
}

// AwaitsCommit reports whether the next commit would change how the group is judged: it would
// show that one without members runs, or that old timestamps are not the group's lag.
func (p *Position) AwaitsCommit() bool {
	if p.Use != history.Running {
		return p.remembered.MovedAloneAt != history.Never
	}
	return p.Behind() && !p.HasMoved()
}
