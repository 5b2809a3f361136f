package poll

import (
	"context"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// pollFollowers asks each replica outside its ISR where its log ends. A healthy cluster is asked nothing.
func (p *Poller) pollFollowers(ctx context.Context) error {
	known, err := p.recall()
	if err != nil || known.Offsets == nil {
		return err
	}
	topology, queries := known.Topology, logQueries{}
	for _, topic := range topology.Topics {
		for i, partition := range topic.Partitions {
			for _, id := range partition.Replicas {
				if !partition.Offline() && !slices.Contains(partition.ISR, id) && !partition.ReplicaOffline(id) {
					queries.add(id, topic.Name, i)
				}
			}
		}
	}
	err = p.askForOffsets(ctx, topology, queries, p.followers.pool.ReplicaEnds)

	type replica struct {
		cluster.TopicPartition
		broker int32
	}
	earlierLag := map[replica]int64{}
	if known.Followers != nil {
		for _, follower := range known.Followers.Behind {
			earlierLag[replica{follower.TopicPartition, follower.Broker}] = follower.Lag
		}
	}
	var behind []cluster.Follower
	for _, broker := range topology.LiveBrokers() {
		for _, query := range queries[broker.ID] {
			follower := cluster.Follower{TopicPartition: query.TopicPartition, Broker: broker.ID, Lag: cluster.Unknown}
			if log, ok := known.Logs(topology.Topic(query.Topic)).Log(query.Partition); ok && query.Err == nil {
				follower.Lag = max(0, log.End-query.End)
			}
			earlier, seen := earlierLag[replica{query.TopicPartition, broker.ID}]
			follower.Gaining = !seen || follower.Lag != cluster.Unknown && follower.Lag < earlier
			behind = append(behind, follower)
		}
	}
	p.publish(p.followers, func(state *cluster.State) {
		if state.Followers == nil || !slices.Equal(state.Followers.Behind, behind) {
			state.Followers = &cluster.Followers{Behind: behind}
		}
	})
	return err
}
