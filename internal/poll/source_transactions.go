package poll

import (
	"context"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceTransactions names the open transactions.
const SourceTransactions = "transactions"

type stableOffsetReader interface {
	StableOffsets(ctx context.Context, address string, queries []kafka.LogQuery)
}

// transactionSource finds last stable offsets that are still below end offsets
// read earlier. A cluster that has never had a transaction is asked nothing.
type transactionSource struct {
	kafka    stableOffsetReader
	interval time.Duration
	brokers  *liveness
}

// noTransactions is one reading for every poll that finds none, so that it counts as unchanged.
var noTransactions = &cluster.Transactions{}

func (s *transactionSource) schedule() schedule {
	return schedule{
		name:     SourceTransactions,
		interval: s.interval,
		withdraw: func(r *cluster.Readings) { r.Transactions = nil },
		after:    SourceOffsets,
		dueEarly: firstOffsetsRead,
	}
}

func (s *transactionSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	topology := known.Topology
	consumption := known.memory.Consumption
	if !known.hasReadOffsets() {
		return nil, nil
	}
	isUnused := len(consumption.Groups) == 0 && topology.Topic(cluster.TransactionsTopic) == nil
	if isUnused || !history.MayHaveTransactions(known.Readings) {
		return noTransactions, nil
	}

	queries := queriesForRecords(topology, consumption)
	queries.send(ctx, s.brokers, topology, s.kafka.StableOffsets)
	err := queries.failure(kafka.LeaderMoved)

	reading := &cluster.Transactions{StableOffsets: map[cluster.PartitionKey]int64{}}
	for query := range queries.all() {
		log := consumption.Logs(topology.Topic(query.Topic)).Of(query.Partition)
		switch {
		case query.Err == nil && query.End < log.Value.End:
			reading.StableOffsets[keyOf(topology, query)] = query.End
		case query.Err != nil:
			reading.Unanswered = append(reading.Unanswered, keyOf(topology, query))
		}
	}
	for key := range known.memory.Transactions {
		if isUnreadable(known, key) {
			reading.Unanswered = append(reading.Unanswered, key)
		}
	}
	if len(reading.StableOffsets) == 0 && len(reading.Unanswered) == 0 {
		return noTransactions, err
	}
	return reading, err
}

// isUnreadable reports whether a partition exists, and has no leader or no known log.
func isUnreadable(known state, key cluster.PartitionKey) bool {
	topic := known.Topology.Topic(key.Topic.Name)
	partition := topic.Partition(key.Partition)
	if partition == nil || topic.Key() != key.Topic {
		return false
	}
	return partition.Offline() || !known.memory.Consumption.Logs(topic).Of(key.Partition).Known
}

// queriesForRecords asks about every partition that has a leader and is not empty.
func queriesForRecords(topology *cluster.Topology, consumption history.Consumption) logQueries {
	queries := newLeaderQueries(topology)
	for t := range topology.Topics {
		topic := &topology.Topics[t]
		logs := consumption.Logs(topic)
		for i, partition := range topic.Partitions {
			log := logs.Of(int32(i))
			if log.Known && log.Value.End > log.Value.Start && !partition.Offline() {
				queries.add(partition.Leader, topic.Name, i)
			}
		}
	}
	return queries
}
