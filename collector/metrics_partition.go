package collector

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func partitionMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_topic_partition_current_offset",
			Help:   "The high watermark.",
			Traits: PerPartition,
			Series: perLog(func(log cluster.Log) int64 { return log.End }),
		},
		{
			Name:   "kafka_topic_partition_oldest_offset",
			Help:   "The first offset that can be read.",
			Traits: PerPartition,
			Series: perLog(func(log cluster.Log) int64 { return log.Start }),
		},
		{
			Name:   "kafka_topic_partition_leader",
			Help:   "The leader's broker ID, or -1.",
			Traits: PerPartition,
			Series: perPlacement(func(p *cluster.Partition) value { return number(p.Leader) }),
		},
		{
			Name:   "kafka_topic_partition_replicas",
			Help:   "Replicas, with any that a reassignment is adding.",
			Traits: PerPartition,
			Series: perPlacement(func(p *cluster.Partition) value { return number(len(p.Replicas)) }),
		},
		{
			Name:   "kafka_topic_partition_in_sync_replica",
			Help:   "In-sync replicas; 0 without a leader.",
			Traits: PerPartition,
			Series: perPlacement(func(p *cluster.Partition) value { return number(len(p.ISR)) }),
		},
		{
			Name:   "kafka_topic_partition_leader_is_preferred",
			Help:   "1 if the first replica leads.",
			Traits: PerPartition,
			Series: perPlacement(func(p *cluster.Partition) value { return flag(p.LeaderIsPreferred()) }),
		},
		{
			Name:   "kafka_topic_partition_under_replicated_partition",
			Help:   "1 if the partition is offline or a replica is out of sync. A reassignment does not count.",
			Traits: PerPartition,
			Series: perPlacement(func(p *cluster.Partition) value { return flag(p.UnderReplicated()) }),
		},
	}
}

func perLog(read func(cluster.Log) int64) Series {
	return perPartition(func(topic *model.Topic, partition int32) value {
		return maybeNumber(maybe.Map(topic.Logs.Of(partition), read))
	})
}

func perPlacement(read func(*cluster.Partition) value) Series {
	return perPartition(func(topic *model.Topic, partition int32) value { return read(&topic.Partitions[partition]) })
}

func perPartition(read func(topic *model.Topic, partition int32) value) Series {
	collect := func(v *View, out *sink) {
		for _, topic := range v.Selected.Topics {
			if v.Selected.rejected[topic] {
				continue
			}
			for partition := range int32(len(topic.Partitions)) {
				out.add(read(topic, partition), topic.Label, idLabel(partition))
			}
		}
	}
	return Series{Labels: []string{"topic", "partition"}, collect: collect}
}
