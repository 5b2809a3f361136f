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
		"&${owner:queryparam}" +
		"&var-group=${__data.fields.consumergroup:percentencode}&var-topic=${__data.fields.topic:percentencode}"
)

func consumersBoard() *board {
	const (
		owners     = `label_values({__name__=~"kafka_(consumergroup|topic)_owner_info",cluster="$cluster"}, owner)`
		groupNames = `label_values(kafka_consumergroup_topic_info{cluster="$cluster"}, consumergroup)`
		topicNames = `label_values(kafka_consumergroup_topic_info{cluster="$cluster",` +
			`consumergroup=${group:doublequote}}, topic)`
	)
	b := newBoard("consumers", "Consumers", "The groups with the most lag, loss and traffic, then one group in detail.")
	b.addVariableWithAll("owner", "Owner", owners)
	b.addVariable("group", "Group", groupNames)
	b.addVariable("topic", "Topic", topicNames)

	addConsumerHealth(b)
	addMostLagging(b)
	addStates(b)
	addLoss(b)
	addTraffic(b)
	addSilence(b)
	addChosenGroup(b)
	addChosenTopic(b)
	return b
}

func addConsumerHealth(b *board) {
	const (
		skipped = "increase(kafka_consumergroup_skipped_offsets_total[1h])" + unlessIdle
		// overdue is 0 for a known lag within its objective, so that no data does not read as no group.
		overdue = "kafka_consumergroup_overdue_seconds or on (consumergroup, topic) 0 * kafka_consumergroup_lag_seconds"
	)
	// A halted group may have no known topic, so the metric itself stands for all groups.
	coordinated := groups
	coordinated.all = "kafka_consumergroup_coordinator_available"

	b.addRow("Health")
	b.addTile(tile{
		title:       "Groups without a coordinator",
		description: "They can neither commit nor rebalance.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(1 - max by (consumergroup) " + coordinated.ofChosenOwner(coordinated.all) + ")",
	})
	b.addTile(tile{
		title:       "Lag against objective",
		description: "The worst group's lag in seconds over its max_lag, from the policy or by default.",
		unit:        "percentunit",
		redFrom:     1,
		expr:        "max" + groups.ofChosenOwner(lagAgainstObjective),
	})
	b.addTile(tile{
		title:       "Groups over their objective",
		description: "Groups whose lag is over their max_lag on at least one topic.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (consumergroup) " + groups.ofChosenOwner(overdue) + " > bool 0)",
	})
	b.addTile(tile{
		title:       "Stalled groups",
		description: "They are running and have records to read, but commit nothing.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (consumergroup) " + judged("kafka_consumergroup_stalled_partitions") + " > bool 0)",
	})
	b.addTile(tile{
		title:       "Lag against retention",
		description: "The worst among running and stopped groups. At 100%, unread records are deleted.",
		unit:        "percentunit",
		redFrom:     0.75,
		expr:        "max" + judged(retentionUsed),
	})
	b.addTile(tile{
		title:       "Offsets skipped in the last hour",
		description: "Deleted before a running or stopped group committed them.",
		unit:        "short",
		redFrom:     1,
		expr:        "sum(max by (consumergroup, topic) " + judged(skipped) + ")",
	})
}

// judged keeps what may turn a tile red: the chosen owner's groups, but for those that the policy ignores.
func judged(expr string) string {
	return groups.ofChosenOwner(expr + unlessIgnored)
}

// worst ranks an expression by group and topic, among the chosen owner's groups.
func worst(expr string) string {
	return "topk(25, max by (consumergroup, topic) " + groups.ofChosenOwner(expr) + ")"
}

func addMostLagging(b *board) {
	const oldestUnread = "max by (consumergroup, topic, partition, client_id, host) " +
		"(kafka_consumergroup_oldest_unread_offset)"

	b.addRow("Groups with the most lag")
	b.addRanking(ranking{
		title:         "By lag against objective",
		description:   "The top 25 that are running or held to an objective. Click one to show it below.",
		unit:          "percentunit",
		expr:          withOwnerAndObjective(worst(lagAgainstObjective)),
		secondsColumn: "objective",
		redFrom:       1,
		groupLink:     groupLink,
	})
	b.addGraph(graph{
		title:       "Lag against objective over time",
		description: "The top 10. Over 100%, a group is further behind than its max_lag.",
		unit:        "percentunit",
		queries: []query{{
			expr:   "topk(10, " + groups.ofChosenOwner(lagAgainstObjective) + ")",
			legend: "{{consumergroup}} on {{topic}}",
		}},
	})
	b.addRanking(ranking{
		title:         "By lag in seconds",
		description:   "The top 25 running, by a lower bound where the lag is unknown. Click one to show it below.",
		unit:          "s",
		expr:          withOwnerAndObjective(worst(runningLagSeconds)),
		secondsColumn: "objective",
		groupLink:     groupLink,
	})
	b.addRanking(ranking{
		title:       "By lag in offsets",
		description: "The top 25 running. Click one to show it below.",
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
	mostLag := "topk by (state) (10, max by (consumergroup, topic, state) " + groups.ofChosenOwner(lagWithState) + ")"

	b.addRow("Running, stopped and idle")
	b.addGraph(graph{
		title:       "Group-topic pairs by state",
		description: "A stopped one has been seen running by the monitor. An idle one has not.",
		unit:        "short",
		queries: []query{{
			expr:   "count by (state) " + groups.ofChosenOwner(states),
			legend: "{{state}}",
		}},
	})
	b.addRanking(ranking{
		title:       "Stopped and idle groups by lag in seconds",
		description: "The top 10 in each state. Click one to show it below.",
		unit:        "s",
		expr:        groups.withOwner(mostLag),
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
			expr:   "topk(10, max by (topic) " + topics.ofChosenOwner("kafka_topic_written_offsets_per_second") + ")",
			legend: "{{topic}}",
		}},
	})
	b.addGraph(graph{
		title:       "Skew between partitions",
		description: "Writes to the busiest partition over the mean, for the top 10 topics. 1 is even.",
		unit:        "none",
		queries: []query{{
			expr:   "topk(10, max by (topic) " + topics.ofChosenOwner("kafka_topic_write_skew_ratio") + ")",
			legend: "{{topic}}",
		}},
	})
}
