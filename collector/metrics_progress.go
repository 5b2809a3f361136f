package collector

import (
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func progressMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_consumergroup_lag_seconds",
			Help:   "How long the oldest unread record had waited at the last poll. 0 when caught up.",
			Hold:   Hold{keeps: isBehind, until: progressIsRead},
			Series: perPosition(func(p *model.Position) value { return seconds(p.TimeLag()) }),
		},
		{
			Name: "kafka_consumergroup_min_lag_seconds",
			Help: "Where lag in seconds is unknown, the least that it can be. Left out at 0.",
			Hold: badNews(progressIsRead),
			Series: perPosition(func(p *model.Position) value {
				return seconds(maybe.If(!p.TimeLag().Known && p.MinTimeLag() > 0, p.MinTimeLag()))
			}),
		},
		{
			Name: "kafka_consumergroup_stalled_partitions",
			Help: "Partitions where a record has waited at the unmoved commit of a running group for 45 seconds, " +
				"or for up to 5 minutes if the group commits seldom.",
			Traits: History,
			Hold:   badNews(progressIsRead),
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
			Name: "kafka_consumergroup_catching_up",
			Help: "1 while its commits move, and its lag in seconds falls or it will catch up " +
				"before retention deletes. Left out otherwise.",
			Hold:   slowFact(aBacklogIsRead),
			Series: perPosition(func(p *model.Position) value { return onlyIf(p.CatchingUp()) }),
		},
		{
			Name:   "kafka_consumergroup_retention_margin_seconds",
			Help:   "How long until retention.ms may delete the oldest unread record. Left out while it keeps up.",
			Series: perPosition(func(p *model.Position) value { return seconds(p.RetentionMargin()) }),
		},
		{
			Name: "kafka_consumergroup_retention_used_ratio",
			Help: "An unread record's wait over its wait plus its time left, in the worst partition, " +
				"or the backlog's size over retention.bytes if that is more. Left out at 0.",
			Hold: Hold{keeps: isPastHalf, until: progressIsRead},
			Series: perPosition(func(p *model.Position) value {
				used := p.RetentionUsed().Or(0)
				return rounded(maybe.If(used > 0, used))
			}),
		},
		{
			Name: "kafka_consumergroup_near_data_loss_ratio",
			Help: "The same, while it is over 0.75.",
			Hold: badNews(progressIsRead),
			Series: perPosition(func(p *model.Position) value {
				return rounded(maybe.If(p.NearDataLoss(), p.RetentionUsed().Value))
			}),
		},
		{
			Name:   "kafka_consumergroup_skipped_offsets_total",
			Help:   "Offsets deleted before the group committed them. Left out for compacted topics.",
			Traits: History | Counter,
			Series: perPosition(func(p *model.Position) value { return maybeNumber(p.Skipped()) }),
		},
		{
			Name:   "kafka_consumergroup_last_loss_timestamp_seconds",
			Help:   "When records were last deleted before a running or stopped group read them. Left out if never.",
			Traits: History,
			Hold:   badNews(positionIsRead),
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.LostAt().Unix()) }),
		},
		{
			Name:   "kafka_consumergroup_last_rewind_timestamp_seconds",
			Help:   "When a commit last went backwards. Left out if none has.",
			Traits: History,
			Hold:   badNews(positionIsRead),
			Series: perPosition(func(p *model.Position) value { return unlessZero(p.RewoundAt().Unix()) }),
		},
		{
			Name:   "kafka_consumergroup_rebalancing",
			Help:   "1 if it rebalanced, or its members changed, in the last 7 minutes. Left out otherwise.",
			Traits: History,
			Hold:   badNews(groupsAreListed),
			Series: perGroup(func(g *model.Group) value { return onlyIf(g.Rebalancing) }),
		},
		{
			Name: "kafka_consumergroup_idle_since_timestamp_seconds",
			Help: "For a group without members: when it last had any or moved a commit, " +
				"or else when we first saw it.",
			Traits: History,
			Series: overPositions(idleSince),
		},
		{
			Name:   "kafka_offsets_retention_seconds",
			Help:   "How long a group without members keeps its commits.",
			Traits: live,
			Hold:   slowFact(offsetsRetentionIsRead),
			Series: perCluster(func(v *View) value { return seconds(v.Model.OffsetsRetention) }),
		},
	}
}

// idleSince leaves out a group that has no commits to lose.
func idleSince(v *View, group *model.Group) value {
	if !group.IdleSince.Known || v.Selected.count(group, (*model.Position).HasCommits) == 0 {
		return value{}
	}
	return number(group.IdleSince.Value.Unix())
}
