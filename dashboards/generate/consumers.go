package main

func consumersBoard() *board {
	const (
		// doublequote escapes the quotes that a group's name may hold.
		group   = `{consumergroup=${group:doublequote}}`
		inTopic = `{consumergroup=${group:doublequote},topic="$topic"}`
		link    = "/d/kafka-lookout-consumers?${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}" +
			"&var-group=${__data.fields.consumergroup:percentencode}&var-topic=${__data.fields.topic:percentencode}"
		waits = "kafka_consumergroup_lag_seconds unless kafka_consumergroup_topic_left"
	)
	b := newBoard("consumers", "Consumers", "The worst groups, then one group by topic and partition.")
	b.variable("group", "Group", `label_values(kafka_consumergroup_lag_sum{cluster="$cluster"}, consumergroup)`)
	b.variable("topic", "Topic", `label_values(kafka_consumergroup_lag_sum{cluster="$cluster",consumergroup=${group:doublequote}}, topic)`)

	b.row("Are they well?")
	b.verdict("Groups without a coordinator", "They can neither commit nor rebalance.", "none", 1, "sum(1 - max by (consumergroup) (kafka_consumergroup_coordinator_available))")
	b.verdict("Longest wait", "The age of the oldest unread record of any group.", "s", 600, "max("+waits+")")
	b.verdict("Groups over 10 minutes behind", "On any of their topics.", "none", 1, "sum(max by (consumergroup) ("+waits+") > bool 600)")
	b.verdict("Stalled groups", "They have records to read, and commit nothing.", "none", 1, "sum(max by (consumergroup) (kafka_consumergroup_stalled_partitions) > bool 0)")
	b.verdict("Nearest to data loss", "The largest backlog, as a share of its topic's retention.", "percentunit", 0.75,
		"max(kafka_consumergroup_retention_used_ratio or 0 * kafka_consumergroup_lag_seconds)")
	b.verdict("Offsets skipped in an hour", "Deleted by retention before they were committed.", "short", 1,
		"sum(max by (consumergroup, topic) (increase(kafka_consumergroup_skipped_offsets_total[1h])))")

	b.row("Worst groups")
	b.ranking("By lag in seconds", "The top 25. Click one to show it below.", "s", "topk(25, max by (consumergroup, topic) ("+waits+"))", link)
	b.ranking("By lag in offsets", "The top 25. Click one to show it below.", "short", "topk(25, max by (consumergroup, topic) (kafka_consumergroup_lag_sum))", link)

	b.row("Group $group")
	b.graph("Lag in seconds", "By topic.", "s", query{"max by (topic) (kafka_consumergroup_lag_seconds" + group + ")", "{{topic}}"})
	b.graph("Lag in offsets", "By topic.", "short", query{"max by (topic) (kafka_consumergroup_lag_sum" + group + ")", "{{topic}}"})
	b.graph("Offsets committed", "A second, by topic.", "ops",
		query{"clamp_min(max by (topic) (deriv(kafka_consumergroup_current_offset_sum" + group + "[$__rate_interval])), 0)", "{{topic}}"})
	b.graph("Members and stalls", "Members of the group, and partitions where it stands still.", "short",
		query{"max(kafka_consumergroup_members" + group + ")", "members"},
		query{"max by (topic) (kafka_consumergroup_stalled_partitions" + group + ")", "stalled on {{topic}}"})
	b.graph("Lag by partition of $topic", "The top 20. Needs LOOKOUT_PARTITION_METRICS.", "short",
		query{"topk(20, max by (partition) (kafka_consumergroup_lag" + inTopic + "))", "partition {{partition}}"})
	b.ranking("Partitions of $topic now", "Lag in offsets, for the top 100.", "short", "topk(100, max by (partition) (kafka_consumergroup_lag"+inTopic+"))", "")
	return b
}
