package poll

import (
	"context"
	"fmt"
	"iter"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/text"
)

// logQueries holds what to ask each broker about its logs.
type logQueries map[int32][]kafka.LogQuery

// logQuestion answers one broker's queries in place.
type logQuestion func(ctx context.Context, address string, queries []kafka.LogQuery)

// newLeaderQueries returns no queries yet, with room for one about every partition.
func newLeaderQueries(topology *cluster.Topology) logQueries {
	led := map[int32]int{}
	for _, topic := range topology.Topics {
		for i := range topic.Partitions {
			led[topic.Partitions[i].Leader]++
		}
	}
	queries := logQueries{}
	for _, broker := range topology.LiveBrokers() {
		queries[broker.ID] = make([]kafka.LogQuery, 0, led[broker.ID])
	}
	return queries
}

func (q logQueries) add(broker int32, topic string, partition int) {
	name := cluster.TopicPartition{Topic: topic, Partition: int32(partition)}
	q[broker] = append(q[broker], kafka.LogQuery{TopicPartition: name})
}

// send has every live broker answer its queries. Each query carries its own error.
func (q logQueries) send(ctx context.Context, brokers *liveness, topology *cluster.Topology, question logQuestion) {
	_ = brokers.askEach(ctx, topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		question(ctx, broker.Address, q[broker.ID])
		return nil
	})
}

func (q logQueries) all() iter.Seq[*kafka.LogQuery] {
	return func(yield func(*kafka.LogQuery) bool) {
		for _, batch := range q {
			for i := range batch {
				if !yield(&batch[i]) {
					return
				}
			}
		}
	}
}

// failure sums up the errors that are not excused.
func (q logQueries) failure(excused func(error) bool) error {
	var example *kafka.LogQuery
	failures := 0
	for query := range q.all() {
		if query.Err != nil && !excused(query.Err) {
			example = query
			failures++
		}
	}
	if example == nil {
		return nil
	}
	const format = "no offsets for %s, such as %d of %q: %w"
	return fmt.Errorf(format, text.Plural(failures, "partition"), example.Partition, example.Topic, example.Err)
}

// keyOf takes a query that was made from this topology.
func keyOf(topology *cluster.Topology, query *kafka.LogQuery) cluster.PartitionKey {
	return cluster.PartitionKey{Topic: topology.Topic(query.Topic).Key(), Partition: query.Partition}
}

// firstOffsetsRead wakes the sources that build on the end offsets.
func firstOffsetsRead(before, after cluster.Readings) bool {
	return before.Groups == nil && after.Groups != nil
}
