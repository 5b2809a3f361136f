package main

const (
	// doublequote escapes the quotes that a group's name may hold.
	chosenGroup         = `{consumergroup=${group:doublequote}}`
	chosenGroupAndTopic = `{consumergroup=${group:doublequote},topic="$topic"}`
)

func addChosenGroup(b *board) {
	const (
		states = "kafka_consumergroup_topic_info" + chosenGroup
		lag    = "kafka_consumergroup_lag_seconds" + chosenGroup + " or kafka_consumergroup_min_lag_seconds" + chosenGroup
		lost   = "increase(kafka_consumergroup_skipped_offsets_total" + chosenGroup + "[$__rate_interval])"
	)

	b.addRow("Group $group")
	b.addGraph(graph{
		title:       "Lag in seconds",
		description: "By topic, with the group's max_lag as a dashed line. It is a lower bound where it is unknown.",
		unit:        "s",
		queries: []query{
			{
				expr:   "max by (topic) (" + lag + ")",
				legend: "{{topic}}",
			},
			{
				expr:    objective + " and on (consumergroup) " + states,
				legend:  "objective",
				isLimit: true,
			},
		},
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
		title:       "Written and committed",
		description: "Offsets per second, by topic. The lag grows while more is written than committed.",
		unit:        "ops",
		queries: []query{
			{
				expr:   "max by (topic) (kafka_topic_written_offsets_per_second) and on (topic) " + states,
				legend: "written to {{topic}}",
			},
			{
				expr:   "max by (topic) (kafka_consumergroup_committed_offsets_per_second" + chosenGroup + ")",
				legend: "committed on {{topic}}",
			},
		},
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
		title:       "State",
		description: "A line is drawn for as long as the group is running, stopped or idle on a topic.",
		unit:        "none",
		queries: []query{{
			expr:   "max by (topic, state) (" + states + ")",
			legend: "{{state}} on {{topic}}",
		}},
	})
	b.addGraph(graph{
		title:       "Offsets lost",
		description: "By topic. Kafka deleted them before they were committed.",
		unit:        "short",
		queries: []query{{
			expr:   "max by (topic) (" + lost + ")",
			legend: "{{topic}}",
		}},
	})
}

func addChosenTopic(b *board) {
	const partitionLag = "max by (partition) (kafka_consumergroup_lag" + chosenGroupAndTopic + ")"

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
		description: "Lag in offsets, for the top 100. Needs LOOKOUT_PARTITION_METRICS.",
		unit:        "short",
		expr:        "topk(100, " + partitionLag + ")",
	})
}
