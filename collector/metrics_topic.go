package collector

import (
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func topicMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_topic_partitions",
			Help:   "Partitions of the topic.",
			Hold:   slowFact(metadataIsRead),
			Series: perTopic(func(t *model.Topic) value { return number(len(t.Partitions)) }),
		},
		{
			Name:   "kafka_topic_replication_factor",
			Help:   "The smallest replica count among the topic's partitions, without replicas still being added.",
			Traits: Replication,
			Hold:   slowFact(metadataIsRead),
			Series: perTopic(func(t *model.Topic) value { return number(t.ReplicationFactor) }),
		},
		{
			Name:   "kafka_topic_min_insync_replicas",
			Help:   "The effective min.insync.replicas: from Kafka 3.7, at most the replica count.",
			Traits: Replication,
			Hold:   slowFact(settingsAreRead),
			Series: perTopic(func(t *model.Topic) value { return maybeNumber(t.MinISR) }),
		},
		{
			Name:   "kafka_topic_unclean_leader_election_enabled",
			Help:   "1 if an out-of-sync replica may become leader.",
			Traits: Replication,
			Hold:   badNews(settingsAreRead),
			Series: perTopic(func(t *model.Topic) value {
				return maybeFlag(maybe.If(t.Config.Known, t.Config.Value.UncleanElection))
			}),
		},
		{
			Name:   "kafka_topic_offline_partitions",
			Help:   "Partitions without a leader.",
			Hold:   badNews(metadataIsRead),
			Series: perTopic(func(t *model.Topic) value { return number(t.Offline) }),
		},
		{
			Name:   "kafka_topic_recent_outages",
			Help:   "Separate times in the last 10 minutes that the topic went offline or under min ISR. Left out at 0.",
			Traits: live | History,
			Hold:   badNews(metadataIsRead),
			Series: Series{Labels: []string{"topic"}, collect: collectRecentOutages},
		},
		{
			Name: "kafka_topic_under_replicated_partitions",
			Help: "Partitions with fewer in-sync replicas than replicas, offline ones included. " +
				"A reassignment does not count.",
			Traits: Replication,
			Hold:   badNews(metadataIsRead),
			Series: perTopic(func(t *model.Topic) value { return number(t.UnderReplicated) }),
		},
		{
			Name:   "kafka_topic_reassigning_partitions",
			Help:   "Partitions being moved. Left out at 0.",
			Series: perTopic(func(t *model.Topic) value { return unlessZero(t.Reassigning) }),
		},
		{
			Name:   "kafka_topic_at_min_isr_partitions",
			Help:   "Partitions with exactly the effective minimum of in-sync replicas.",
			Traits: Replication,
			Series: perTopic(func(t *model.Topic) value { return maybeNumber(t.AtMinISR) }),
		},
		{
			Name:   "kafka_topic_under_min_isr_partitions",
			Help:   "Partitions below the effective minimum of in-sync replicas, offline ones included.",
			Traits: Replication,
			Hold:   badNews(settingsAreRead),
			Series: perTopic(func(t *model.Topic) value { return maybeNumber(t.UnderMinISR) }),
		},
		{
			Name:   "kafka_topic_unwritable_partitions",
			Help:   "Those of them that have a leader, and refuse acks=all. Left out at 0.",
			Traits: Replication,
			Hold:   badNews(settingsAreRead),
			Series: perTopic(func(t *model.Topic) value { return unlessZero(t.Unwritable()) }),
		},
	}
}

func collectRecentOutages(v *View, out *sink) {
	for _, outages := range v.Model.RecentOutages {
		if outages.Topic.Internal() || !v.Selected.rejected[outages.Topic] {
			out.add(unlessZero(outages.Count), outages.Topic.Label)
		}
	}
}

func perTopic(read func(*model.Topic) value) Series {
	collect := func(v *View, out *sink) {
		for _, topic := range v.Selected.Topics {
			out.add(read(topic), topic.Label)
		}
	}
	return Series{Labels: []string{"topic"}, collect: collect}
}
