package simulator

import (
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// listGroups leaves out the groups of an offline partition without an error, as Kafka does.
func (c *Cluster) listGroups(b *broker) kmsg.Response {
	reply := &kmsg.ListGroupsResponse{}
	for name, g := range c.groups {
		if !c.coordinates(b, name) {
			continue
		}
		reply.Groups = append(reply.Groups, kmsg.ListGroupsResponseGroup{
			Group:        name,
			ProtocolType: "consumer",
			GroupState:   g.state(),
			GroupType:    g.kind,
		})
	}
	return reply
}

func (c *Cluster) describeGroups(b *broker, request *kmsg.DescribeGroupsRequest) kmsg.Response {
	reply := &kmsg.DescribeGroupsResponse{}
	for _, name := range request.Groups {
		reply.Groups = append(reply.Groups, c.describeClassicGroup(b, name))
	}
	return reply
}

func (c *Cluster) describeClassicGroup(b *broker, name string) kmsg.DescribeGroupsResponseGroup {
	if !c.coordinates(b, name) {
		return kmsg.DescribeGroupsResponseGroup{Group: name, ErrorCode: notCoordinator}
	}
	g := c.groups[name]
	if g == nil || g.kind != cluster.ClassicGroup {
		return kmsg.DescribeGroupsResponseGroup{Group: name, State: "Dead"}
	}

	entry := kmsg.DescribeGroupsResponseGroup{Group: name, State: g.state(), ProtocolType: "consumer"}
	for i, m := range g.members {
		var assignment kmsg.ConsumerMemberAssignment
		for _, topic := range g.topics {
			assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{
				Topic:      topic,
				Partitions: c.assignment(g, i, topic),
			})
		}

		entry.Members = append(entry.Members, kmsg.DescribeGroupsResponseGroupMember{
			MemberID:         m.id,
			ClientID:         m.clientID,
			ClientHost:       memberHost,
			MemberAssignment: assignment.AppendTo(nil),
		})
	}
	return entry
}

func (c *Cluster) describeConsumerGroups(b *broker, request *kmsg.ConsumerGroupDescribeRequest) kmsg.Response {
	reply := &kmsg.ConsumerGroupDescribeResponse{}
	for _, name := range request.Groups {
		reply.Groups = append(reply.Groups, c.describeConsumerGroup(b, name))
	}
	return reply
}

func (c *Cluster) describeConsumerGroup(b *broker, name string) kmsg.ConsumerGroupDescribeResponseGroup {
	if !c.coordinates(b, name) {
		return kmsg.ConsumerGroupDescribeResponseGroup{Group: name, ErrorCode: notCoordinator}
	}
	g := c.groups[name]
	if g == nil || g.kind != cluster.ConsumerGroup {
		return kmsg.ConsumerGroupDescribeResponseGroup{Group: name, ErrorCode: groupIDNotFound}
	}

	entry := kmsg.ConsumerGroupDescribeResponseGroup{Group: name, State: g.state()}
	for i, m := range g.members {
		var assignment kmsg.Assignment
		for _, topic := range g.topics {
			assignment.TopicPartitions = append(assignment.TopicPartitions, kmsg.AssignmentTopicPartition{
				Topic:      topic,
				Partitions: c.assignment(g, i, topic),
			})
		}

		entry.Members = append(entry.Members, kmsg.ConsumerGroupDescribeResponseGroupMember{
			MemberID:   m.id,
			ClientID:   m.clientID,
			ClientHost: memberHost,
			Assignment: assignment,
		})
	}
	return entry
}

// Before this version, OffsetFetch takes one group a request.
const firstBatchedOffsetFetch = 8

func (c *Cluster) fetchOffsets(b *broker, request *kmsg.OffsetFetchRequest) kmsg.Response {
	if request.Version < firstBatchedOffsetFetch {
		return singleGroupReply(c.commits(b, request.Group))
	}

	reply := &kmsg.OffsetFetchResponse{}
	for _, wanted := range request.Groups {
		reply.Groups = append(reply.Groups, c.commits(b, wanted.Group))
	}
	return reply
}

func singleGroupReply(commits kmsg.OffsetFetchResponseGroup) kmsg.Response {
	reply := &kmsg.OffsetFetchResponse{ErrorCode: commits.ErrorCode}
	for _, topic := range commits.Topics {
		entry := kmsg.OffsetFetchResponseTopic{Topic: topic.Topic}
		for _, commit := range topic.Partitions {
			entry.Partitions = append(entry.Partitions, kmsg.OffsetFetchResponseTopicPartition(commit))
		}
		reply.Topics = append(reply.Topics, entry)
	}
	return reply
}

func (c *Cluster) commits(b *broker, name string) kmsg.OffsetFetchResponseGroup {
	if !c.coordinates(b, name) {
		return kmsg.OffsetFetchResponseGroup{Group: name, ErrorCode: notCoordinator}
	}
	g := c.groups[name]
	if g == nil {
		return kmsg.OffsetFetchResponseGroup{Group: name}
	}

	entry := kmsg.OffsetFetchResponseGroup{Group: name}
	for topic, commits := range g.commits {
		partitions := make([]kmsg.OffsetFetchResponseGroupTopicPartition, 0, len(commits))
		for number, offset := range commits {
			commit := kmsg.OffsetFetchResponseGroupTopicPartition{Partition: number, Offset: offset}
			partitions = append(partitions, commit)
		}
		entry.Topics = append(entry.Topics, kmsg.OffsetFetchResponseGroupTopic{Topic: topic, Partitions: partitions})
	}
	return entry
}
