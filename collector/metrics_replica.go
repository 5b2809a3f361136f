package collector

import "example.com/kafka-lookout/internal/model"

func replicaMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_topic_partition_follower_lag",
			Help:   "Offsets that a live replica outside the ISR is behind the high watermark.",
			Traits: PerPartition | Replication,
			Series: Series{Labels: []string{"topic", "partition", "broker"}, collect: collectFollowerLag},
		},
		{
			Name:   "kafka_topic_stuck_reassigning_partitions",
			Help:   "Partitions being moved to a replica that is dead, or has come no closer for 15 seconds. Left out at 0.",
			Traits: History | Replication,
			Hold:   badNews(followersAreRead),
			Series: perTopic(func(t *model.Topic) value { return unlessZero(t.StuckReassignments) }),
		},
		{
			Name:   "kafka_topic_stuck_transaction_partitions",
			Help:   "Partitions whose last stable offset has stood below the end for 15 seconds. Left out at 0.",
			Traits: History,
			Hold:   badNews(transactionsAreRead),
			Series: perTopic(func(t *model.Topic) value { return unlessZero(t.StuckTransactions) }),
		},
	}
}

func collectFollowerLag(v *View, out *sink) {
	for _, follower := range v.Model.Followers {
		if !v.Selected.rejected[follower.Topic] {
			partition := idLabel(follower.Partition)
			out.add(maybeNumber(follower.Lag), follower.Topic.Label, partition, idLabel(follower.Broker))
		}
	}
}
