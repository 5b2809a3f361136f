package model

import (
	"cmp"
	"time"

	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Miss is how a group misses the objective that the policy gives it.
type Miss struct {
	Reason Reason
	Lag    time.Duration
	Pages  bool
}

// Reason says why a group misses its objective.
type Reason string

// The reasons, of which only one is given at a time.
const (
	Lagging Reason = "lagging"
	Stalled Reason = "stalled"
	Stopped Reason = "stopped"
)

// MaxLag is the group's own, or else the default.
func (g *Group) MaxLag() time.Duration { return cmp.Or(g.Terms.MaxLag, g.at.policy.DefaultMaxLag()) }

// HasOwnObjective reports whether an entry holds the group to a max_lag, if only by asking for pages.
func (g *Group) HasOwnObjective() bool { return g.Terms.MaxLag > 0 || g.Terms.Page }

// HasObjective reports whether the policy holds it to its own max_lag, or to the default.
func (g *Group) HasObjective() bool { return g.HasOwnObjective() || g.at.policy.SetsDefaultMaxLag() }

// isHeldToObjective is true of an idle group only if it has a max_lag of its own.
func (p *Position) isHeldToObjective() bool {
	g := p.group
	if p.Use == history.Idle {
		return g.Terms.MaxLag > 0 && !g.Discarded
	}
	return g.HasObjective()
}

// Overdue is the lag of a group that runs or has an objective, if that is over its max_lag.
func (p *Position) Overdue() maybe.Of[time.Duration] {
	if !p.HasBacklog && p.remembered.MinTimeLag == 0 || p.Ignored() {
		return maybe.Of[time.Duration]{}
	}
	lag := p.MinTimeLag()
	isJudged := p.Use == history.Running || p.isHeldToObjective()
	return maybe.If(isJudged && lag > p.group.MaxLag(), lag)
}

// Miss is known for a group that is over its objective, unless that is an outage's doing.
func (p *Position) Miss() maybe.Of[Miss] {
	overdue := p.Overdue()
	if !overdue.Known || !p.isHeldToObjective() || p.ownLag(overdue.Value) <= p.group.MaxLag() {
		return maybe.Of[Miss]{}
	}
	return maybe.Known(Miss{
		Reason: p.reasonFor(overdue.Value),
		Lag:    overdue.Value,
		Pages:  p.group.Terms.Page && !p.Topic.Terms.Expendable,
	})
}

// ownLag leaves out what an outage has added. That pages by itself, and only once.
func (p *Position) ownLag(lag time.Duration) time.Duration {
	at := p.group.at
	if excuse := p.remembered.Excuse; excuse.Holds(at.now, at.settings) {
		return excuse.OwnLag
	}
	return lag
}

// reasonFor does not wait until a stall is certain, as a short objective is missed before that.
func (p *Position) reasonFor(lag time.Duration) Reason {
	switch {
	case p.Stalled.Or(0) > 0:
		return Stalled
	case p.Use != history.Running:
		return Stopped
	case p.HasBacklog && p.Cause == "" && p.hasStoodFor(lag/2):
		return Stalled
	default:
		return Lagging
	}
}

// hasStoodFor reports whether the commit before the oldest record has done so, or for as long as we have watched.
func (p *Position) hasStoodFor(duration time.Duration) bool {
	commit := p.Commits()[p.worst]
	activeAt := commit.QueuedAt
	if commit.SeenToMove {
		activeAt = max(activeAt, commit.MovedAt)
	}
	return p.group.at.now.Sub(activeAt) >= duration
}
