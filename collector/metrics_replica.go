package collector

import "example.com/kafka-lookout/internal/cluster"

func replicaMetrics() []Metric {
	return []Metric{
		{
			Name: "kafka_topic_partition_follower_lag", Help: "Offsets that a live replica outside the ISR is behind the high watermark.",
			Labels: []string{"topic", "partition", "broker"}, Traits: PerPartition | Replication,
			collect: func(v *View, out *series) {
				for _, follower := range v.followers() {
					if follower.Lag != cluster.Unknown && v.Options.Topics.allows(follower.Topic) && follower.Topic != cluster.ProbeName {
						out.add(float64(follower.Lag), cluster.Label(follower.Topic), number(follower.Partition), number(follower.Broker))
					}
				}
			},
		},
		countedByTopic("kafka_topic_stuck_reassigning_partitions", "Partitions being moved to a replica that is dead, or no closer than a poll earlier. Left out at 0.",
			Replication, stuckMoves),
		countedByTopic("kafka_topic_stuck_transaction_partitions", "Partitions whose last stable offset stands still below the end. Left out at 0.",
			0, standingTransactions),
	}
}

func (v *View) followers() []cluster.Follower {
	if v.Followers == nil {
		return nil
	}
	return v.Followers.Behind
}

func stuckMoves(v *View) map[string]int {
	gaining, counts := map[cluster.TopicPartition]bool{}, map[string]int{}
	for _, follower := range v.followers() {
		gaining[follower.TopicPartition] = gaining[follower.TopicPartition] || follower.Gaining
	}
	for t := 0; v.Followers != nil && t < len(v.Topics); t++ {
		for i, topic := 0, &v.Topics[t]; topic.Moving > 0 && i < len(topic.Partitions); i++ {
			if topic.Partitions[i].Moving() && !gaining[cluster.TopicPartition{Topic: topic.Name, Partition: int32(i)}] {
				counts[topic.Name]++
			}
		}
	}
	return counts
}

func standingTransactions(v *View) map[string]int {
	counts := map[string]int{}
	if v.Transactions != nil {
		for partition, transaction := range v.Transactions.Open {
			if transaction.Standing {
				counts[partition.Topic]++
			}
		}
	}
	return counts
}

func countedByTopic(name, help string, traits Traits, count func(*View) map[string]int) Metric {
	return Metric{name, help, []string{"topic"}, traits | History, func(v *View, out *series) {
		counts := count(v)
		for i := 0; len(counts) > 0 && i < len(v.Topics); i++ {
			if n := counts[v.Topics[i].Name]; n > 0 {
				out.add(float64(n), v.Topics[i].Label)
			}
		}
	}}
}
