// Package progress follows groups from poll to poll: how long their records
// have waited, and whether they stall, rewind, rebalance or are overtaken.
package progress

import (
	"math"
	"slices"
	"strings"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// These are counted in polls, 15 s apart by default.
const (
	// A marker follows its records within transaction.timeout.ms, a minute by default.
	markerPolls = 4
	// A consumer that committed this recently is expected to move on.
	movingPolls = 40
	// One gain excuses a consumer that commits less often than we poll.
	gainingPolls = 8
	// Consumers commit at least this often, so each such period has a low.
	lowPolls = 20
	// A member that keeps missing its poll deadline, 5 minutes by default, leaves again within this.
	unsettledPolls = 28
)

// Tracker holds the history of every partition that a group reads. Its zero value is ready.
type Tracker struct {
	topics       map[string]*topicHistory
	polls, round int
}

type topicHistory struct {
	id        [16]byte
	timelines []timeline
}

// Poll is the work on one reading.
type Poll struct {
	*Tracker
	now, interval int64
	// vague holds the positions whose wait is not known well enough yet.
	vague []position
}

// position is a group in a topic, with what is needed to judge it.
type position struct {
	*cluster.TopicCommits
	logs      cluster.LogReader
	timelines []timeline
	before    cluster.Progress
}

// Advance compares a reading, not yet published, with the one before it, and fills in its progress.
func (t *Tracker) Advance(state cluster.State, before *cluster.Offsets, now time.Time, interval time.Duration) *Poll {
	poll := &Poll{Tracker: t, now: now.UnixMilli(), interval: interval.Milliseconds()}
	t.polls++
	earlier := t.topics
	t.topics = make(map[string]*topicHistory, len(earlier))
	oldGroups := before.Groups
	for g := range state.Offsets.Groups {
		group := &state.Offsets.Groups[g]
		old := seek(&oldGroups, group.Name, func(g *cluster.Group) string { return g.Name })
		if !group.Current {
			group.Topics = cloneCommits(group.Topics) // They are shared with the last snapshot.
		}
		active := group.Members > 0 || old == nil
		var oldTopics []cluster.TopicCommits
		if old != nil {
			oldTopics = old.Topics
		}
		for i := range group.Topics {
			commits := &group.Topics[i]
			oldCommits := seek(&oldTopics, commits.Topic, func(c *cluster.TopicCommits) string { return c.Topic })
			topic := state.Topology.Topic(commits.Topic)
			if topic == nil {
				continue
			}
			commits.Topic = topic.Name // One copy serves every group.
			oldLogs := before.Logs[topic.Name]
			if oldCommits == nil || oldLogs.TopicID != topic.ID {
				oldCommits, oldLogs = &cluster.TopicCommits{}, cluster.TopicLogs{}
			}
			p := position{commits, state.Logs(topic), poll.history(state, topic, earlier).timelines, oldCommits.Progress}
			active = poll.follow(p, group, oldCommits.Commits, oldLogs.Partitions) || active
			if !poll.settle(p) {
				poll.vague = append(poll.vague, p)
			}
		}
		followMembership(group, old, active, now)
	}
	return poll
}

// seek advances through a sorted slice to the item of this name, if it is there.
func seek[T any](items *[]T, name string, nameOf func(*T) string) *T {
	for ; len(*items) > 0; *items = (*items)[1:] {
		if order := strings.Compare(nameOf(&(*items)[0]), name); order == 0 {
			return &(*items)[0]
		} else if order > 0 {
			break
		}
	}
	return nil
}

func cloneCommits(topics []cluster.TopicCommits) []cluster.TopicCommits {
	topics = slices.Clone(topics)
	for i := range topics {
		topics[i].Commits = slices.Clone(topics[i].Commits)
	}
	return topics
}

// history returns a topic's timelines, brought up to this poll. A topic that no group reads has none.
func (p *Poll) history(state cluster.State, topic *cluster.Topic, earlier map[string]*topicHistory) *topicHistory {
	if history := p.topics[topic.Name]; history != nil {
		return history
	}
	history := earlier[topic.Name]
	if history == nil || history.id != topic.ID {
		history = &topicHistory{id: topic.ID}
	}
	history.timelines = append(history.timelines, make([]timeline, max(0, len(topic.Partitions)-len(history.timelines)))...)
	logs := state.Logs(topic)
	for i := range topic.Partitions {
		if log, known := logs.Log(int32(i)); known {
			history.timelines[i].observe(log.End, p.now)
		}
	}
	p.topics[topic.Name] = history
	return history
}

// follow carries each commit's story forward, and reports whether any moved.
func (p *Poll) follow(at position, group *cluster.Group, oldCommits []cluster.Commit, oldLogs []cluster.Log) (moved bool) {
	at.Progress = cluster.Progress{Left: at.before.Left, Skipped: at.before.Skipped, RewoundAt: at.before.RewoundAt}
	for i := range at.Commits {
		commit := &at.Commits[i]
		for len(oldCommits) > 0 && oldCommits[0].Partition < commit.Partition {
			oldCommits = oldCommits[1:]
		}
		seen := len(oldCommits) > 0 && oldCommits[0].Partition == commit.Partition
		still := seen && oldCommits[0].Offset == commit.Offset
		if still {
			*commit = oldCommits[0]
		} else if moved = true; seen && commit.Offset < oldCommits[0].Offset {
			at.RewoundAt = p.now / 1000
		}
		// The log start is the last poll's: the commit was read before this one's, and may have passed it since.
		if int(commit.Partition) < len(oldLogs) {
			at.Overtaken += max(0, oldLogs[commit.Partition].Start-commit.Offset)
		}
		log, known := at.logs.Log(commit.Partition)
		if !known {
			commit.CaughtUp = commit.CaughtUp || !still // So that it is judged once the log is known.
			continue
		}
		if still {
			commit.Still = increment(commit.Still)
		}
		lag, _ := at.logs.Lag(at.TopicCommits, i)
		if !still || commit.CaughtUp {
			// Only a lone offset that arrives well after the last commit is surely a record.
			commit.OnMarker = lag == 1 && commit.Still < markerPolls
		}
		commit.CaughtUp = lag == 0
		if commit.Waiting = increment(commit.Waiting); commit.CaughtUp || commit.Next(log) >= log.End {
			commit.Waiting = 0
		}
		if timeline := &at.timelines[commit.Partition]; commit.Still < movingPolls {
			timeline.keepFrom = min(timeline.keepFrom, commit.Offset)
		}
	}
	at.Skipped += max(0, at.Overtaken-at.before.Overtaken)
	if group.Assigned != nil {
		_, assigned := slices.BinarySearchFunc(group.Assigned, at.Topic, func(a cluster.Assignment, topic string) int { return strings.Compare(a.Topic, topic) })
		at.Left = !assigned
	} else if moved {
		at.Left = false
	}
	return moved
}

func followMembership(group, old *cluster.Group, active bool, now time.Time) {
	if old != nil {
		group.ActiveAt, group.Unsettled = old.ActiveAt, max(old.Unsettled, 1)-1
		if group.Members == cluster.Unknown {
			group.Membership = old.Membership
		}
	}
	if active {
		group.ActiveAt = now.Unix()
	}
	if group.Rebalancing() || old != nil && old.Membership != group.Membership {
		group.Unsettled = unsettledPolls
	}
}

func increment(count uint8) uint8 { return min(count, math.MaxUint8-1) + 1 }
