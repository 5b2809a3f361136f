package simulator

import (
	"strconv"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// Like Kafka, this leaves out the groups of an offline partition without an error.
func (c *Cluster) listGroups(b *broker) kmsg.Response {
	reply := &kmsg.ListGroupsResponse{}
	for name, g := range c.groups {
		if c.coordinates(b, name) {
			reply.Groups = append(reply.Groups, kmsg.ListGroupsResponseGroup{Group: name, ProtocolType: "consumer", GroupState: g.state(), GroupType: g.kind})
		}
	}
	return reply
}

func (c *Cluster) describeGroups(b *broker, request *kmsg.DescribeGroupsRequest) kmsg.Response {
	reply := &kmsg.DescribeGroupsResponse{}
	for _, name := range request.Groups {
		entry := kmsg.DescribeGroupsResponseGroup{Group: name}
		switch g := c.groups[name]; {
		case !c.coordinates(b, name):
			entry.ErrorCode = notCoordinator
		case g == nil || g.kind != cluster.ClassicGroup:
			entry.State = "Dead"
		default:
			entry.State, entry.ProtocolType = g.state(), "consumer"
			for member := range g.members {
				var assignment kmsg.ConsumerMemberAssignment
				for _, topic := range g.reads {
					assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: topic, Partitions: c.assignment(g, member, topic)})
				}
				entry.Members = append(entry.Members, kmsg.DescribeGroupsResponseGroupMember{MemberID: strconv.Itoa(member), MemberAssignment: assignment.AppendTo(nil)})
			}
		}
		reply.Groups = append(reply.Groups, entry)
	}
	return reply
}

func (c *Cluster) describeConsumerGroups(b *broker, request *kmsg.ConsumerGroupDescribeRequest) kmsg.Response {
	reply := &kmsg.ConsumerGroupDescribeResponse{}
	for _, name := range request.Groups {
		entry := kmsg.ConsumerGroupDescribeResponseGroup{Group: name}
		switch g := c.groups[name]; {
		case !c.coordinates(b, name):
			entry.ErrorCode = notCoordinator
		case g == nil || g.kind != cluster.ConsumerGroup:
			entry.ErrorCode = groupIDNotFound
		default:
			entry.State = g.state()
			for member := range g.members {
				described := kmsg.ConsumerGroupDescribeResponseGroupMember{MemberID: strconv.Itoa(member)}
				for _, topic := range g.reads {
					described.Assignment.TopicPartitions = append(described.Assignment.TopicPartitions,
						kmsg.AssignmentTopicPartition{Topic: topic, Partitions: c.assignment(g, member, topic)})
				}
				entry.Members = append(entry.Members, described)
			}
		}
		reply.Groups = append(reply.Groups, entry)
	}
	return reply
}

func (c *Cluster) fetchOffsets(b *broker, request *kmsg.OffsetFetchRequest) kmsg.Response {
	reply := &kmsg.OffsetFetchResponse{}
	for _, wanted := range request.Groups {
		reply.Groups = append(reply.Groups, c.commits(b, wanted.Group))
	}
	if request.Version < 8 {
		only := c.commits(b, request.Group)
		reply.ErrorCode = only.ErrorCode
		for _, topic := range only.Topics {
			old := kmsg.OffsetFetchResponseTopic{Topic: topic.Topic}
			for _, commit := range topic.Partitions {
				old.Partitions = append(old.Partitions, kmsg.OffsetFetchResponseTopicPartition(commit))
			}
			reply.Topics = append(reply.Topics, old)
		}
	}
	return reply
}

func (c *Cluster) commits(b *broker, name string) kmsg.OffsetFetchResponseGroup {
	entry := kmsg.OffsetFetchResponseGroup{Group: name}
	if !c.coordinates(b, name) {
		entry.ErrorCode = notCoordinator
	} else if g := c.groups[name]; g != nil {
		for topic, commits := range g.commits {
			partitions := make([]kmsg.OffsetFetchResponseGroupTopicPartition, 0, len(commits))
			for partition, offset := range commits {
				partitions = append(partitions, kmsg.OffsetFetchResponseGroupTopicPartition{Partition: partition, Offset: offset})
			}
			entry.Topics = append(entry.Topics, kmsg.OffsetFetchResponseGroupTopic{Topic: topic, Partitions: partitions})
		}
	}
	return entry
}
