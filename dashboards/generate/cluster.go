package main

func clusterBoard() *board {
	b := newBoard("cluster", "Cluster", "Brokers, replication, the quorum and the disks.")
	addClusterHealth(b)
	addReplication(b)
	addQuorumAndDisks(b)
	return b
}

func addClusterHealth(b *board) {
	b.addRow("Health")
	b.addTile(tile{
		title:       "Cluster unreachable",
		description: "1 if no broker answers the monitor.",
		unit:        "none",
		redFrom:     1,
		expr:        "1 - max(kafka_up)",
	})
	b.addTile(tile{
		title:       "Brokers down",
		description: "Brokers that have left the cluster, or do not answer.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(1 - max by (broker) (kafka_broker_up * kafka_broker_reachable))",
	})
	b.addTile(tile{
		title:       "Offline partitions",
		description: "Partitions without a leader.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (topic) (kafka_topic_offline_partitions))",
	})
	b.addTile(tile{
		title:       "Under min ISR",
		description: "Partitions that refuse acks=all writes, offline ones included.",
		unit:        "none",
		redFrom:     1,
		expr:        "sum(max by (topic) (kafka_topic_under_min_isr_partitions))",
	})
	b.addTile(tile{
		title:       "Quorum down",
		description: "1 if no controller answers. Unknown under ZooKeeper.",
		unit:        "none",
		redFrom:     1,
		expr:        "1 - max(kafka_quorum_available)",
	})
	b.addTile(tile{
		title:       "Fullest disk",
		description: "Disk usage of the fullest log directory.",
		unit:        "percentunit",
		redFrom:     0.9,
		expr:        "max(1 - kafka_log_dir_free_bytes / kafka_log_dir_capacity_bytes)",
	})
}

func addReplication(b *board) {
	b.addRow("Replication")
	b.addGraph(graph{
		title:       "Unhealthy partitions",
		description: "Each line includes the ones before it.",
		unit:        "short",
		queries: []query{
			{
				expr:   "sum(max by (topic) (kafka_topic_offline_partitions))",
				legend: "offline",
			},
			{
				expr:   "sum(max by (topic) (kafka_topic_under_min_isr_partitions))",
				legend: "under min ISR",
			},
			{
				expr:   "sum(max by (topic) (kafka_topic_under_replicated_partitions))",
				legend: "under-replicated",
			},
		},
	})
	b.addGraph(graph{
		title:       "Out-of-sync replicas",
		description: "By the broker that holds them.",
		unit:        "short",
		queries: []query{{
			expr:   "max by (broker) (kafka_broker_out_of_sync_replicas)",
			legend: "broker {{broker}}",
		}},
	})
	b.addGraph(graph{
		title:       "ISR shrinks and expands",
		description: "Replicas leaving and rejoining their ISR, by broker.",
		unit:        "short",
		queries: []query{
			{
				expr:   "max by (broker) (increase(kafka_broker_isr_shrinks_total[$__rate_interval]))",
				legend: "{{broker}} left",
			},
			{
				expr:   "max by (broker) (increase(kafka_broker_isr_expands_total[$__rate_interval]))",
				legend: "{{broker}} rejoined",
			},
		},
	})
	b.addGraph(graph{
		title:       "Partition leaders",
		description: "Partitions that each broker leads.",
		unit:        "short",
		queries: []query{{
			expr:   "max by (broker) (kafka_broker_leader_partitions)",
			legend: "broker {{broker}}",
		}},
	})
}

func addQuorumAndDisks(b *board) {
	b.addRow("Quorum and disks")
	b.addGraph(graph{
		title:       "Controller lag",
		description: "How many metadata records each voter is behind the quorum's leader.",
		unit:        "short",
		queries: []query{{
			expr:   "max by (voter) (kafka_quorum_voter_lag)",
			legend: "voter {{voter}}",
		}},
	})
	b.addGraph(graph{
		title:       "Free disk space",
		description: "By broker and log directory.",
		unit:        "bytes",
		queries: []query{{
			expr:   "min by (broker, path) (kafka_log_dir_free_bytes)",
			legend: "{{broker}} {{path}}",
		}},
	})
	b.addRanking(ranking{
		title:       "Largest topics",
		description: "The top 20, counting all their replicas.",
		unit:        "bytes",
		expr:        "topk(20, max by (topic) (kafka_topic_size_bytes))",
	})
	b.addGraph(graph{
		title:       "Log size by broker",
		description: "The total size of each broker's replicas.",
		unit:        "bytes",
		queries: []query{{
			expr:   "sum by (broker) (max by (broker, path) (kafka_log_dir_logs_bytes))",
			legend: "broker {{broker}}",
		}},
	})
}
