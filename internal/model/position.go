package model

import (
	"slices"
	"strings"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Position is where a group stands in one topic.
type Position struct {
	Topic *Topic
	// Lag is in offsets, over the committed partitions. It is unknown if there are none.
	Lag maybe.Of[int64]
	// Unread adds what has arrived on the assigned partitions without a commit.
	Unread maybe.Of[int64]
	// Stalled counts the partitions that a running group could read and does not.
	Stalled maybe.Of[int]
	// Blocked counts those where it stands at an open transaction instead.
	Blocked int
	// Uncommitted counts the assigned partitions without a commit.
	Uncommitted int

	Use   history.Use
	Cause Cause
	// HasBacklog is set if a sure record is waiting.
	HasBacklog bool

	group      *Group
	remembered *history.Position
	// worst is the index of the commit to name in an alert, if HasBacklog.
	worst int
}

// Cause is a reason for lag that has an alert of its own. It is empty if there is none.
type Cause string

// The causes.
const (
	CauseCoordinator      Cause = "coordinator"
	CauseOfflinePartition Cause = "offline_partition"
	CauseTransaction      Cause = "transaction"
	CauseStall            Cause = "stall"
)

// Commits returns the commits, sorted by partition. Those marked Uncommitted are not Kafka's.
func (p *Position) Commits() []history.Commit { return p.remembered.Commits }

// HasCommits reports whether the group has committed any partition of the topic.
func (p *Position) HasCommits() bool { return p.Uncommitted < len(p.Commits()) }

// CommitLag is the lag in offsets of the i-th commit.
func (p *Position) CommitLag(i int) maybe.Of[int64] {
	return p.remembered.Lag(i, p.Topic.Logs.Of(p.remembered.Commits[i].Partition))
}

// TimeLag is how long the oldest unread record had waited at the last poll.
func (p *Position) TimeLag() maybe.Of[time.Duration] {
	if !p.Unread.Known {
		return maybe.Of[time.Duration]{}
	}
	return p.remembered.TimeLag
}

// MinTimeLag is the time lag or, where that is unknown, the least that it can be.
func (p *Position) MinTimeLag() time.Duration {
	if p.group.NeverCommitted {
		return 0
	}
	return p.TimeLag().Or(p.remembered.MinTimeLag)
}

// Searching reports whether the age of the backlog is still being searched for.
func (p *Position) Searching() bool {
	return p.remembered.Unresolved || p.remembered.Unverifiable && p.group.at.consumption.SearchUnfinished
}

// Behind reports whether a running group is no longer keeping up.
func (p *Position) Behind() bool {
	return p.Use == history.Running && p.MinTimeLag() > p.group.at.settings.Behind
}

// Unassigned reports whether the group's members have left the topic for others.
func (p *Position) Unassigned() bool { return p.remembered.Unassigned }

// OutOfRange counts the commits past the end of their log.
func (p *Position) OutOfRange() int {
	if p.group.Discarded {
		return 0
	}
	return int(p.remembered.OutOfRange)
}

// RewoundAt is when a commit last went backwards, or history.Never.
func (p *Position) RewoundAt() history.Time {
	if p.group.Discarded {
		return history.Never
	}
	return p.remembered.RewoundAt
}

// OldestUnread is the record that a group is held up by.
type OldestUnread struct {
	Partition int32
	Offset    int64
	// ClientID and Host are those of the member that holds the partition, if any does.
	ClientID string
	Host     string
}

// OldestUnread is known for a group that is stalled, behind or stopped.
func (p *Position) OldestUnread() maybe.Of[OldestUnread] {
	inTrouble := p.Stalled.Or(0) > 0 || p.Behind() || p.StoppedWithBacklog() || p.Overdue().Known
	if !p.HasBacklog || !inTrouble {
		return maybe.Of[OldestUnread]{}
	}
	commit := p.Commits()[p.worst]
	oldest := OldestUnread{Partition: commit.Partition, Offset: commit.Next}
	if log := p.Topic.Logs.Of(commit.Partition).Value; commit.HasUnknownStart(log) {
		// Whoever skipped to a later offset could lose records.
		oldest.Offset = log.Start
	}

	members := p.group.Members().Value
	holds := func(member cluster.Member) bool { return member.IsAssigned(p.Topic.Name, commit.Partition) }
	if i := slices.IndexFunc(members, holds); i >= 0 {
		oldest.ClientID = members[i].ClientID
		oldest.Host = strings.TrimPrefix(members[i].Host, "/")
	}
	return maybe.Known(oldest)
}

func (inv *Inventory) newPositions(group *Group) []Position {
	remembered := group.remembered.Positions
	positions := make([]Position, 0, len(remembered))
	for i := range remembered {
		if topic := inv.Topic(remembered[i].Topic.Name); topic != nil {
			positions = append(positions, newPosition(group, &remembered[i], topic))
		}
	}
	return positions
}

func newPosition(group *Group, remembered *history.Position, topic *Topic) Position {
	p := Position{Topic: topic, Use: remembered.Use, group: group, remembered: remembered}
	if group.Discarded {
		p.Use = history.Idle
	}
	p.addUpLag()
	p.judgeBacklogs()
	return p
}

func (p *Position) addUpLag() {
	committed := maybe.Known[int64](0)
	uncommitted := maybe.Known[int64](0)
	for i := range p.Commits() {
		if p.Commits()[i].Uncommitted {
			p.Uncommitted++
			uncommitted = maybe.Sum(uncommitted, p.CommitLag(i))
		} else {
			committed = maybe.Sum(committed, p.CommitLag(i))
		}
	}
	if p.HasCommits() {
		p.Lag = committed
	}
	if !p.group.NeverCommitted {
		p.Unread = maybe.Sum(committed, uncommitted)
	}
}
