package collector

import (
	"cmp"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/text"
)

const idleGroupsNamed = 10

func useMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_consumergroup_topic_info",
			Help:   "Always 1. The state is running, stopped or idle.",
			Hold:   slowFact(positionIsRead),
			Series: labelPerPosition("state", func(p *model.Position) string { return p.Use.String() }),
		},
		{
			Name: "kafka_consumergroup_lag_cause_info",
			Help: "1 if the lag has a cause with an alert of its own: " +
				"coordinator, offline_partition, transaction or stall. Left out otherwise.",
			Hold:   slowFact(aBacklogIsRead),
			Series: labelPerPosition("cause", func(p *model.Position) string { return string(p.Cause) }),
		},
		{
			Name: "kafka_consumergroup_oldest_unread_offset",
			Help: "For a group that is stalled, stopped, or running over 45 seconds behind: " +
				"the record that holds it up, and the member that has its partition.",
			Hold: slowFact(positionIsRead),
			Series: Series{
				Labels:  []string{"consumergroup", "topic", "partition", "client_id", "host"},
				collect: collectOldestUnread,
			},
		},
		{
			Name:   "kafka_consumergroup_uncommitted_partitions",
			Help:   "Assigned or newly added partitions without a commit. Left out at 0.",
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.AssignedWithoutCommit()) }),
		},
		{
			Name: "kafka_consumergroup_unknown_start_partitions",
			Help: "Those of them that already held records when they were first seen assigned, " +
				"so that a member may have skipped these or hang on one. Left out at 0.",
			Traits: History,
			Hold:   badNews(positionIsRead),
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.UnknownStarts()) }),
		},
		{
			Name:   "kafka_consumergroup_out_of_range_partitions",
			Help:   "Partitions whose commit is past the end of the log. Left out at 0.",
			Hold:   badNews(positionIsRead),
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.OutOfRange()) }),
		},
		{
			Name: "kafka_consumergroup_unverified_partitions",
			Help: "Partitions where a running group stands before offsets that may all be markers and aborted " +
				"records, which grew over a minute after its commit. Left out at 0.",
			Traits: History,
			Hold:   badNews(positionIsRead),
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.Unverified()) }),
		},
		{
			Name:   "kafka_consumergroup_not_committing",
			Help:   "1 if the group has members and no commit at all, while records arrive. Left out otherwise.",
			Traits: History,
			Hold:   badNews(progressIsRead),
			Series: overPositions(func(v *View, g *model.Group) value {
				return onlyIf(g.NeverCommitted && v.Selected.count(g, (*model.Position).NotCommitting) > 0)
			}),
		},
		{
			Name:   "kafka_consumergroup_stopped_topics",
			Help:   "Topics that the group has stopped reading, and where records wait. Left out at 0.",
			Traits: History,
			Hold:   badNews(progressIsRead),
			Series: overPositions(func(v *View, g *model.Group) value {
				return unlessZero(v.Selected.count(g, (*model.Position).StoppedWithBacklog))
			}),
		},
		{
			Name: "kafka_consumergroup_offsets_retention_start_timestamp_seconds",
			Help: "For an empty group that has stopped: " +
				"the earliest time from which offsets.retention.minutes may be running.",
			Traits: History,
			Hold:   badNews(progressIsRead),
			Series: overPositions(offsetsRetentionStart),
		},
		{
			Name: "kafka_idle_groups",
			Help: "Groups that have never been seen to read a topic where a record has waited for 10 minutes.",
			Hold: badNews(allGroupsAreRead),
			Series: perCluster(func(v *View) value {
				idle := len(v.Selected.idleGroups())
				return maybe.If(idle > 0 || v.Model.SeesAllGroups(), float64(idle))
			}),
		},
		{
			Name:   "kafka_idle_group_backlog_seconds",
			Help:   "The least that an idle group's oldest unread record has waited. Only for the 10 youngest backlogs.",
			Hold:   badNews(positionIsRead),
			Series: Series{Labels: []string{"consumergroup", "topic"}, collect: collectYoungestIdle},
		},
	}
}

// labelPerPosition is an info series, which is left out where the label would be empty.
func labelPerPosition(label string, read func(*model.Position) string) Series {
	collect := func(v *View, out *sink) {
		for _, p := range v.Selected.positions {
			labelValue := read(p.Position)
			out.add(onlyIf(labelValue != ""), p.groupLabel, p.Topic.Label, labelValue)
		}
	}
	return Series{Labels: []string{"consumergroup", "topic", label}, collect: collect}
}

// overPositions is for a group's value that depends on which topics pass the filter.
func overPositions(read func(*View, *model.Group) value) Series {
	collect := func(v *View, out *sink) {
		for _, group := range v.Selected.Groups {
			out.add(read(v, group), group.Label)
		}
	}
	return Series{Labels: []string{"consumergroup"}, collect: collect}
}

func collectOldestUnread(v *View, out *sink) {
	for _, p := range v.Selected.positions {
		oldest := p.OldestUnread()
		if !oldest.Known {
			continue
		}
		partition := idLabel(oldest.Value.Partition)
		clientID := text.Label(oldest.Value.ClientID)
		host := text.Label(oldest.Value.Host)
		out.add(number(oldest.Value.Offset), p.groupLabel, p.Topic.Label, partition, clientID, host)
	}
}

func offsetsRetentionStart(v *View, group *model.Group) value {
	var earliest maybe.Of[model.Time]
	for position := range v.Selected.Positions(group) {
		if start := position.OffsetsRetentionStart(); start.Known {
			earliest = maybe.Known(min(start.Value, earliest.Or(start.Value)))
		}
	}
	return maybeNumber(maybe.Map(earliest, model.Time.Unix))
}

// idleGroup is a group with its youngest idle backlog.
type idleGroup struct {
	label   string
	topic   string
	backlog time.Duration
}

// findIdleGroups returns them youngest first.
func (s *Selection) findIdleGroups() []idleGroup {
	var idle []idleGroup
	for _, group := range s.Groups {
		var youngest maybe.Of[idleGroup]
		for position := range s.Positions(group) {
			backlog := position.IdleBacklog()
			if backlog.Known && (!youngest.Known || backlog.Value < youngest.Value.backlog) {
				youngest = maybe.Known(
					idleGroup{label: group.Label, topic: position.Topic.Label, backlog: backlog.Value},
				)
			}
		}
		if youngest.Known {
			idle = append(idle, youngest.Value)
		}
	}
	slices.SortFunc(idle, func(a, b idleGroup) int {
		return cmp.Or(cmp.Compare(a.backlog, b.backlog), cmp.Compare(a.label, b.label))
	})
	return idle
}

func collectYoungestIdle(v *View, out *sink) {
	idle := v.Selected.idleGroups()
	for _, group := range idle[:min(len(idle), idleGroupsNamed)] {
		out.add(maybe.Known(group.backlog.Seconds()), group.label, group.topic)
	}
}
