package poll

import (
	"cmp"
	"context"
	"fmt"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// readLogs reads the range of every partition that has a leader. Leaders move
// all the time, so those that did are asked for again with new metadata.
func (p *Poller) readLogs(ctx context.Context, before map[string]cluster.TopicLogs, memory memory) (map[string]cluster.TopicLogs, error) {
	known, _ := p.recall()
	logs := carryLogs(known.Topology, before, memory)
	moved, err := p.askLeaders(ctx, known.Topology, logs)
	if moved {
		p.poll(ctx, p.metadata)
		known, _ = p.recall()
		_, err = p.askLeaders(ctx, known.Topology, logs)
	}
	return logs, err
}

// carryLogs starts a reading from the last one, with nothing marked current.
func carryLogs(topology *cluster.Topology, before map[string]cluster.TopicLogs, memory memory) map[string]cluster.TopicLogs {
	logs := make(map[string]cluster.TopicLogs, len(topology.Topics))
	for _, topic := range topology.Topics {
		old := before[topic.Name]
		partitions := make([]cluster.Log, len(topic.Partitions))
		for i := range partitions {
			partitions[i] = cluster.Log{Start: cluster.Unknown, End: cluster.Unknown}
			if old.TopicID == topic.ID && i < len(old.Partitions) {
				log := old.Partitions[i]
				if missed, keep := memory.age(log.Missed, &topic.Partitions[i]); keep {
					partitions[i] = cluster.Log{Start: log.Start, End: log.End, Missed: missed}
				}
			}
		}
		logs[topic.Name] = cluster.TopicLogs{TopicID: topic.ID, Partitions: partitions}
	}
	return logs
}

// askLeaders fills in the logs that are not current yet.
func (p *Poller) askLeaders(ctx context.Context, topology *cluster.Topology, logs map[string]cluster.TopicLogs) (moved bool, err error) {
	queries := queriesForLeaders(topology)
	for _, topic := range topology.Topics {
		if logs[topic.Name].TopicID != topic.ID {
			continue
		}
		for i, log := range logs[topic.Name].Partitions {
			if partition := topic.Partition(int32(i)); partition != nil && !partition.Offline() && !log.Current {
				queries.add(partition.Leader, topic.Name, i)
			}
		}
	}
	_ = p.askForOffsets(ctx, topology, queries, p.offsets.pool.LogRanges)
	for query := range queries.all {
		log := &logs[query.Topic].Partitions[query.Partition]
		if kafka.EndWithheld(query.Err) && log.End != cluster.Unknown {
			query.End, query.Err = log.End, nil // Nothing new can be read until it gives one.
		}
		if query.Err == nil {
			*log = cluster.Log{Start: query.Start, End: query.End, Current: true}
		}
		moved = moved || query.Err != nil && kafka.LeaderMoved(query.Err)
	}
	return moved, queries.failure(kafka.TopicGone)
}

// logQueries holds what to ask each broker.
type logQueries map[int32][]kafka.LogQuery

// queriesForLeaders returns no queries yet, with room for one about every partition.
func queriesForLeaders(topology *cluster.Topology) logQueries {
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
	q[broker] = append(q[broker], kafka.LogQuery{TopicPartition: cluster.TopicPartition{Topic: topic, Partition: int32(partition)}})
}

func (q logQueries) all(yield func(*kafka.LogQuery) bool) {
	for _, batch := range q {
		for i := range batch {
			if !yield(&batch[i]) {
				return
			}
		}
	}
}

// failure sums up the errors that are not excused.
func (q logQueries) failure(excused func(error) bool) error {
	var first *kafka.LogQuery
	failures := 0
	for query := range q.all {
		if query.Err != nil && !excused(query.Err) {
			first, failures = cmp.Or(first, query), failures+1
		}
	}
	if first == nil {
		return nil
	}
	return fmt.Errorf("no offsets for %d partitions, such as %d of %q: %w", failures, first.Partition, first.Topic, first.Err)
}

// askForOffsets has every broker answer its queries. A leader that has just moved is no failure.
func (p *Poller) askForOffsets(ctx context.Context, topology *cluster.Topology, queries logQueries, ask func(context.Context, string, []kafka.LogQuery)) error {
	_ = p.eachBroker(ctx, topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		ask(ctx, broker.Address, queries[broker.ID])
		return nil
	})
	return queries.failure(kafka.LeaderMoved)
}
