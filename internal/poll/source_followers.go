package poll

import (
	"context"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// SourceFollowers names the replicas outside their ISR.
const SourceFollowers = "followers"

type replicaEndReader interface {
	ReplicaEnds(ctx context.Context, address string, queries []kafka.LogQuery)
}

// followerSource asks each replica outside its ISR where its log ends. A healthy cluster is asked nothing.
type followerSource struct {
	kafka    replicaEndReader
	interval time.Duration
	brokers  *liveness
}

// noFollowers is one reading for every poll that finds none, so that it counts as unchanged.
var noFollowers = &cluster.Followers{}

func (s *followerSource) schedule() schedule {
	return schedule{
		name:     SourceFollowers,
		interval: s.interval,
		withdraw: func(r *cluster.Readings) { r.Followers = nil },
		after:    SourceOffsets,
		dueEarly: firstOffsetsRead,
	}
}

func (s *followerSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	if !known.hasReadOffsets() {
		return nil, nil
	}
	topology := known.Topology
	queries := queriesForFollowers(topology)
	queries.send(ctx, s.brokers, topology, s.kafka.ReplicaEnds)

	var behind []cluster.Follower
	for _, broker := range topology.LiveBrokers() {
		for _, query := range queries[broker.ID] {
			behind = append(behind, cluster.Follower{
				Replica: cluster.Replica{PartitionKey: keyOf(topology, &query), Broker: broker.ID},
				End:     maybe.If(query.Err == nil, query.End),
			})
		}
	}
	if len(behind) == 0 {
		return noFollowers, nil
	}
	return &cluster.Followers{Behind: behind}, queries.failure(kafka.LeaderMoved)
}

func queriesForFollowers(topology *cluster.Topology) logQueries {
	queries := logQueries{}
	for _, topic := range topology.Topics {
		for i, partition := range topic.Partitions {
			if partition.Offline() {
				continue
			}
			for _, id := range partition.Replicas {
				if partition.LiveOutsideISR(id) {
					queries.add(id, topic.Name, i)
				}
			}
		}
	}
	return queries
}
