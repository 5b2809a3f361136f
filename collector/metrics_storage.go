package collector

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/text"
)

func storageMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_log_dir_offline",
			Help:   "1 if the broker has given up on the directory.",
			Hold:   badNews(disksAreRead),
			Series: perLogDir(func(dir cluster.LogDir) value { return flag(dir.Offline) }),
		},
		{
			Name:   "kafka_log_dir_logs_bytes",
			Help:   "The size of the replicas in the directory.",
			Series: perLogDir(func(dir cluster.LogDir) value { return maybe.If(!dir.Offline, float64(dir.LogBytes)) }),
		},
		{
			Name:   "kafka_log_dir_capacity_bytes",
			Help:   "The size of the directory's volume, from Kafka 3.3.",
			Hold:   slowFact(disksAreRead),
			Series: perLogDir(func(dir cluster.LogDir) value { return maybeNumber(dir.TotalBytes) }),
		},
		{
			Name:   "kafka_log_dir_free_bytes",
			Help:   "Usable space on the directory's volume, from Kafka 3.3.",
			Hold:   slowFact(disksAreRead),
			Series: perLogDir(func(dir cluster.LogDir) value { return maybeNumber(dir.UsableBytes) }),
		},
		{
			Name:   "kafka_topic_size_bytes",
			Help:   "The size of the topic's replicas on live brokers.",
			Series: perTopic(func(t *model.Topic) value { return maybeNumber(t.Bytes()) }),
		},
		{
			Name: "kafka_internal_topic_largest_partition_bytes",
			Help: "The size of the internal topic's largest replica.",
			Hold: slowFact(sizeIsRead),
			Series: perTopic(func(t *model.Topic) value {
				if !t.Internal() {
					return value{}
				}
				return maybeNumber(t.LargestPartitionBytes())
			}),
		},
	}
}

func perLogDir(read func(cluster.LogDir) value) Series {
	collect := func(v *View, out *sink) {
		for _, dir := range v.Model.LogDirs {
			out.add(read(dir), idLabel(dir.Broker), text.Label(dir.Path))
		}
	}
	return Series{Labels: []string{"broker", "path"}, collect: collect}
}
