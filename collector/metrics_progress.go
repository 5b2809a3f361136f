package collector

import (
	"math"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func progressMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_consumergroup_lag_seconds",
			Help:   "How long the oldest unread record had waited at the last poll. 0 when caught up.",
			Series: perPosition(func(p *model.Position) value { return seconds(p.TimeLag()) }),
		},
		{
			Name:   "kafka_consumergroup_stalled_partitions",
			Help:   "Partitions with a readable backlog, and a commit that has not moved for 45 seconds.",
			Traits: History,
			Series: perPosition(func(p *model.Position) value { return maybeNumber(p.Stalled) }),
		},
		{
			Name:   "kafka_consumergroup_transaction_blocked_partitions",
			Help:   "Partitions where the commit stands at an open transaction. Left out at 0.",
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.Blocked) }),
		},
		{
			Name:   "kafka_consumergroup_topic_left",
			Help:   "1 if the group's members are no longer assigned the topic. Left out otherwise.",
			Series: perPosition(func(p *model.Position) value { return onlyIf(p.Unassigned()) }),
		},
		{
			Name:   "kafka_consumergroup_catching_up",
			Help:   "1 if its lag in seconds has reached a new low in the last 2 minutes. Left out otherwise.",
			Series: perPosition(func(p *model.Position) value { return onlyIf(p.CatchingUp) }),
		},
		{
			Name:   "kafka_consumergroup_retention_margin_seconds",
			Help:   "How long until retention.ms may delete the oldest unread record. Left out when caught up.",
			Series: perPosition(func(p *model.Position) value { return seconds(p.RetentionMargin()) }),
		},
		{
			Name: "kafka_consumergroup_retention_used_ratio",
			Help: "The backlog's age over retention.ms, or its size over retention.bytes if that is more. " +
				"Left out at 0.",
			Series: perPosition(func(p *model.Position) value {
				used := p.RetentionUsed().Or(0)
				return maybe.If(used > 0, math.Round(used*1e4)/1e4)
			}),
		},
		{
			Name:   "kafka_consumergroup_skipped_offsets_total",
			Help:   "Offsets deleted before the group committed them. Left out for compacted topics.",
			Traits: History | Counter,
			Series: perPosition(func(p *model.Position) value { return maybeNumber(p.Skipped()) }),
		},
		{
			Name:   "kafka_consumergroup_last_rewind_timestamp_seconds",
			Help:   "When a commit last went backwards. Left out if none has.",
			Traits: History,
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.RewoundAt().Unix()) }),
		},
		{
			Name:   "kafka_consumergroup_rebalancing",
			Help:   "1 if it rebalanced, or its members changed, in the last 7 minutes. Left out otherwise.",
			Traits: History,
			Series: perGroup(func(g *model.Group) value { return onlyIf(g.Rebalancing) }),
		},
		{
			Name: "kafka_consumergroup_idle_since_timestamp_seconds",
			Help: "For a group without members: when it last had any or moved a commit, " +
				"or else when we first saw it.",
			Traits: History,
			Series: Series{Labels: []string{"consumergroup"}, collect: collectIdleSince},
		},
		{
			Name:   "kafka_offsets_retention_seconds",
			Help:   "How long a group without members keeps its commits.",
			Traits: live,
			Series: perCluster(func(v *View) value { return seconds(v.Model.OffsetsRetention) }),
		},
	}
}

// collectIdleSince leaves out a group that has no commits to lose.
func collectIdleSince(v *View, out *sink) {
	for _, group := range v.Selected.Groups {
		if group.IdleSince.Known && v.Selected.hasPositions(group) {
			out.add(number(group.IdleSince.Value.Unix()), group.Label)
		}
	}
}
