package collector

import (
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/text"
)

func groupMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_consumergroup_info",
			Help:   "Always 1, for each group that a broker lists.",
			Series: Series{Labels: []string{"consumergroup", "type", "state", "coordinator"}, collect: collectListings},
		},
		{
			Name:   "kafka_consumergroup_members",
			Help:   "Members of the group.",
			Series: perGroup(func(g *model.Group) value { return maybeNumber(g.MemberCount()) }),
		},
		{
			Name:   "kafka_consumergroup_coordinator_available",
			Help:   "0 while the group's offsets partition is leaderless or under min ISR.",
			Hold:   Hold{keeps: isZero, until: coordinatorIsKnown},
			Series: perGroup(func(g *model.Group) value { return maybeFlag(g.CoordinatorAvailable) }),
		},
		{
			Name:   "kafka_consumergroup_current_offset",
			Help:   "The committed offset.",
			Traits: PerPartition,
			Series: perCommit(func(p *model.Position, i int) value { return number(p.Commits()[i].Offset) }),
		},
		{
			Name: "kafka_consumergroup_lag",
			Help: "Offsets from the later of the commit and the log start to the high watermark. " +
				"For a share group, the broker's own figure.",
			Traits: PerPartition,
			Series: perCommit(func(p *model.Position, i int) value { return maybeNumber(p.CommitLag(i)) }),
		},
		{
			Name:   "kafka_consumergroup_current_offset_sum",
			Help:   "The committed offsets in the topic, added up.",
			Series: perPosition(sumOfCommits),
		},
		{
			Name:   "kafka_consumergroup_lag_sum",
			Help:   "Lag over the topic's committed partitions. Left out if any of them is unknown.",
			Series: perPosition(func(p *model.Position) value { return maybeNumber(p.Lag) }),
		},
	}
}

func collectListings(v *View, out *sink) {
	for _, group := range v.Selected.Groups {
		if !group.Listing.Known {
			continue
		}
		listing := group.Listing.Value
		coordinator := idLabel(listing.Coordinator)
		out.add(number(1), group.Label, text.Label(listing.Type), text.Label(listing.State), coordinator)
	}
}

func sumOfCommits(position *model.Position) value {
	var sum float64
	for _, commit := range position.Commits() {
		if !commit.Uncommitted {
			sum += float64(commit.Offset)
		}
	}
	return maybe.If(position.HasCommits(), sum)
}

func perGroup(read func(*model.Group) value) Series {
	collect := func(v *View, out *sink) {
		for _, group := range v.Selected.Groups {
			out.add(read(group), group.Label)
		}
	}
	return Series{Labels: []string{"consumergroup"}, collect: collect}
}

func perPosition(read func(*model.Position) value) Series {
	collect := func(v *View, out *sink) {
		for _, p := range v.Selected.positions {
			out.add(read(p.Position), p.groupLabel, p.Topic.Label)
		}
	}
	return Series{Labels: []string{"consumergroup", "topic"}, collect: collect}
}

// perCommit passes the index of a commit within its position.
func perCommit(read func(*model.Position, int) value) Series {
	collect := func(v *View, out *sink) {
		for _, p := range v.Selected.positions {
			for i := range p.Commits() {
				if commit := &p.Commits()[i]; !commit.Uncommitted {
					out.add(read(p.Position, i), p.groupLabel, p.Topic.Label, idLabel(commit.Partition))
				}
			}
		}
	}
	return Series{Labels: []string{"consumergroup", "topic", "partition"}, collect: collect}
}
