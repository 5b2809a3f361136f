// Package demo stages an outage on a simulated cluster, and tells what a real daemon makes of it.
package demo

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/internal/wait"
)

// How many times sooner than shipped the demo's alerts fire, and its thresholds pass.
const (
	AlertHaste     = 150
	ThresholdHaste = 30
)

// Policy is the demo's policy file.
const Policy = `groups:
  - {match: ledger, max_lag: 3s, page: true}
  - {match: ledger|fraud-check, owner: payments}
  - {match: billing|shipping, owner: shop}
`

const (
	hungGroup = "ledger"

	brokers            = 3
	partitionsPerTopic = 6
	offsetsPartitions  = 50
	tick               = 100 * time.Millisecond
)

var (
	topics = []string{"catalog", "orders", "payments"}
	// topicOf gives what each group reads.
	topicOf = map[string]string{
		"billing":        "orders",
		"shipping":       "orders",
		"fraud-check":    "payments",
		"ledger":         "payments",
		"search-indexer": "catalog",
	}
)

// Stage is a cluster whose topics have three replicas, and whose offsets topic has one, on broker 1.
type Stage struct {
	*simulator.Cluster
	// hangs is set while hungGroup commits nothing.
	hangs *atomic.Bool
}

// StartStage starts the cluster. Close it when done.
func StartStage() (Stage, error) {
	options := simulator.Options{Brokers: brokers, Racks: []string{"a", "b", "c"}, SessionTimeout: time.Second}
	simulated, err := simulator.Start(options)
	if err != nil {
		return Stage{}, err
	}

	simulated.CreateTopic(cluster.OffsetsTopic, simulator.Spread(offsetsPartitions, 1, 1, 0), nil)
	for _, topic := range topics {
		assignment := simulator.Spread(partitionsPerTopic, brokers, brokers, 0)
		simulated.CreateTopic(topic, assignment, map[string]string{"min.insync.replicas": "2"})
	}
	for group, topic := range topicOf {
		simulated.SetMembers(group, cluster.ClassicGroup, 2, topic)
	}
	return Stage{Cluster: simulated, hangs: &atomic.Bool{}}, nil
}

// MakeTraffic writes to every partition, with the groups just behind, until the context ends.
func (s Stage) MakeTraffic(ctx context.Context) error {
	ends := map[cluster.TopicPartition]int64{}
	for wait.For(ctx, tick) {
		for partition := range int32(partitionsPerTopic) {
			for group, topic := range topicOf {
				if group == hungGroup && s.hangs.Load() {
					continue
				}
				s.Commit(group, topic, partition, ends[cluster.TopicPartition{Topic: topic, Partition: partition}])
			}
			for i, topic := range topics {
				records := i + 1
				accepted := s.Produce(topic, partition, records)
				if accepted {
					ends[cluster.TopicPartition{Topic: topic, Partition: partition}] += int64(records)
				}
			}
		}
	}
	return ctx.Err()
}
