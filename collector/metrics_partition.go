package collector

import "example.com/kafka-lookout/internal/cluster"

func partitionMetrics() []Metric {
	return []Metric{
		perLog("kafka_topic_partition_current_offset", "The high watermark.",
			func(log cluster.Log) int64 { return log.End }),
		perLog("kafka_topic_partition_oldest_offset", "The first offset that can be read.",
			func(log cluster.Log) int64 { return log.Start }),
		perPlacement("kafka_topic_partition_leader", "The leader's broker ID, or -1.",
			func(p *cluster.Partition) float64 { return float64(p.Leader) }),
		perPlacement("kafka_topic_partition_replicas", "Replicas, with any that a reassignment is adding.",
			func(p *cluster.Partition) float64 { return float64(len(p.Replicas)) }),
		perPlacement("kafka_topic_partition_in_sync_replica", "In-sync replicas; 0 without a leader.",
			func(p *cluster.Partition) float64 { return float64(len(p.ISR)) }),
		perPlacement("kafka_topic_partition_leader_is_preferred", "1 if the first replica leads.",
			func(p *cluster.Partition) float64 { return flag(p.LeaderIsPreferred()) }),
		perPlacement("kafka_topic_partition_under_replicated_partition", "1 if the partition is offline or a replica is out of sync. A reassignment does not count.",
			func(p *cluster.Partition) float64 { return flag(p.UnderReplicated()) }),
	}
}

func perLog(name, help string, value func(cluster.Log) int64) Metric {
	return perPartition(name, help, 0, func(t *TopicRollup, partition int32) (float64, bool) {
		log, known := t.logs.Log(partition)
		return float64(value(log)), known
	})
}

func perPlacement(name, help string, value func(*cluster.Partition) float64) Metric {
	return perPartition(name, help, placement, func(t *TopicRollup, partition int32) (float64, bool) {
		return value(&t.Partitions[partition]), true
	})
}

func perPartition(name, help string, traits Traits, value func(*TopicRollup, int32) (float64, bool)) Metric {
	return Metric{name, help, []string{"topic", "partition"}, traits | PerPartition, func(v *View, out *series) {
		for i := range v.Topics {
			topic := &v.Topics[i]
			if !topic.selected {
				continue
			}
			for partition := range int32(len(topic.Partitions)) {
				if value, known := value(topic, partition); known {
					out.add(value, topic.Label, number(partition))
				}
			}
		}
	}}
}
