package probe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	setUpTimeout = 10 * time.Second
	hourInMillis = "3600000"
)

// provideTopic gives every live broker a partition to lead. It never moves one.
func (p *Probe) provideTopic(ctx context.Context, topology *cluster.Topology) error {
	live, topic := topology.LiveBrokers(), topology.Topic(cluster.ProbeName)
	replicas, existing := min(3, len(topology.Brokers)), []cluster.Partition(nil)
	if topic != nil {
		replicas, existing = topic.Partitions[0].ReplicationFactor(), topic.Partitions
	}
	var assignment [][]int32
	for i, broker := range live {
		if !slices.ContainsFunc(existing, func(p cluster.Partition) bool { return p.Preferred() == broker.ID }) {
			assignment = append(assignment, followedBy(slices.Concat(live[i:], live[:i]), replicas))
		}
	}
	if len(assignment) == 0 {
		return nil
	}
	if replicas > len(live) {
		return fmt.Errorf("its topic needs %d live brokers, and there are %d", replicas, len(live))
	}

	ctx, cancel := context.WithTimeout(ctx, setUpTimeout)
	defer cancel()
	metadata, err := p.pool.Ping(ctx, anyBroker(p.Snapshot()))
	if err != nil {
		return err
	}
	controller, _ := metadata.Broker(metadata.Controller)
	if topic != nil {
		return p.pool.AddPartitions(ctx, controller.Address, topic.Name, len(existing), assignment)
	}
	return p.pool.CreateTopic(ctx, controller.Address, cluster.ProbeName, assignment,
		map[string]*string{"cleanup.policy": new("delete"), "retention.ms": new(hourInMillis), "segment.ms": new(hourInMillis)})
}

// followedBy returns the first broker and the next ones, taking new racks first.
func followedBy(brokers []cluster.Broker, count int) []int32 {
	var newRacks, rest []int32
	seen := map[string]bool{}
	for _, broker := range brokers {
		if seen[broker.Rack] {
			rest = append(rest, broker.ID)
		} else {
			seen[broker.Rack], newRacks = true, append(newRacks, broker.ID)
		}
	}
	ordered := append(newRacks, rest...)
	return ordered[:min(count, len(ordered))]
}
