package collector

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

func storageMetrics() []Metric {
	return []Metric{
		perLogDir("kafka_log_dir_offline", "1 if the broker has given up on the directory.",
			func(dir cluster.LogDir) (float64, bool) { return flag(dir.Offline), true }),
		perLogDir("kafka_log_dir_logs_bytes", "The size of the replicas in the directory.",
			func(dir cluster.LogDir) (float64, bool) { return float64(dir.Logs), !dir.Offline }),
		perLogDir("kafka_log_dir_capacity_bytes", "The size of the directory's volume, from Kafka 3.3.",
			func(dir cluster.LogDir) (float64, bool) { return float64(dir.Total), dir.Total != cluster.Unknown }),
		perLogDir("kafka_log_dir_free_bytes", "Usable space on the directory's volume, from Kafka 3.3.",
			func(dir cluster.LogDir) (float64, bool) { return float64(dir.Usable), dir.Total != cluster.Unknown }),
		perTopicSize("kafka_topic_size_bytes", "The size of the topic's replicas on live brokers.",
			func(_ *TopicRollup, size *cluster.TopicSize) (int64, bool) { return size.AllReplicas, true }),
		perTopicSize("kafka_internal_topic_largest_partition_bytes", "The size of the internal topic's largest replica.",
			func(t *TopicRollup, size *cluster.TopicSize) (int64, bool) {
				return slices.Max(size.Partitions), t.Internal()
			}),
	}
}

func perLogDir(name, help string, value func(cluster.LogDir) (float64, bool)) Metric {
	return Metric{name, help, []string{"broker", "path"}, 0, func(v *View, out *series) {
		if v.LogDirs != nil {
			for _, dir := range v.LogDirs.Dirs {
				if value, known := value(dir); known {
					out.add(value, number(dir.Broker), cluster.Label(dir.Path))
				}
			}
		}
	}}
}

func perTopicSize(name, help string, value func(*TopicRollup, *cluster.TopicSize) (int64, bool)) Metric {
	return Metric{name, help, []string{"topic"}, 0, func(v *View, out *series) {
		for i := 0; v.LogDirs != nil && i < len(v.Topics); i++ {
			if topic := &v.Topics[i]; v.LogDirs.Topics[topic.Name] != nil {
				if value, known := value(topic, v.LogDirs.Topics[topic.Name]); known {
					out.add(float64(value), topic.Label)
				}
			}
		}
	}}
}
