package kafka

import (
	"errors"
	"fmt"
	"slices"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

// These bound what false partition numbers and broker IDs can make us allocate and compute.
const (
	mostSkippedPerListed = 100
	mostSkippedPerReply  = 10_000
	mostReplicas         = 1000
	mostBrokers          = 10_000
)

func toTopology(reply *sarama.MetadataResponse, last *cluster.Topology) (*cluster.Topology, error) {
	if len(reply.Brokers) == 0 {
		return nil, errors.New("the broker has not heard from the controller yet")
	}
	if err := checkSize(reply); err != nil {
		return nil, fmt.Errorf("malformed reply: %w", err)
	}
	brokers := make([]cluster.Broker, len(reply.Brokers))
	listed := make(map[int32]bool, len(reply.Brokers))
	for i, broker := range reply.Brokers {
		listed[broker.ID()] = true
		brokers[i] = cluster.Broker{ID: broker.ID(), Address: broker.Addr(), Rack: broker.Rack()}
	}

	topics := make([]cluster.Topic, 0, len(reply.Topics))
	var buffer []cluster.Partition
	for _, topic := range reply.Topics {
		if len(topic.Partitions) == 0 {
			continue // It is being created or deleted.
		}
		buffer = appendPartitions(buffer[:0], topic, listed)
		partitions := shareOrCopy(buffer, last, topic.Name)
		topics = append(topics, cluster.Topic{Name: topic.Name, ID: topic.Uuid, Partitions: partitions})
	}

	topology := cluster.NewTopology(brokers, topics)
	if len(topology.Brokers) > mostBrokers {
		return nil, fmt.Errorf("malformed reply: it names over %d brokers", mostBrokers)
	}
	if reply.ClusterID != nil {
		topology.ClusterID = *reply.ClusterID
	}
	return topology, nil
}

func checkSize(reply *sarama.MetadataResponse) error {
	skipped := 0
	for _, topic := range reply.Topics {
		if len(topic.Partitions) == 0 {
			continue
		}
		highest := highestPartition(topic)
		skipped += max(0, highest+1-len(topic.Partitions))
		if highest < 0 || highest > mostSkippedPerListed*len(topic.Partitions) || skipped > mostSkippedPerReply {
			return fmt.Errorf("partition %d of topic %q", highest, topic.Name)
		}

		for _, p := range topic.Partitions {
			if max(len(p.Replicas), len(p.Isr), len(p.OfflineReplicas)) > mostReplicas {
				return fmt.Errorf("partition %d of topic %q has over %d replicas", p.ID, topic.Name, mostReplicas)
			}
		}
	}
	return nil
}

func highestPartition(topic *sarama.TopicMetadata) int {
	highest := topic.Partitions[0].ID
	for _, p := range topic.Partitions {
		highest = max(highest, p.ID)
	}
	return int(highest)
}

// appendPartitions takes a partition that the reply skips for offline: no client can find it either.
func appendPartitions(
	partitions []cluster.Partition, topic *sarama.TopicMetadata, listed map[int32]bool,
) []cluster.Partition {
	for range highestPartition(topic) + 1 {
		partitions = append(partitions, cluster.Partition{Leader: cluster.NoLeader})
	}
	for _, p := range topic.Partitions {
		if p.ID >= 0 {
			partitions[p.ID] = toPartition(p, listed[p.Leader])
		}
	}
	return partitions
}

func toPartition(p *sarama.PartitionMetadata, leaderListed bool) cluster.Partition {
	partition := cluster.Partition{Leader: p.Leader, Replicas: distinct(p.Replicas), ISR: distinct(p.Isr)}
	if len(p.OfflineReplicas) > 0 {
		partition.Missing = &cluster.MissingReplicas{Offline: distinct(p.OfflineReplicas)}
		partition.ISR = slices.DeleteFunc(partition.ISR, partition.ReplicaOffline)
	}
	if p.Leader < 0 || !leaderListed {
		partition.Leader = cluster.NoLeader
		partition.ISR = nil
	}
	return partition
}

// distinct drops repeats in place. A broker that is named twice holds one copy.
func distinct(ids []int32) []int32 {
	kept := ids[:0]
	for _, id := range ids {
		if !slices.Contains(kept, id) {
			kept = append(kept, id)
		}
	}
	return kept
}

// shareOrCopy returns the last topology's partitions of a topic, if they are the same.
func shareOrCopy(partitions []cluster.Partition, last *cluster.Topology, topic string) []cluster.Partition {
	if last != nil {
		old := last.Topic(topic)
		if old != nil && slices.EqualFunc(partitions, old.Partitions, cluster.Partition.Equal) {
			return old.Partitions
		}
	}
	return pack(partitions)
}

// pack copies partitions with all their broker IDs in one array. Left where the
// decoder put them, those would pin its memory and be slow to walk.
func pack(partitions []cluster.Partition) []cluster.Partition {
	replicas := 0
	for _, p := range partitions {
		replicas += len(p.Replicas)
	}
	allIDs := make([]int32, 0, replicas)
	place := func(ids []int32) []int32 {
		start := len(allIDs)
		allIDs = append(allIDs, ids...)
		return slices.Clip(allIDs[start:])
	}

	packed := slices.Clone(partitions)
	for i := range packed {
		p := &packed[i]
		p.Replicas = place(p.Replicas)
		if slices.Equal(p.ISR, p.Replicas) {
			p.ISR = p.Replicas
		} else if p.ISR != nil {
			p.ISR = place(p.ISR)
		}
	}
	return packed
}
