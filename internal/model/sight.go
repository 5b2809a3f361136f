package model

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// SeesAllGroups reports whether every group is listed, and its commits and logs are known.
func (inv *Inventory) SeesAllGroups() bool {
	return inv.AllGroupsRead && maybe.Is(inv.UnlistedOffsetsPartitions, 0) && !inv.HasUnreadGroups
}

// WouldKnowGroup reports whether a group of this name would be among the Groups, if there were one.
func (inv *Inventory) WouldKnowGroup(name string) bool {
	if !inv.UnlistedOffsetsPartitions.Known {
		return false
	}
	offsetsTopic := inv.Topic(cluster.OffsetsTopic)
	if offsetsTopic == nil {
		return inv.AllGroupsRead
	}
	return !slices.Contains(inv.unlisted, cluster.CoordinatorPartition(name, len(offsetsTopic.Partitions)))
}

func (g *Group) isPartlyUnread() bool {
	for i := range g.Positions.Value {
		if !g.Positions.Value[i].SeesLogs() {
			return true
		}
	}
	return !g.Positions.Known
}

// SeesLogs reports whether the range of every partition that the group reads is known.
func (p *Position) SeesLogs() bool {
	if p.Unread.Known {
		return true
	}
	isUnknown := func(commit history.Commit) bool { return !p.Topic.Logs.Of(commit.Partition).Known }
	return !slices.ContainsFunc(p.Commits(), isUnknown)
}

// HasHiddenBacklog reports whether records were waiting in a partition that can no longer be read.
func (p *Position) HasHiddenBacklog() bool {
	return slices.ContainsFunc(p.Commits(), func(commit history.Commit) bool {
		return commit.BacklogSince != history.Never && !p.Topic.Logs.Of(commit.Partition).Known
	})
}

// HasMoved reports whether we have seen a commit move.
func (p *Position) HasMoved() bool { return p.remembered.MovedAt != history.Never }

// MayBeInOldTrouble reports whether nothing that we have seen rules out a stall or a stop from before we began.
func (p *Position) MayBeInOldTrouble() bool {
	if p.group.Discarded {
		return false
	}
	isCaughtUp := maybe.Is(p.TimeLag(), 0)
	return p.remembered.UnknownStarts > 0 || !p.HasMoved() && !isCaughtUp
}
