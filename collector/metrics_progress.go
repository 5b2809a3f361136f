package collector

import "math"

func progressMetrics() []Metric {
	return []Metric{
		perPosition("kafka_consumergroup_lag_seconds", "How long the oldest unread record had waited at the last poll. 0 when caught up.", 0,
			func(_ *View, p *Position) (float64, bool) { return p.Waited.Seconds(), p.WaitKnown && p.LagKnown }),
		perPosition("kafka_consumergroup_stalled_partitions", "Partitions with a readable backlog, and a commit that has not moved for three polls.", History,
			func(_ *View, p *Position) (float64, bool) { return float64(p.Stalled), p.LagKnown || p.Stalled > 0 }),
		perPosition("kafka_consumergroup_transaction_blocked_partitions", "Partitions where the commit stands at an open transaction. Left out at 0.", 0,
			func(_ *View, p *Position) (float64, bool) { return float64(p.Blocked), p.Blocked > 0 }),
		perPosition("kafka_consumergroup_topic_left", "1 if the group's members are no longer assigned the topic. Left out otherwise.", 0,
			func(_ *View, p *Position) (float64, bool) { return 1, p.Left }),
		perPosition("kafka_consumergroup_catching_up", "1 if its lag in seconds has lately been shrinking. Left out otherwise.", 0,
			func(_ *View, p *Position) (float64, bool) { return 1, p.Gaining > 0 && p.Waited > 0 }),
		perPosition("kafka_consumergroup_retention_margin_seconds", "How long until retention.ms may delete the oldest unread record. Left out when caught up.", 0,
			func(_ *View, p *Position) (float64, bool) {
				retention := p.topic.config.Retention
				return max(0, retention-p.Waited).Seconds(), retention > 0 && p.Waited > 0 && p.LagKnown
			}),
		perPosition("kafka_consumergroup_retention_used_ratio", "The backlog's age over retention.ms, or its size over retention.bytes if that is more. Left out at 0.", 0,
			func(v *View, p *Position) (float64, bool) {
				used, known := v.RetentionUsed(p.topic.logs, p.topic.config, p.TopicCommits)
				return math.Round(used*1e4) / 1e4, known && used > 0
			}),
		perPosition("kafka_consumergroup_skipped_offsets_total", "Offsets deleted before the group committed them. Left out for compacted topics.", History|Counter,
			func(_ *View, p *Position) (float64, bool) { return float64(p.Skipped), p.topic.config.Deletes }),
		perPosition("kafka_consumergroup_last_rewind_timestamp_seconds", "When a commit last went backwards. Left out if none has.", History,
			func(_ *View, p *Position) (float64, bool) { return float64(p.RewoundAt), p.RewoundAt > 0 }),
		perGroup("kafka_consumergroup_rebalancing", "1 if it rebalanced, or its members changed, within the last 28 polls. Left out otherwise.", History,
			func(g *GroupRollup) (float64, bool) { return 1, g.Unsettled > 0 }),
		perGroup("kafka_consumergroup_idle_since_timestamp_seconds", "For a group without members: when it last had any or moved a commit, or else when we first saw it.", History,
			func(g *GroupRollup) (float64, bool) {
				return float64(g.ActiveAt), g.Members == 0 && len(g.Positions) > 0
			}),
		{
			Name: "kafka_offsets_retention_seconds", Help: "How long a group without members keeps its commits.", Traits: live,
			collect: func(v *View, out *series) {
				if v.BrokerConfigs != nil {
					out.add(v.BrokerConfigs.OffsetsRetention.Seconds())
				}
			},
		},
	}
}
