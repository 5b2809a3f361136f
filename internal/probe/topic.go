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
	// A new topic has this many replicas, or one on each broker of a smaller cluster.
	newTopicReplicas = 3
	hourInMillis     = "3600000"
)

// ensureTopic creates or extends the probe's topic, so that every live broker is
// the preferred leader of a partition. It never moves a partition.
func (p *Probe) ensureTopic(ctx context.Context, topology *cluster.Topology) error {
	var existing []cluster.Partition
	replicas := min(newTopicReplicas, len(topology.Brokers))
	topic := topology.Topic(cluster.ProbeName)
	if topic != nil {
		existing = topic.Partitions
		replicas = existing[0].ReplicationFactor()
	}

	live := topology.LiveBrokers()
	assignment := missingPartitions(live, existing, replicas)
	if len(assignment) == 0 {
		return nil
	}
	if replicas > len(live) {
		return fmt.Errorf("its topic needs %d live brokers, and the cluster has %d", replicas, len(live))
	}

	ctx, cancel := context.WithTimeout(ctx, setUpTimeout)
	defer cancel()

	controller, err := p.controllerAddress(ctx)
	if err != nil {
		return err
	}
	if topic != nil {
		return p.kafka.AddPartitions(ctx, controller, topic.Name, len(existing), assignment)
	}

	settings := map[string]string{
		"cleanup.policy": "delete",
		"retention.ms":   hourInMillis,
		"segment.ms":     hourInMillis,
	}
	return p.kafka.CreateTopic(ctx, controller, cluster.ProbeName, assignment, settings)
}

func (p *Probe) controllerAddress(ctx context.Context) (string, error) {
	broker, found := p.options.Cluster.AnyBroker()
	if !found {
		return "", errNoBroker
	}

	metadata, err := p.kafka.Ping(ctx, broker.Address)
	if err != nil {
		return "", err
	}
	controller, listed := metadata.Broker(metadata.Controller)
	if !listed {
		return "", fmt.Errorf("%s knows of no controller", broker.Address)
	}
	return controller.Address, nil
}

// missingPartitions returns the replicas of one new partition for each live broker that is no preferred leader yet.
func missingPartitions(live []cluster.Broker, existing []cluster.Partition, replicas int) [][]int32 {
	hasPartition := map[int32]bool{}
	for _, partition := range existing {
		hasPartition[partition.Preferred()] = true
	}

	var assignment [][]int32
	for i, broker := range live {
		if hasPartition[broker.ID] {
			continue
		}
		startingHere := slices.Concat(live[i:], live[:i])
		assignment = append(assignment, pickReplicas(startingHere, replicas))
	}
	return assignment
}

// pickReplicas takes up to count brokers in order, but one from each rack before a second from any.
func pickReplicas(brokers []cluster.Broker, count int) []int32 {
	var firstInRack, others []int32
	rackUsed := map[string]bool{}
	for _, broker := range brokers {
		if rackUsed[broker.Rack] {
			others = append(others, broker.ID)
			continue
		}
		rackUsed[broker.Rack] = true
		firstInRack = append(firstInRack, broker.ID)
	}

	ordered := slices.Concat(firstInRack, others)
	return ordered[:min(count, len(ordered))]
}
