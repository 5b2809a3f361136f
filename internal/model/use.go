package model

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Use is running, stopped or idle.
type Use = history.Use

// Time is a moment in Unix milliseconds.
type Time = history.Time

// Idle is the use of a group that was never seen to run.
const Idle = history.Idle

// Use returns the first of running, stopped and idle that holds for any of its topics.
func (g *Group) Use() history.Use {
	if g.Listing.Known && g.Listing.Value.HasMembers() {
		return history.Running
	}
	use := history.Idle
	if g.Discarded {
		return use
	}
	for i := range g.remembered.Positions {
		use = max(use, g.remembered.Positions[i].Use)
	}
	return use
}

func neverCommitted(group *history.Group) bool {
	isCommitted := func(commit history.Commit) bool { return !commit.Uncommitted }
	for i := range group.Positions {
		if slices.ContainsFunc(group.Positions[i].Commits, isCommitted) {
			return false
		}
	}
	return len(group.Positions) > 0
}

// NotCommitting reports whether a record has waited for a group with members that has never committed.
func (p *Position) NotCommitting() bool {
	g := p.group
	if !g.NeverCommitted || g.ThrowAway || p.Topic.Terms.Ignore {
		return false
	}
	standsStill := func(commit history.Commit) bool { return commit.StandsStill(g.at.now, g.at.settings.Stall) }
	return p.Cause == "" && slices.ContainsFunc(p.Commits(), standsStill)
}

// AssignedWithoutCommit counts such partitions while the group runs.
func (p *Position) AssignedWithoutCommit() int {
	if p.Use != history.Running {
		return 0
	}
	return p.Uncommitted
}

// StoppedWithBacklog reports whether the group used to read the topic, and records now wait for it.
func (p *Position) StoppedWithBacklog() bool {
	return p.Use == history.Stopped && p.HasBacklog && p.Cause != CauseCoordinator && !p.Topic.Terms.Ignore
}

// IdleBacklog is the age of the backlog of an idle group. It is unknown while that is
// so young that the group may only be waiting for its next commit, and if the policy settles it.
func (p *Position) IdleBacklog() maybe.Of[time.Duration] {
	age := p.MinTimeLag()
	if p.Use != history.Idle || p.group.Discarded || age < p.group.at.settings.Moving || p.Ignored() {
		return maybe.Of[time.Duration]{}
	}

	isSettled := p.group.Terms.MaxLag > 0 || p.group.HasObjective() && age < p.group.MaxLag()
	// Where retention is shorter than the objective, deletion keeps the lag within it.
	isExpiring := p.NearDataLoss() && !p.Overdue().Known
	return maybe.If(!isSettled || isExpiring, age)
}

// OffsetsRetentionStart is the earliest time from which Kafka may be counting
// offsets.retention.minutes. It is known for an empty group that has stopped on the topic.
func (p *Position) OffsetsRetentionStart() maybe.Of[history.Time] {
	group := p.group
	if p.Use != history.Stopped || !group.IdleSince.Known || !p.HasCommits() || p.Topic.Terms.Ignore {
		return maybe.Of[history.Time]{}
	}

	switch group.Listing.Value.Type {
	case cluster.ShareGroup:
		return maybe.Of[history.Time]{} // Its offsets never expire.
	case cluster.ClassicGroup:
		return group.IdleSince
	}
	// Each partition expires from its own last commit. One that repeats an offset cannot be seen.
	start := group.IdleSince.Value
	for _, commit := range p.Commits() {
		if !commit.Uncommitted {
			start = min(start, commit.MovedAt)
		}
	}
	return maybe.Known(start)
}
