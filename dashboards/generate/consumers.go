package main

const (
	// doublequote escapes the quotes that a group's name may hold.
	chosenGroup         = `{consumergroup=${group:doublequote}}`
	chosenGroupAndTopic = `{consumergroup=${group:doublequote},topic="$topic"}`

	// lagSeconds leaves out the topics that a group has stopped reading.
	lagSeconds = "kafka_consumergroup_lag_seconds unless kafka_consumergroup_topic_left"

	// groupLink opens this dashboard on the group and topic of a table's row.
	groupLink = "/d/kafka-lookout-consumers?${__url_time_range}&${datasource:queryparam}&${cluster:queryparam}" +
		"&var-group=${__data.fields.consumergroup:percentencode}&var-topic=${__data.fields.topic:percentencode}"
)

func consumersBoard() *board {
	const (
		groups = `label_values(kafka_consumergroup_lag_sum{cluster="$cluster"}, consumergroup)`
		topics = `label_values(kafka_consumergroup_lag_sum{cluster="$cluster",` +
			`consumergroup=${group:doublequote}}, topic)`
	)
	b := newBoard("consumers", "Consumers", "The groups with the most lag, then one group by topic and partition.")
	b.addVariable("group", "Group", groups)
	b.addVariable("topic", "Topic", topics)

	addConsumerHealth(b)
	addMostLagging(b)
	addChosenGroup(b)
	return b
}

func addConsumerHealth(b *board) {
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
		description: "The age of the oldest unread record of any group.",
		unit:        "s",
		redFrom:     600,
		expr:        "max(" + lagSeconds + ")",
	})
	b.addTile(tile{
		title:       "Groups over 10 minutes behind",
		description: "Their lag is over 10 minutes on at least one topic.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (consumergroup) (" + lagSeconds + ") > bool 600)",
	})
	b.addTile(tile{
		title:       "Stalled groups",
		description: "They have lag, and commit nothing.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (consumergroup) (kafka_consumergroup_stalled_partitions) > bool 0)",
	})
	b.addTile(tile{
		title:       "Lag against retention",
		description: "The largest lag, as a share of its topic's retention. At 100%, unread records are deleted.",
		unit:        "percentunit",
		redFrom:     0.75,
		expr:        "max(kafka_consumergroup_retention_used_ratio or 0 * kafka_consumergroup_lag_seconds)",
	})
	b.addTile(tile{
		title:       "Offsets skipped in the last hour",
		description: "Deleted by retention before they were committed.",
		unit:        "short",
		redFrom:     1,
		expr:        "sum(max by (consumergroup, topic) (increase(kafka_consumergroup_skipped_offsets_total[1h])))",
	})
}

func addMostLagging(b *board) {
	b.addRow("Groups with the most lag")
	b.addRanking(ranking{
		title:       "By lag in seconds",
		description: "The top 25. Click one to show it below.",
		unit:        "s",
		expr:        "topk(25, max by (consumergroup, topic) (" + lagSeconds + "))",
		groupLink:   groupLink,
	})
	b.addRanking(ranking{
		title:       "By lag in offsets",
		description: "The top 25. Click one to show it below.",
		unit:        "short",
		expr:        "topk(25, max by (consumergroup, topic) (kafka_consumergroup_lag_sum))",
		groupLink:   groupLink,
	})
}

func addChosenGroup(b *board) {
	const (
		commitRate   = "deriv(kafka_consumergroup_current_offset_sum" + chosenGroup + "[$__rate_interval])"
		partitionLag = "max by (partition) (kafka_consumergroup_lag" + chosenGroupAndTopic + ")"
	)

	b.addRow("Group $group")
	b.addGraph(graph{
		title:       "Lag in seconds",
		description: "By topic.",
		unit:        "s",
		queries: []query{{
			expr:   "max by (topic) (kafka_consumergroup_lag_seconds" + chosenGroup + ")",
			legend: "{{topic}}",
		}},
	})
	b.addGraph(graph{
		title:       "Lag in offsets",
		description: "By topic.",
		unit:        "short",
		queries: []query{{
			expr:   "max by (topic) (kafka_consumergroup_lag_sum" + chosenGroup + ")",
			legend: "{{topic}}",
		}},
	})
	b.addGraph(graph{
		title:       "Consumption rate",
		description: "Offsets committed per second, by topic.",
		unit:        "ops",
		queries: []query{{
			expr:   "clamp_min(max by (topic) (" + commitRate + "), 0)",
			legend: "{{topic}}",
		}},
	})
	b.addGraph(graph{
		title:       "Members and stalled partitions",
		description: "The group's members, and the partitions where it has lag and commits nothing.",
		unit:        "short",
		queries: []query{
			{
				expr:   "max(kafka_consumergroup_members" + chosenGroup + ")",
				legend: "members",
			},
			{
				expr:   "max by (topic) (kafka_consumergroup_stalled_partitions" + chosenGroup + ")",
				legend: "stalled on {{topic}}",
			},
		},
	})
	b.addGraph(graph{
		title:       "Lag by partition of $topic",
		description: "The top 20. Needs LOOKOUT_PARTITION_METRICS.",
		unit:        "short",
		queries: []query{{
			expr:   "topk(20, " + partitionLag + ")",
			legend: "partition {{partition}}",
		}},
	})
	b.addRanking(ranking{
		title:       "Current lag by partition of $topic",
		description: "Lag in offsets, for the top 100.",
		unit:        "short",
		expr:        "topk(100, " + partitionLag + ")",
	})
}
