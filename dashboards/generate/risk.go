package main

func riskBoard() *board {
	const internal = `{topic=~"__consumer_offsets|__transaction_state|__share_group_state"}`
	b := newBoard("risk", "Risk", "What the next loss of a broker or a rack would break.")
	b.row("Would it ride out the next loss?")
	b.verdict("Internal topics under 3 replicas", "`kafka-lookout plan` prints the repair.", "none", 1, "sum(min by (topic) (kafka_topic_replication_factor"+internal+") < bool 3)")
	b.verdict("Groups halted by a broker", "By the worst one to lose.", "none", 1, "max(kafka_broker_loss_halted_groups)")
	b.verdict("Partitions offline by a broker", "By the worst one to lose.", "none", 1, "max(kafka_broker_loss_offline_partitions)")
	b.verdict("Partitions unwritable by a broker", "Those that would refuse acks=all, by the worst one to lose.", "none", 1, "max(kafka_broker_loss_unwritable_partitions)")
	b.verdict("Partitions hit by a rack", "Offline or unwritable, by the worst one to lose. Unknown without broker.rack.", "none", 1,
		"max(kafka_rack_loss_offline_partitions + kafka_rack_loss_unwritable_partitions)")
	b.verdict("Topics with unclean elections", "A failover can discard their acknowledged records.", "none", 1, "sum(max by (topic) (kafka_topic_unclean_leader_election_enabled))")

	b.row("Internal topics by broker")
	b.ranking("Partitions led", "Their leaders are the coordinators, and should be even.", "none", "max by (topic, broker) (kafka_internal_topic_leader_partitions)", "")
	b.ranking("Partitions with no other replica", "These go offline with their broker.", "none", "max by (topic, broker) (kafka_internal_topic_sole_replica_partitions)", "")

	for _, unit := range []string{"broker", "rack"} {
		loss := func(what string) string { return "max by (" + unit + ") (kafka_" + unit + "_loss_" + what + ")" }
		name := "{{" + unit + "}}"
		b.row("Losing one " + unit)
		b.graph("Groups that would halt", "`kafka-lookout check --without-"+unit+"` names them.", "short", query{loss("halted_groups"), unit + " " + name})
		b.graph("Partitions that would be hit", "Those that would go offline, and those that would refuse acks=all.", "short",
			query{loss("offline_partitions"), name + " offline"}, query{loss("unwritable_partitions"), name + " unwritable"})
	}
	return b
}
