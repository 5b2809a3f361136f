package main

import "fmt"

func riskBoard() *board {
	b := newBoard("risk", "Risk", "What the next loss of a broker or a rack would break.")
	addFaultTolerance(b)
	addInternalTopics(b)
	addLossOfOne(b, "broker")
	addLossOfOne(b, "rack")
	return b
}

func addFaultTolerance(b *board) {
	const internalTopics = `{topic=~"__consumer_offsets|__transaction_state|__share_group_state"}`

	b.addRow("Fault tolerance")
	b.addTile(tile{
		title:       "Internal topics under 3 replicas",
		description: "`kafka-lookout plan` prints the repair.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(min by (topic) (kafka_topic_replication_factor" + internalTopics + ") < bool 3)",
	})
	b.addTile(tile{
		title:       "Broker loss: halted groups",
		description: "Groups that would halt if the worst-case broker were lost.",
		unit:        "none",
		redFrom:     1,
		expr:        "max(kafka_broker_loss_halted_groups)",
	})
	b.addTile(tile{
		title:       "Broker loss: offline partitions",
		description: "Partitions that would go offline if the worst-case broker were lost.",
		unit:        "none",
		redFrom:     1,
		expr:        "max(kafka_broker_loss_offline_partitions)",
	})
	b.addTile(tile{
		title:       "Broker loss: unwritable partitions",
		description: "Partitions that would refuse acks=all if the worst-case broker were lost.",
		unit:        "none",
		redFrom:     1,
		expr:        "max(kafka_broker_loss_unwritable_partitions)",
	})
	b.addTile(tile{
		title:       "Rack loss: affected partitions",
		description: "Offline or unwritable if the worst-case rack were lost. Unknown without broker.rack.",
		unit:        "none",
		redFrom:     1,
		expr:        "max(kafka_rack_loss_offline_partitions + kafka_rack_loss_unwritable_partitions)",
	})
	b.addTile(tile{
		title:       "Topics allowing unclean elections",
		description: "A failover can discard their acknowledged records.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (topic) (kafka_topic_unclean_leader_election_enabled))",
	})
}

func addInternalTopics(b *board) {
	b.addRow("Internal topics by broker")
	b.addRanking(ranking{
		title:       "Partition leaders",
		description: "These leaders are the coordinators, and should be spread evenly.",
		unit:        "none",
		expr:        "max by (topic, broker) (kafka_internal_topic_leader_partitions)",
	})
	b.addRanking(ranking{
		title:       "Partitions with a single replica",
		description: "These go offline with their broker.",
		unit:        "none",
		expr:        "max by (topic, broker) (kafka_internal_topic_sole_replica_partitions)",
	})
}

// addLossOfOne adds the row for a failure domain: "broker" or "rack".
// That word is both a label and part of the metrics' names.
func addLossOfOne(b *board, domain string) {
	loss := func(impact string) string {
		return fmt.Sprintf("max by (%s) (kafka_%s_loss_%s)", domain, domain, impact)
	}
	name := "{{" + domain + "}}"

	b.addRow("Losing one " + domain)
	b.addGraph(graph{
		title:       "Groups that would halt",
		description: "`kafka-lookout check --without-" + domain + "` names them.",
		unit:        "short",
		queries: []query{{
			expr:   loss("halted_groups"),
			legend: domain + " " + name,
		}},
	})
	b.addGraph(graph{
		title:       "Partitions that would be affected",
		description: "Those that would go offline, and those that would refuse acks=all.",
		unit:        "short",
		queries: []query{
			{
				expr:   loss("offline_partitions"),
				legend: name + " offline",
			},
			{
				expr:   loss("unwritable_partitions"),
				legend: name + " unwritable",
			},
		},
	})
}
