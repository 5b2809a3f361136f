package kafka

import (
	"errors"
	"fmt"
	"slices"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

// Bounds what a false partition number can make us allocate.
const mostSkippedPerListed = 100

func toTopology(reply *sarama.MetadataResponse, last *cluster.Topology) (*cluster.Topology, error) {
	if len(reply.Brokers) == 0 {
		return nil, errors.New("the broker has not heard from the controller yet")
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
		var err error
		buffer, err = appendPartitions(buffer[:0], topic, listed)
		if err != nil {
			return nil, err
		}
		partitions := shareOrCopy(buffer, last, topic.Name)
		topics = append(topics, cluster.Topic{Name: topic.Name, ID: topic.Uuid, Partitions: partitions})
	}

	topology := cluster.NewTopology(brokers, topics)
	if reply.ClusterID != nil {
		topology.ClusterID = *reply.ClusterID
	}
	return topology, nil
}

// appendPartitions takes a partition that the reply skips for offline: no client can find it either.
func appendPartitions(
	partitions []cluster.Partition, topic *sarama.TopicMetadata, listed map[int32]bool,
) ([]cluster.Partition, error) {
	highest := topic.Partitions[0].ID
	for _, p := range topic.Partitions {
		highest = max(highest, p.ID)
	}
	if highest < 0 || int(highest) > mostSkippedPerListed*len(topic.Partitions) {
		return nil, fmt.Errorf("malformed reply: partition %d of topic %q", highest, topic.Name)
	}

	for range highest + 1 {
		partitions = append(partitions, cluster.Partition{Leader: cluster.NoLeader})
	}
	for _, p := range topic.Partitions {
		if p.ID >= 0 {
			partitions[p.ID] = toPartition(p, listed[p.Leader])
		}
	}
	return partitions, nil
}

func toPartition(p *sarama.PartitionMetadata, leaderListed bool) cluster.Partition {
	partition := cluster.Partition{Leader: p.Leader, Replicas: p.Replicas, ISR: p.Isr}
	if len(p.OfflineReplicas) > 0 {
		partition.Missing = &cluster.MissingReplicas{Offline: p.OfflineReplicas}
		partition.ISR = slices.DeleteFunc(p.Isr, partition.ReplicaOffline)
	}
	if p.Leader < 0 || !leaderListed {
		partition.Leader = cluster.NoLeader
		partition.ISR = nil
	}
	return partition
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
	allIDs := make([]int32, 0, len(partitions)*len(partitions[0].Replicas))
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
