package poll

import (
	"cmp"
	"context"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// logAnswers holds each topic's logs, by partition number.
type logAnswers map[cluster.TopicKey][]cluster.LogAnswer

// readLogs reads the range of every partition that has a leader. Leaders move
// all the time, so those that did are asked for again with new metadata.
func (s *offsetSource) readLogs(ctx context.Context, known state) (logAnswers, error) {
	answers := make(logAnswers, len(known.Topology.Topics))
	for _, topic := range known.Topology.Topics {
		answers[topic.Key()] = make([]cluster.LogAnswer, len(topic.Partitions))
	}

	queries := s.askLeaders(ctx, known.Topology, known.memory, answers)
	if anyLeaderMoved(queries) {
		queries = s.askLeaders(ctx, s.refresh(ctx), known.memory, answers)
	}
	return answers, cmp.Or(queries.failure(kafka.TopicGone), s.readLocalStarts(ctx, known, answers))
}

// readLocalStarts asks only about tiered topics.
func (s *offsetSource) readLocalStarts(ctx context.Context, known state, answers logAnswers) error {
	topology := known.Topology
	queries := logQueries{}
	for _, topic := range topology.Topics {
		if !known.Configs.Topic(topic.Name).Value.Tiered {
			continue
		}
		for i, partition := range topic.Partitions {
			if !partition.Offline() {
				queries.add(partition.Leader, topic.Name, i)
			}
		}
	}
	queries.send(ctx, s.brokers, topology, s.kafka.LocalStarts)

	for query := range queries.all() {
		key := keyOf(topology, query)
		answers[key.Topic][key.Partition].LocalStart = maybe.If(query.Err == nil, query.Start)
	}
	return queries.failure(kafka.LeaderMoved)
}

// askLeaders fills in the answers that are still missing, and returns the queries that it sent.
func (s *offsetSource) askLeaders(
	ctx context.Context, topology *cluster.Topology, memory history.Memory, answers logAnswers,
) logQueries {
	queries := newLeaderQueries(topology)
	for _, topic := range topology.Topics {
		for i, answer := range answers[topic.Key()] {
			partition := topic.Partition(int32(i))
			if !answer.Start.Known && partition != nil && !partition.Offline() {
				queries.add(partition.Leader, topic.Name, i)
			}
		}
	}
	queries.send(ctx, s.brokers, topology, s.kafka.LogRanges)

	for query := range queries.all() {
		key := keyOf(topology, query)
		answer := &answers[key.Topic][key.Partition]
		switch {
		case query.Err == nil:
			*answer = cluster.LogAnswer{Start: maybe.Known(query.Start), End: maybe.Known(query.End)}
		case kafka.EndWithheld(query.Err) && memory.Consumption.HasEnd(key):
			*answer = cluster.LogAnswer{Start: maybe.Known(query.Start)}
			query.Err = nil
		}
	}
	return queries
}

func anyLeaderMoved(queries logQueries) bool {
	for query := range queries.all() {
		if query.Err != nil && kafka.LeaderMoved(query.Err) {
			return true
		}
	}
	return false
}
