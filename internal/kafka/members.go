package kafka

import (
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

func describeClassic(c *conn, names []string) ([]groupDescription, error) {
	reply, err := c.DescribeGroups(&sarama.DescribeGroupsRequest{Version: 5, Groups: names})
	if err != nil {
		return nil, err
	}

	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		members := make([]cluster.Member, 0, len(group.Members))
		for id, described := range group.Members {
			member := newMember(id, described.ClientId, described.ClientHost, described.GroupInstanceId)
			// Connect and others keep their own format in the assignment.
			if group.ProtocolType == "consumer" {
				member.Assignment = classicAssignment(described)
			}
			members = append(members, member)
		}
		descriptions[i] = groupDescription{name: group.GroupId, state: group.State, members: members, code: group.Err}
	}
	return descriptions, nil
}

func classicAssignment(member *sarama.GroupMemberDescription) []cluster.Assignment {
	// Trailing bytes from newer clients give an error, after the topics were read.
	decoded, _ := member.GetMemberAssignment()
	if decoded == nil {
		return nil
	}
	var assignment []cluster.Assignment
	for topic, partitions := range decoded.Topics {
		assignment = assign(assignment, topic, partitions)
	}
	return assignment
}

func describeConsumer(c *conn, names []string) ([]groupDescription, error) {
	reply, err := c.ConsumerGroupDescribe(&sarama.ConsumerGroupDescribeRequest{Version: 1, GroupIDs: names})
	if err != nil {
		return nil, err
	}

	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		members := make([]cluster.Member, len(group.Members))
		for m, described := range group.Members {
			members[m] = newMember(described.MemberID, described.ClientID, described.ClientHost, described.InstanceID)
			for _, topic := range described.Assignment.TopicPartitions {
				members[m].Assignment = assign(members[m].Assignment, topic.TopicName, topic.Partitions)
			}
		}
		descriptions[i] = groupDescription{
			name:    group.GroupID,
			state:   group.GroupState,
			epoch:   group.GroupEpoch,
			members: members,
			code:    group.ErrorCode,
		}
	}
	return descriptions, nil
}

func describeShare(c *conn, names []string) ([]groupDescription, error) {
	request := &kmsg.ShareGroupDescribeRequest{Version: 1, GroupIDs: names}
	reply, err := exchangeRaw[*kmsg.ShareGroupDescribeResponse](c, request)
	if err != nil {
		return nil, err
	}

	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		members := make([]cluster.Member, len(group.Members))
		for m, described := range group.Members {
			// A share group has no static members.
			members[m] = newMember(described.MemberID, described.ClientID, described.ClientHost, nil)
			for _, topic := range described.Assignment.TopicPartitions {
				members[m].Assignment = assign(members[m].Assignment, topic.Topic, topic.Partitions)
			}
		}
		descriptions[i] = groupDescription{
			name:    group.GroupID,
			state:   group.GroupState,
			epoch:   group.GroupEpoch,
			members: members,
			code:    sarama.KError(group.ErrorCode),
		}
	}
	return descriptions, nil
}

func describeStreams(c *conn, names []string) ([]groupDescription, error) {
	reply, err := exchangeRaw[*kmsg.StreamsGroupDescribeResponse](c, &kmsg.StreamsGroupDescribeRequest{Groups: names})
	if err != nil {
		return nil, err
	}

	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		descriptions[i] = groupDescription{
			name:    group.Group,
			state:   group.State,
			epoch:   group.Epoch,
			members: streamsMembers(group),
			code:    sarama.KError(group.ErrorCode),
		}
	}
	return descriptions, nil
}

// streamsMembers turns tasks into partitions: task n reads partition n of each source topic of its subtopology.
func streamsMembers(group kmsg.StreamsGroupDescribeResponseGroup) []cluster.Member {
	sourceTopics := map[string][]string{}
	if group.Topology != nil {
		for _, subtopology := range group.Topology.Subtopologies {
			topics := slices.Clone(subtopology.SourceTopics)
			for _, repartitioned := range subtopology.RepartitionSourceTopics {
				topics = append(topics, repartitioned.Topic)
			}
			sourceTopics[subtopology.SubtopologyID] = topics
		}
	}

	members := make([]cluster.Member, len(group.Members))
	for m, described := range group.Members {
		members[m] = newMember(described.MemberID, described.ClientID, described.ClientHost, described.InstanceID)
		for _, tasks := range described.Assignment.ActiveTasks {
			for _, topic := range sourceTopics[tasks.SubtopologyID] {
				members[m].Assignment = assign(members[m].Assignment, topic, tasks.Partitions)
			}
		}
	}
	return members
}

func newMember(id, clientID, host string, instanceID *string) cluster.Member {
	member := cluster.Member{ID: id, ClientID: clientID, Host: host}
	if instanceID != nil {
		member.InstanceID = *instanceID
	}
	return member
}

// assign leaves out a topic of which the member has no partition.
func assign(assignment []cluster.Assignment, topic string, partitions []int32) []cluster.Assignment {
	if len(partitions) == 0 {
		return assignment
	}
	return append(assignment, cluster.Assignment{Topic: topic, Partitions: partitions})
}
