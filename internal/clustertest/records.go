package clustertest

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// Produce appends records with this timestamp. A log that SetLog made has none.
func (c *Cluster) Produce(topic string, partition int32, records int, timestamp time.Time) {
	name := cluster.TopicPartition{Topic: topic, Partition: partition}
	c.Timestamps[name] = append(c.Timestamps[name], slices.Repeat([]int64{timestamp.UnixMilli()}, records)...)
	c.SetLog(topic, partition, c.Logs[name].Start, int64(len(c.Timestamps[name])))
}

// DeleteRecords moves the start of a log.
func (c *Cluster) DeleteRecords(topic string, partition int32, before int64) {
	c.SetLog(topic, partition, before, c.Logs[cluster.TopicPartition{Topic: topic, Partition: partition}].End)
}

// UseTransactions makes it a cluster in which an offset may be a marker.
func (c *Cluster) UseTransactions() {
	c.Topics[cluster.TransactionsTopic] = new(Topic(cluster.TransactionsTopic, InSync(1)))
}

// FindTimes answers the look-ups by timestamp, for the logs that Produce made.
func (c *Cluster) FindTimes(queries []cluster.TimeQuery) []cluster.TimeAnswer {
	var answers []cluster.TimeAnswer
	for _, query := range queries {
		name := cluster.TopicPartition{Topic: query.Topic.Name, Partition: query.Partition}
		timestamps, wasProduced := c.Timestamps[name]
		if !wasProduced {
			continue
		}

		answer := cluster.TimeAnswer{Query: query}
		start := c.Logs[name].Start
		if i := slices.IndexFunc(timestamps[start:], func(t int64) bool { return t >= query.From }); i >= 0 {
			answer.Found = true
			answer.Offset = start + int64(i)
			answer.Timestamp = timestamps[answer.Offset]
		}
		answers = append(answers, answer)
	}
	return answers
}
