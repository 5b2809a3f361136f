package simulator

import (
	"net"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// The timestamps that stand for the ends of a log.
const (
	latest   = -1
	earliest = -2
)

const anyReplica = -2

func (c *Cluster) metadata(asked *broker, request *kmsg.MetadataRequest) kmsg.Response {
	reply := &kmsg.MetadataResponse{ClusterID: &c.id, ControllerID: asked.id}
	for _, b := range c.brokers {
		if address, ok := b.listener.Addr().(*net.TCPAddr); ok && !b.fenced {
			reply.Brokers = append(reply.Brokers, kmsg.MetadataResponseBroker{NodeID: b.id, Host: address.IP.String(), Port: int32(address.Port), Rack: b.rack})
		}
	}
	if request.Topics == nil {
		for name := range c.topics {
			reply.Topics = append(reply.Topics, c.topicMetadata(name))
		}
	}
	for _, wanted := range request.Topics {
		if wanted.Topic != nil {
			reply.Topics = append(reply.Topics, c.topicMetadata(*wanted.Topic))
		}
	}
	return reply
}

func (c *Cluster) topicMetadata(name string) kmsg.MetadataResponseTopic {
	t := c.topics[name]
	if t == nil {
		return kmsg.MetadataResponseTopic{Topic: &name, ErrorCode: unknownTopicOrPartition}
	}
	reply := kmsg.MetadataResponseTopic{
		Topic: &name, TopicID: t.id, IsInternal: slices.Contains(cluster.InternalTopics(), name),
		Partitions: make([]kmsg.MetadataResponseTopicPartition, len(t.partitions)),
	}
	for i, p := range t.partitions {
		entry := kmsg.MetadataResponseTopicPartition{Partition: int32(i), Leader: p.leader, Replicas: p.replicas, ISR: p.isr}
		if p.leader == noLeader {
			entry.ErrorCode = leaderNotAvailable
		}
		for _, id := range p.replicas {
			if c.brokers[id].fenced {
				entry.OfflineReplicas = append(entry.OfflineReplicas, id)
			}
		}
		reply.Partitions[i] = entry
	}
	return reply
}

func (c *Cluster) listOffsets(b *broker, request *kmsg.ListOffsetsRequest) kmsg.Response {
	reply := &kmsg.ListOffsetsResponse{}
	for _, wanted := range request.Topics {
		topic := kmsg.ListOffsetsResponseTopic{Topic: wanted.Topic}
		for _, query := range wanted.Partitions {
			entry := kmsg.ListOffsetsResponseTopicPartition{Partition: query.Partition, Timestamp: -1, Offset: -1}
			switch p := c.partition(wanted.Topic, query.Partition); {
			case p == nil:
				entry.ErrorCode = unknownTopicOrPartition
			case request.ReplicaID == anyReplica && slices.Contains(p.adding, b.id):
				entry.Offset = p.start
			case p.leader != b.id:
				entry.ErrorCode = notLeader
			case query.Timestamp == earliest:
				entry.Offset = p.start
			case query.Timestamp == latest && request.IsolationLevel == 1 && p.openFrom != nil:
				entry.Offset = *p.openFrom
			case query.Timestamp == latest:
				entry.Offset = p.end
			default:
				entry.Offset, entry.Timestamp = p.firstAt(query.Timestamp)
			}
			topic.Partitions = append(topic.Partitions, entry)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	return reply
}

func (p *partition) firstAt(timestamp int64) (offset, found int64) {
	offset = p.start
	for _, b := range p.batches {
		if b.end > offset && b.timestamp >= timestamp {
			return offset, b.timestamp
		}
		offset = max(offset, b.end)
	}
	return -1, -1
}

func (c *Cluster) describeConfigs(request *kmsg.DescribeConfigsRequest) kmsg.Response {
	reply := &kmsg.DescribeConfigsResponse{}
	for _, wanted := range request.Resources {
		resource := kmsg.DescribeConfigsResponseResource{ResourceType: wanted.ResourceType, ResourceName: wanted.ResourceName}
		t := c.topics[wanted.ResourceName]
		if wanted.ResourceType == kmsg.ConfigResourceTypeBroker {
			t = &topic{settings: map[string]string{"offsets.retention.minutes": "10080"}}
		}
		if t == nil {
			resource.ErrorCode = unknownTopicOrPartition
		} else {
			for _, name := range wanted.ConfigNames {
				if value, ok := t.settings[name]; ok {
					resource.Configs = append(resource.Configs, kmsg.DescribeConfigsResponseResourceConfig{Name: name, Value: &value})
				}
			}
		}
		reply.Resources = append(reply.Resources, resource)
	}
	return reply
}

func (c *Cluster) listReassignments(request *kmsg.ListPartitionReassignmentsRequest) kmsg.Response {
	reply := &kmsg.ListPartitionReassignmentsResponse{}
	for _, wanted := range request.Topics {
		topic := kmsg.ListPartitionReassignmentsResponseTopic{Topic: wanted.Topic}
		for _, number := range wanted.Partitions {
			if p := c.partition(wanted.Topic, number); p != nil && p.target != nil {
				topic.Partitions = append(topic.Partitions,
					kmsg.ListPartitionReassignmentsResponseTopicPartition{Partition: number, Replicas: p.replicas, AddingReplicas: p.adding})
			}
		}
		if topic.Partitions != nil {
			reply.Topics = append(reply.Topics, topic)
		}
	}
	return reply
}
