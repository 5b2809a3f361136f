package main

const (
	// These follow an expression, and keep its series by the state of the group in the topic.
	ifRunning  = ` and ignoring (state) kafka_consumergroup_topic_info{state="running"}`
	unlessIdle = ` unless ignoring (state) kafka_consumergroup_topic_info{state="idle"}`

	// lagSeconds falls back on the lower bound where the lag is unknown.
	lagSeconds        = "(kafka_consumergroup_lag_seconds or kafka_consumergroup_min_lag_seconds)"
	runningLagSeconds = lagSeconds + ifRunning

	// retentionUsed is 0 for a group that is not behind.
	retentionUsed = "(kafka_consumergroup_retention_used_ratio or 0 * kafka_consumergroup_lag_seconds)" + unlessIdle

	// groupLink opens this dashboard on the group and topic of a table's row.
	groupLink = "/d/kafka-lookout-consumers?${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}" +
		"&var-group=${__data.fields.consumergroup:percentencode}&var-topic=${__data.fields.topic:percentencode}"
)

func consumersBoard() *board {
	const (
		groups = `label_values(kafka_consumergroup_topic_info{cluster="$cluster"}, consumergroup)`
		topics = `label_values(kafka_consumergroup_topic_info{cluster="$cluster",` +
			`consumergroup=${group:doublequote}}, topic)`
	)
	b := newBoard("consumers", "Consumers", "The groups with the most lag, loss and traffic, then one group in detail.")
	b.addVariable("group", "Group", groups)
	b.addVariable("topic", "Topic", topics)

	addConsumerHealth(b)
	addMostLagging(b)
	addStates(b)
	addLoss(b)
	addTraffic(b)
	addChosenGroup(b)
	addChosenTopic(b)
	return b
}

func addConsumerHealth(b *board) {
	const skipped = "increase(kafka_consumergroup_skipped_offsets_total[1h])" + unlessIdle

	b.addRow("Health")
	b.addTile(tile{
		title:       "Groups without a coordinator",
		description: "They can neither commit nor rebalance.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(1 - max by (consumergroup) (kafka_consumergroup_coordinator_available))",
	})
	b.addTile(tile{
		title:       "Largest lag",
		description: "How long the oldest unread record of any running group has waited.",
		unit:        "s",
		redFrom:     600,
		expr:        "max(" + runningLagSeconds + ")",
	})
	b.addTile(tile{
		title:       "Groups over 10 minutes behind",
		description: "Running groups whose lag is over 10 minutes on at least one topic.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (consumergroup) (" + runningLagSeconds + ") > bool 600)",
	})
	b.addTile(tile{
		title:       "Stalled groups",
		description: "They are running and have records to read, but commit nothing.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (consumergroup) (kafka_consumergroup_stalled_partitions) > bool 0)",
	})
	b.addTile(tile{
		title:       "Lag against retention",
		description: "The worst among running and stopped groups. At 100%, unread records are deleted.",
		unit:        "percentunit",
		redFrom:     0.75,
		expr:        "max(" + retentionUsed + ")",
	})
	b.addTile(tile{
		title:       "Offsets skipped in the last hour",
		description: "Deleted before a running or stopped group committed them.",
		unit:        "short",
		redFrom:     1,
		expr:        "sum(max by (consumergroup, topic) (" + skipped + "))",
	})
}

// worst ranks an expression by group and topic.
func worst(expr string) string {
	return "topk(25, max by (consumergroup, topic) (" + expr + "))"
}

func addMostLagging(b *board) {
	const oldestUnread = "max by (consumergroup, topic, partition, client_id, host) " +
		"(kafka_consumergroup_oldest_unread_offset)"

	b.addRow("Running groups with the most lag")
	b.addRanking(ranking{
		title:       "By lag in seconds",
		description: "The top 25, by a lower bound where the lag is unknown. Click one to show it below.",
		unit:        "s",
		expr:        worst(runningLagSeconds),
		groupLink:   groupLink,
	})
	b.addRanking(ranking{
		title:       "By lag in offsets",
		description: "The top 25. Click one to show it below.",
		unit:        "short",
		expr:        worst("kafka_consumergroup_lag_sum" + ifRunning),
		groupLink:   groupLink,
	})
	b.addRanking(ranking{
		title:       "Oldest unread offset",
		description: "Where each of the 25 with the most lag in seconds is held up, and which member holds it.",
		unit:        "none",
		expr:        oldestUnread + " and on (consumergroup, topic) " + worst(runningLagSeconds),
		groupLink:   groupLink,
	})
	b.addRanking(ranking{
		title:       "By time to catch up",
		description: "The top 25 of those that are behind. Infinity means never, at the present rates.",
		unit:        "s",
		expr:        worst("kafka_consumergroup_catch_up_seconds"),
		groupLink:   groupLink,
	})
}

func addStates(b *board) {
	const (
		states       = "max by (consumergroup, topic, state) (kafka_consumergroup_topic_info)"
		lagWithState = lagSeconds + ` * ignoring (state) group_left (state) ` +
			`kafka_consumergroup_topic_info{state!="running"}`
	)

	b.addRow("Running, stopped and idle")
	b.addGraph(graph{
		title:       "Group-topic pairs by state",
		description: "A stopped one has been seen running since the monitor started. An idle one has not.",
		unit:        "short",
		queries: []query{{
			expr:   "count by (state) (" + states + ")",
			legend: "{{state}}",
		}},
	})
	b.addRanking(ranking{
		title:       "Stopped and idle groups by lag in seconds",
		description: "The top 10 in each state. Click one to show it below.",
		unit:        "s",
		expr:        "topk by (state) (10, max by (consumergroup, topic, state) (" + lagWithState + "))",
		groupLink:   groupLink,
	})
}

func addLoss(b *board) {
	b.addRow("Data loss")
	b.addRanking(ranking{
		title:       "Closest to losing records",
		description: "The top 25 running and stopped groups. At 100%, unread records are deleted.",
		unit:        "percentunit",
		expr:        worst(retentionUsed),
		groupLink:   groupLink,
	})
	b.addRanking(ranking{
		title:       "Offsets lost in the last day",
		description: "The top 25. Kafka deleted them before they were committed.",
		unit:        "short",
		expr:        worst("increase(kafka_consumergroup_skipped_offsets_total[1d])" + unlessIdle),
		groupLink:   groupLink,
	})
}

func addTraffic(b *board) {
	b.addRow("Traffic")
	b.addGraph(graph{
		title:       "Busiest topics",
		description: "Offsets written per second, for the top 10.",
		unit:        "ops",
		queries: []query{{
			expr:   "topk(10, max by (topic) (kafka_topic_written_offsets_per_second))",
			legend: "{{topic}}",
		}},
	})
	b.addGraph(graph{
		title:       "Skew between partitions",
		description: "Writes to the busiest partition over the mean, for the top 10 topics. 1 is even.",
		unit:        "none",
		queries: []query{{
			expr:   "topk(10, max by (topic) (kafka_topic_write_skew_ratio))",
			legend: "{{topic}}",
		}},
	})
}
