package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// Fetch v16 came with Kafka 3.7, as did the cap on min ISR, which has no flag of its own.
const firstFetchVersionWithCappedMinISR = 16

// Bounds what a false partition number can make us allocate.
const mostSkippedPerListed = 100

// Metadata is one broker's view of the cluster.
type Metadata struct {
	*cluster.Topology
	// Controller is the real one only under ZooKeeper. KRaft names any broker.
	Controller int32
}

// Ping asks for the broker list alone.
func (p *Pool) Ping(ctx context.Context, address string) (Metadata, error) {
	return p.metadata(ctx, address, []string{}, nil)
}

// Metadata asks for every topic. It names none, because naming a topic can create it.
// A topic that is as it was in known, with every replica in sync, shares its partitions with known.
func (p *Pool) Metadata(ctx context.Context, address string, known *cluster.Topology) (Metadata, error) {
	return p.metadata(ctx, address, nil, known)
}

// TopicMetadata asks for one topic, without creating it. Do not name an internal
// one: through Kafka 2.7 that creates it regardless.
func (p *Pool) TopicMetadata(ctx context.Context, address, topic string) (Metadata, error) {
	return p.metadata(ctx, address, []string{topic}, nil)
}

func (p *Pool) metadata(ctx context.Context, address string, topics []string, known *cluster.Topology) (metadata Metadata, err error) {
	err = p.read(ctx, address, "Metadata", func(c *conn) error {
		reply, err := c.GetMetadata(&sarama.MetadataRequest{Version: 11, Topics: topics})
		if err != nil {
			return err
		}
		topology, err := toTopology(reply, known)
		if err != nil {
			return err
		}
		topology.CapsMinISR = c.maxVersions[kmsg.Fetch] >= firstFetchVersionWithCappedMinISR
		metadata = Metadata{topology, reply.ControllerID}
		return nil
	})
	return metadata, err
}

func toTopology(reply *sarama.MetadataResponse, known *cluster.Topology) (*cluster.Topology, error) {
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
	var scratch []cluster.Partition
	for _, topic := range reply.Topics {
		if len(topic.Partitions) == 0 {
			continue // It is being created or deleted.
		}
		var err error
		if scratch, err = toPartitions(scratch, topic, listed); err != nil {
			return nil, err
		}
		topics = append(topics, cluster.Topic{Name: topic.Name, ID: topic.Uuid, Partitions: shareOrClone(scratch, known, topic.Name)})
	}
	topology := cluster.NewTopology(brokers, topics)
	if reply.ClusterID != nil {
		topology.ClusterID = *reply.ClusterID
	}
	return topology, nil
}

func shareOrClone(partitions []cluster.Partition, known *cluster.Topology, topic string) []cluster.Partition {
	settled := func(now, before cluster.Partition) bool {
		return len(now.ISR) == len(now.Replicas) && now.Equal(before)
	}
	if known != nil {
		if old := known.Topic(topic); old != nil && slices.EqualFunc(partitions, old.Partitions, settled) {
			return old.Partitions
		}
	}
	return pack(partitions)
}

// pack copies partitions with all their broker IDs in one array. Left where the
// decoder put them, those would pin its memory and be slow to walk.
func pack(partitions []cluster.Partition) []cluster.Partition {
	packed, room := slices.Clone(partitions), make([]int32, 0, len(partitions)*len(partitions[0].Replicas))
	place := func(ids []int32) []int32 {
		room = append(room, ids...)
		return slices.Clip(room[len(room)-len(ids):])
	}
	for i := range packed {
		p := &packed[i]
		if p.Replicas = place(p.Replicas); slices.Equal(p.ISR, p.Replicas) {
			p.ISR = p.Replicas
		} else if p.ISR != nil {
			p.ISR = place(p.ISR)
		}
	}
	return packed
}

// toPartitions takes a partition that the reply skips for offline: no client can find it either.
func toPartitions(room []cluster.Partition, topic *sarama.TopicMetadata, listed map[int32]bool) ([]cluster.Partition, error) {
	last := slices.MaxFunc(topic.Partitions, func(a, b *sarama.PartitionMetadata) int { return cmp.Compare(a.ID, b.ID) }).ID
	if last < 0 || int(last) > mostSkippedPerListed*len(topic.Partitions) {
		return nil, fmt.Errorf("malformed reply: partition %d of topic %q", last, topic.Name)
	}
	partitions := room[:0]
	for range last + 1 {
		partitions = append(partitions, cluster.Partition{Leader: cluster.NoLeader})
	}
	for _, p := range topic.Partitions {
		if !listed[p.Leader] {
			p.Leader = cluster.NoLeader
		}
		if p.ID >= 0 {
			partitions[p.ID] = toPartition(p)
		}
	}
	return partitions, nil
}

func toPartition(p *sarama.PartitionMetadata) cluster.Partition {
	partition := cluster.Partition{Leader: p.Leader, Replicas: p.Replicas, ISR: p.Isr}
	if len(p.OfflineReplicas) > 0 {
		partition.Fault = &cluster.ReplicaFault{Offline: p.OfflineReplicas}
		partition.ISR = slices.DeleteFunc(p.Isr, partition.ReplicaOffline)
	}
	if p.Leader < 0 {
		partition.Leader, partition.ISR = cluster.NoLeader, nil
	}
	return partition
}
