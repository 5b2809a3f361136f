package model

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// judgeBacklogs finds the stalled partitions, the one to name, and what is to blame.
func (p *Position) judgeBacklogs() {
	at := p.group.at
	canStall := p.Use == history.Running && !p.group.NeverCommitted
	limit := p.remembered.StallLimit(at.settings)
	stalled := 0
	worstStall := -1
	mayBeStalled := p.remembered.UnknownStarts > 0

	for i := range p.Commits() {
		commit := &p.Commits()[i]
		backlog, exists := p.remembered.Backlog(i, p.Topic.Logs.Of(commit.Partition))
		if !exists {
			continue
		}
		// A record may have been waiting before the one that we are sure of.
		if !backlog.Verified() && at.now.Sub(commit.MovedAt) >= limit {
			mayBeStalled = true
		}
		if !backlog.Sure.Known {
			continue
		}

		obstacle := p.obstacleTo(commit, backlog)
		isOldest := maybe.Is(p.remembered.OldestPartition, commit.Partition)
		if isOldest || !p.HasBacklog {
			p.HasBacklog = true
			p.worst = i
			p.Cause = obstacle
		}

		switch {
		case !commit.StandsStill(at.now, limit):
		case obstacle == CauseOfflinePartition && !p.remembered.InTroubleByItself:
		case obstacle == CauseTransaction:
			p.Blocked++
		case canStall, p.crashesOn(commit):
			stalled++
			if worstStall < 0 || isOldest || commit.BacklogSince < p.Commits()[worstStall].BacklogSince {
				worstStall = i
			}
		}
	}

	seesAll := p.Unread.Known && (!canStall || !mayBeStalled)
	p.Stalled = maybe.If(seesAll || stalled > 0, stalled)
	if stalled > 0 {
		p.blameStall(worstStall)
	}
	if p.group.Halted() && !p.remembered.InTroubleByItself {
		p.Cause = CauseCoordinator
	}
	// An outage must not end the alert for lag that was there before it.
	if p.Cause == CauseOfflinePartition && p.remembered.InTroubleByItself {
		p.Cause = ""
	}
}

// crashesOn reports whether the members came back to a waiting record, and have lately left again without reading it.
// Each absence would otherwise end the stall, and each return the stop, so that neither lasted long enough to alert.
func (p *Position) crashesOn(commit *history.Commit) bool {
	at := p.group.at
	cameBackToIt := commit.BacklogSince < p.remembered.ReturnedAt
	mayComeBack := at.now.Sub(p.remembered.MembersAt) < at.settings.Restart
	return p.Use == history.Stopped && !p.group.NeverCommitted && cameBackToIt && mayComeBack
}

// blameStall makes a stall the cause only if nothing has lately interrupted it. One that
// ends every few minutes never lasts long enough to raise its own alert.
func (p *Position) blameStall(i int) {
	p.worst = i
	if p.hasStoodFor(p.group.at.settings.Moving) {
		p.Cause = CauseStall
	}
}

// obstacleTo returns what keeps a working consumer from the sure record of a backlog.
func (p *Position) obstacleTo(commit *history.Commit, backlog history.Backlog) Cause {
	if p.Topic.Partitions[commit.Partition].Offline() {
		return CauseOfflinePartition
	}
	stableOffset, isOpen := p.Topic.stableOffsets[commit.Partition]
	endsAtTransaction := isOpen && commit.Offset <= stableOffset && backlog.Sure.Value >= stableOffset
	// A record that was looked at is newer news than the last stable offset.
	if commit.Content == cluster.OpenTransaction || commit.Content == cluster.Unverified && endsAtTransaction {
		return CauseTransaction
	}
	return ""
}
