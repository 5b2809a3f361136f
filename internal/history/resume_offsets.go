package history

import (
	"maps"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	// An offline partition is taken to hold what was read so many times Settings.Grace before a restart.
	// That covers the age of the last save, and the restart itself.
	gracesForRestart = 5
	// One that could not be read before an absence, and is offline after it, is taken to have been so throughout.
	longestUnseenOutage = 24 * time.Hour
)

// absence is the time from an earlier process's last reading of the offsets to our first.
type absence struct {
	length   time.Duration
	readAt   Time
	settings Settings
}

// advanceAfterRestart is advance for the first reading of a process, which counts nothing of the absence as seen.
func (c Consumption) advanceAfterRestart(reading *cluster.Offsets, earlier cluster.Readings, at clock) Consumption {
	away := absence{length: max(0, at.now.Sub(c.ReadAt)), readAt: c.ReadAt, settings: at.settings}
	before := away.skip(c)
	if !away.isShort() && !slices.ContainsFunc(before.Groups, func(g Group) bool { return g.ValidAt != Never }) {
		// Groups may have come to the partitions that nobody lists now.
		before.UnlistedPartitions = reading.Groups.UnlistedPartitions
	}

	next := before.advance(reading, earlier, at)
	next.startRates()
	for key, topic := range next.Topics {
		topic.Silence = min(topic.Silence, c.Topics[key].Silence)
		next.Topics[key] = topic
	}
	return next
}

func (a absence) isShort() bool { return a.length <= gracesForRestart*a.settings.Grace }

// validAt returns Never for a commit or a log that may have moved far while we were away.
func (a absence) validAt(validAt Time, wasRead bool) Time {
	if a.isShort() || !wasRead && a.length <= longestUnseenOutage {
		return validAt
	}
	return Never
}

// skip returns a copy in which every wait has stood still.
func (a absence) skip(c Consumption) Consumption {
	c.Topics = maps.Clone(c.Topics)
	for key, topic := range c.Topics {
		topic.Logs = slices.Clone(topic.Logs)
		for i, log := range topic.Logs {
			topic.Logs[i].ValidAt = a.validAt(log.ValidAt, log.Current)
		}
		c.Topics[key] = topic
	}

	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		group := &c.Groups[i]
		group.ValidAt = a.validAt(group.ValidAt, group.Current)
		postpone(&group.RebalancedAt, a.length)
		group.Positions = slices.Clone(group.Positions)
		for p := range group.Positions {
			a.skipInPosition(&group.Positions[p])
		}
	}
	return c
}

func (a absence) skipInPosition(position *Position) {
	postpone(&position.MovedAloneAt, a.length)
	postpone(&position.RanAloneAt, a.length)
	postpone(&position.MembersAt, a.length)
	// Without a pace, a commit that has gone far meanwhile does not pass for a reset.
	position.Committed = Flow{}

	// Kafka may have held the group up while we were away. One that had stalled before stays so.
	position.Commits = slices.Clone(position.Commits)
	for i := range position.Commits {
		commit := &position.Commits[i]
		if commit.BacklogSince != Never && !commit.StandsStill(a.readAt, position.StallLimit(a.settings)) {
			postpone(&commit.BacklogSince, a.length)
			commit.HeldUpAt = commit.BacklogSince
		}
	}
}

// startRates begins their window at the last reading. It changes what that reading's step has just made.
func (c *Consumption) startRates() {
	c.Window = Window{EarlierStart: c.ReadAt, RecentStart: c.ReadAt}
	for _, topic := range c.Topics {
		for i := range topic.Logs {
			topic.Logs[i].Written = Flow{}
		}
	}
	for _, group := range c.Groups {
		for i := range group.Positions {
			group.Positions[i].Committed = Flow{}
		}
	}
}
