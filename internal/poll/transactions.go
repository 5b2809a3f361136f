package poll

import (
	"context"
	"maps"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// pollTransactions finds last stable offsets that are still below end offsets read
// earlier. A cluster that has never had a transaction is asked nothing.
func (p *Poller) pollTransactions(ctx context.Context) error {
	known, err := p.recall()
	if err != nil || known.Offsets == nil {
		return err
	}
	topology, queries := known.Topology, logQueries{}
	if topology.Topic(cluster.TransactionsTopic) != nil || known.InternalTopicsHidden() {
		queries = queriesForLeaders(topology)
		for t := range topology.Topics {
			topic := &topology.Topics[t]
			logs := known.Logs(topic)
			for i, partition := range topic.Partitions {
				if log, ok := logs.Log(int32(i)); ok && log.End > log.Start && !partition.Offline() {
					queries.add(partition.Leader, topic.Name, i)
				}
			}
		}
	}
	err = p.askForOffsets(ctx, topology, queries, p.transactions.pool.StableOffsets)

	var before map[cluster.TopicPartition]cluster.OpenTransaction
	if known.Transactions != nil {
		before = known.Transactions.Open
	}
	open := map[cluster.TopicPartition]cluster.OpenTransaction{}
	for query := range queries.all {
		old, wasOpen := before[query.TopicPartition]
		if query.Err != nil && wasOpen && kafka.LeaderMoved(query.Err) {
			open[query.TopicPartition] = old
		} else if query.Err == nil && query.End < known.Offsets.Logs[query.Topic].Partitions[query.Partition].End {
			open[query.TopicPartition] = cluster.OpenTransaction{StableOffset: query.End, Standing: wasOpen && old.StableOffset == query.End}
		}
	}
	p.publish(p.transactions, func(state *cluster.State) {
		if state.Transactions == nil || !maps.Equal(before, open) {
			state.Transactions = &cluster.Transactions{Open: open}
		}
	})
	return err
}
