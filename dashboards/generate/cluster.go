package main

// Every query takes the max over the targets, so two replicas of the daemon count nothing twice.

func clusterBoard() *board {
	b := newBoard("cluster", "Cluster", "Brokers, replication, the quorum and the disks.")
	b.row("Is it well?")
	b.verdict("Cluster unreachable", "1 if no broker answers the monitor.", "none", 1, "1 - max(kafka_up)")
	b.verdict("Brokers down", "Brokers that are gone, or do not answer.", "none", 1, "sum(1 - max by (broker) (kafka_broker_up * kafka_broker_reachable))")
	b.verdict("Offline partitions", "Partitions without a leader.", "none", 1, "sum(max by (topic) (kafka_topic_offline_partitions))")
	b.verdict("Under min ISR", "Partitions that do not take acks=all writes, offline ones included.", "none", 1, "sum(max by (topic) (kafka_topic_under_min_isr_partitions))")
	b.verdict("Quorum down", "1 if no controller answers. Unknown under ZooKeeper.", "none", 1, "1 - max(kafka_quorum_available)")
	b.verdict("Fullest disk", "The used share of the fullest volume.", "percentunit", 0.9, "max(1 - kafka_log_dir_free_bytes / kafka_log_dir_capacity_bytes)")

	b.row("Replication")
	b.graph("Partitions in trouble", "Each line includes the ones before it.", "short",
		query{"sum(max by (topic) (kafka_topic_offline_partitions))", "offline"},
		query{"sum(max by (topic) (kafka_topic_under_min_isr_partitions))", "under min ISR"},
		query{"sum(max by (topic) (kafka_topic_under_replicated_partitions))", "under-replicated"})
	b.graph("Out-of-sync replicas", "By the broker that holds them.", "short", query{"max by (broker) (kafka_broker_out_of_sync_replicas)", "broker {{broker}}"})
	b.graph("ISR churn", "Replicas leaving and rejoining their ISR, by broker.", "short",
		query{"max by (broker) (increase(kafka_broker_isr_shrinks_total[$__rate_interval]))", "{{broker}} left"},
		query{"max by (broker) (increase(kafka_broker_isr_expands_total[$__rate_interval]))", "{{broker}} rejoined"})
	b.graph("Leadership", "Partitions that each broker leads.", "short", query{"max by (broker) (kafka_broker_leader_partitions)", "broker {{broker}}"})

	b.row("Quorum and disks")
	b.graph("Controllers' lag", "Metadata records that each voter lacks.", "short", query{"max by (voter) (kafka_quorum_voter_lag)", "voter {{voter}}"})
	b.graph("Free space", "By broker and log directory.", "bytes", query{"min by (broker, path) (kafka_log_dir_free_bytes)", "{{broker}} {{path}}"})
	b.ranking("Largest topics", "The top 20, with all their replicas.", "bytes", "topk(20, max by (topic) (kafka_topic_size_bytes))", "")
	b.graph("Data by broker", "The size of each broker's replicas.", "bytes", query{"sum by (broker) (max by (broker, path) (kafka_log_dir_logs_bytes))", "broker {{broker}}"})
	return b
}
