package simulator

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

func (c *Cluster) metadata(asked *broker, request *kmsg.MetadataRequest) kmsg.Response {
	reply := &kmsg.MetadataResponse{ClusterID: &c.id, ControllerID: asked.id}
	for _, b := range c.brokers {
		if b.fenced {
			continue
		}
		reply.Brokers = append(reply.Brokers, kmsg.MetadataResponseBroker{
			NodeID: b.id,
			Host:   b.host,
			Port:   b.port,
			Rack:   b.rack,
		})
	}

	// A null list asks for every topic, and an empty one for none.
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

	for i := range reply.Topics {
		reply.Topics[i].AuthorizedOperations = c.topicOperations(request)
	}
	return reply
}

func (c *Cluster) topicMetadata(name string) kmsg.MetadataResponseTopic {
	t := c.topics[name]
	if t == nil {
		return kmsg.MetadataResponseTopic{Topic: &name, ErrorCode: unknownTopicOrPartition}
	}

	reply := kmsg.MetadataResponseTopic{
		Topic:      &name,
		TopicID:    t.id,
		IsInternal: slices.Contains(cluster.InternalTopics(), name),
		Partitions: make([]kmsg.MetadataResponseTopicPartition, len(t.partitions)),
	}
	for number, p := range t.partitions {
		entry := &reply.Partitions[number]
		entry.Partition = int32(number)
		entry.Leader = p.leader
		entry.Replicas = p.replicas
		entry.ISR = p.isr
		if p.leader == noLeader {
			entry.ErrorCode = leaderNotAvailable
		}

		for _, id := range p.replicas {
			if c.brokers[id].fenced {
				entry.OfflineReplicas = append(entry.OfflineReplicas, id)
			}
		}
	}
	return reply
}

// describeTopicPartitions gives one page, without eligible leader replicas: a live replica is always in sync here.
func (c *Cluster) describeTopicPartitions(request *kmsg.DescribeTopicPartitionsRequest) kmsg.Response {
	reply := &kmsg.DescribeTopicPartitionsResponse{}
	for _, wanted := range request.Topics {
		metadata := c.topicMetadata(wanted.Topic)
		topic := kmsg.DescribeTopicPartitionsResponseTopic{
			ErrorCode: metadata.ErrorCode,
			Topic:     metadata.Topic,
			TopicID:   metadata.TopicID,
		}
		for _, p := range metadata.Partitions {
			topic.Partitions = append(topic.Partitions, kmsg.DescribeTopicPartitionsResponseTopicPartition{
				Partition: p.Partition,
				LeaderID:  p.Leader,
				Replicas:  p.Replicas,
				ISR:       p.ISR,
			})
		}
		reply.Topics = append(reply.Topics, topic)
	}
	return reply
}

func (c *Cluster) describeConfigs(request *kmsg.DescribeConfigsRequest) kmsg.Response {
	reply := &kmsg.DescribeConfigsResponse{}
	for _, wanted := range request.Resources {
		reply.Resources = append(reply.Resources, c.describeResource(wanted))
	}
	return reply
}

func (c *Cluster) describeResource(wanted kmsg.DescribeConfigsRequestResource) kmsg.DescribeConfigsResponseResource {
	entry := kmsg.DescribeConfigsResponseResource{ResourceType: wanted.ResourceType, ResourceName: wanted.ResourceName}
	settings, exists := c.settingsOf(wanted)
	if !exists {
		entry.ErrorCode = unknownTopicOrPartition
		return entry
	}

	for _, name := range wanted.ConfigNames {
		if value, ok := settings[name]; ok {
			entry.Configs = append(entry.Configs, kmsg.DescribeConfigsResponseResourceConfig{Name: name, Value: &value})
		}
	}
	return entry
}

func (c *Cluster) settingsOf(resource kmsg.DescribeConfigsRequestResource) (settings map[string]string, exists bool) {
	if resource.ResourceType == kmsg.ConfigResourceTypeBroker {
		return map[string]string{"offsets.retention.minutes": "10080", "process.roles": "broker"}, true
	}

	t := c.topics[resource.ResourceName]
	if t == nil {
		return nil, false
	}
	return t.settings, true
}

func (c *Cluster) listReassignments(request *kmsg.ListPartitionReassignmentsRequest) kmsg.Response {
	reply := &kmsg.ListPartitionReassignmentsResponse{}
	for _, wanted := range request.Topics {
		topic := kmsg.ListPartitionReassignmentsResponseTopic{Topic: wanted.Topic}
		for _, number := range wanted.Partitions {
			p := c.partition(wanted.Topic, number)
			if p == nil || p.target == nil {
				continue
			}
			topic.Partitions = append(topic.Partitions, kmsg.ListPartitionReassignmentsResponseTopicPartition{
				Partition:      number,
				Replicas:       p.replicas,
				AddingReplicas: p.adding,
			})
		}

		if len(topic.Partitions) > 0 {
			reply.Topics = append(reply.Topics, topic)
		}
	}
	return reply
}
