package collector

func topicMetrics() []Metric {
	return []Metric{
		perTopic("kafka_topic_partitions", "Partitions of the topic.", 0,
			func(t *TopicRollup) (float64, bool) { return float64(len(t.Partitions)), true }),
		perTopic("kafka_topic_replication_factor", "The smallest replica count among the topic's partitions, without replicas still being added.", Replication,
			func(t *TopicRollup) (float64, bool) { return float64(t.ReplicationFactor), true }),
		perTopic("kafka_topic_min_insync_replicas", "The effective min.insync.replicas: from Kafka 3.7, at most the replica count.", Replication,
			func(t *TopicRollup) (float64, bool) { return float64(t.MinISR), t.ConfigKnown }),
		perTopic("kafka_topic_unclean_leader_election_enabled", "1 if an out-of-sync replica may become leader.", Replication,
			func(t *TopicRollup) (float64, bool) { return flag(t.UncleanElection), t.ConfigKnown }),
		perTopic("kafka_topic_offline_partitions", "Partitions without a leader.", 0,
			func(t *TopicRollup) (float64, bool) { return float64(t.Offline), true }),
		perTopic("kafka_topic_under_replicated_partitions", "Partitions with fewer in-sync replicas than replicas, offline ones included. A reassignment does not count.", Replication,
			func(t *TopicRollup) (float64, bool) { return float64(t.UnderReplicated), true }),
		perTopic("kafka_topic_reassigning_partitions", "Partitions being moved. Left out at 0.", 0,
			func(t *TopicRollup) (float64, bool) { return float64(t.Moving), t.Moving > 0 }),
		perTopic("kafka_topic_at_min_isr_partitions", "Partitions with exactly the effective minimum of in-sync replicas.", Replication,
			func(t *TopicRollup) (float64, bool) { return float64(t.AtMinISR), t.ConfigKnown }),
		perTopic("kafka_topic_under_min_isr_partitions", "Partitions below the effective minimum of in-sync replicas, offline ones included.", Replication,
			func(t *TopicRollup) (float64, bool) { return float64(t.UnderMinISR), t.ConfigKnown }),
	}
}

func perTopic(name, help string, traits Traits, value func(*TopicRollup) (float64, bool)) Metric {
	return Metric{name, help, []string{"topic"}, traits, func(v *View, out *series) {
		for i := range v.Topics {
			if value, known := value(&v.Topics[i]); known {
				out.add(value, v.Topics[i].Label)
			}
		}
	}}
}
