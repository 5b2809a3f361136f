package kafka

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"unique"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	groupsPerDescribeRequest = 2500

	stateEmpty  = "Empty"
	stateStable = "Stable"
	stateDead   = "Dead"
)

// ListGroups returns the groups that a broker coordinates. While it is loading
// some of them, it returns the rest together with an error.
func (p *Pool) ListGroups(ctx context.Context, address string) (iter.Seq[cluster.Group], error) {
	const api = "ListGroups"
	reply, err := ask(ctx, p, address, api, (*conn).ListGroups, &sarama.ListGroupsRequest{Version: 5})
	if err != nil {
		return slices.Values([]cluster.Group(nil)), err
	}
	return func(yield func(cluster.Group) bool) {
		for name := range reply.Groups {
			data := reply.GroupsData[name]
			group := cluster.Group{
				Name: name, State: intern(data.GroupState), Members: cluster.Unknown,
				Type: intern(cmp.Or(strings.ToLower(data.GroupType), cluster.ClassicGroup)),
			}
			if group.State == stateEmpty {
				group.Members = 0
			}
			if !yield(group) {
				return
			}
		}
	}, describe(api, address, asError(reply.Err))
}

// intern keeps one copy of a word that every group repeats.
func intern(word string) string { return unique.Make(word).Value() }

// DescribeMembers fills in members and assignments where the listing did not
// settle them. Each type has its own API: the classic one calls the others dead.
func (p *Pool) DescribeMembers(ctx context.Context, address string, groups []*cluster.Group) error {
	byType := map[string][]*cluster.Group{}
	for _, group := range groups {
		if group.Members == cluster.Unknown {
			byType[group.Type] = append(byType[group.Type], group)
		}
	}
	return cmp.Or(
		p.describeGroups(ctx, address, "DescribeGroups", byType[cluster.ClassicGroup], describeClassic),
		p.describeGroups(ctx, address, "ConsumerGroupDescribe", byType[cluster.ConsumerGroup], describeConsumer),
		p.describeGroups(ctx, address, "ShareGroupDescribe", byType[cluster.ShareGroup], describeShare),
		p.describeGroups(ctx, address, "StreamsGroupDescribe", byType[cluster.StreamsGroup], describeStreams))
}

type groupDescription struct {
	name, state string
	members     int
	membership  uint64
	assigned    []cluster.Assignment
	code        sarama.KError
}

func (p *Pool) describeGroups(ctx context.Context, address, api string, groups []*cluster.Group,
	ask func(*conn, []string) ([]groupDescription, error),
) error {
	return inLanes(slices.Chunk(groups, groupsPerDescribeRequest), func(chunk []*cluster.Group) error {
		names := make([]string, len(chunk))
		byName := make(map[string]*cluster.Group, len(chunk))
		for i, group := range chunk {
			names[i], byName[group.Name] = group.Name, group
		}
		var descriptions []groupDescription
		err := p.read(ctx, address, api, func(c *conn) (err error) {
			descriptions, err = ask(c, names)
			return err
		})
		if Unsupported(err) {
			return nil // A preview of a group type has no stable API. Its members stay unknown.
		}
		for _, d := range descriptions {
			group := byName[d.name]
			switch {
			case group == nil, d.state == stateDead, isAny(d.code, sarama.ErrGroupIDNotFound):
				// It was deleted, or changed its type, since it was listed.
			case asError(d.code) != nil:
				err = cmp.Or(err, describe(api, address, about("group", d.name, d.code)))
			default:
				group.State, group.Members, group.Membership = intern(d.state), d.members, d.membership
				if d.state == stateStable {
					slices.SortFunc(d.assigned, func(a, b cluster.Assignment) int { return strings.Compare(a.Topic, b.Topic) })
					group.Assigned = d.assigned
				}
			}
		}
		return err
	})
}

func describeClassic(c *conn, names []string) ([]groupDescription, error) {
	reply, err := c.DescribeGroups(&sarama.DescribeGroupsRequest{Version: 5, Groups: names})
	if err != nil {
		return nil, err
	}
	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		d := groupDescription{name: group.GroupId, state: group.State, code: group.Err}
		for id, member := range group.Members {
			if d.add(id); group.ProtocolType != "consumer" {
				continue // Connect and others keep their own format in the assignment.
			}
			// Trailing bytes from newer clients give an error, after the topics were read.
			if assignment, _ := member.GetMemberAssignment(); assignment != nil {
				for topic, partitions := range assignment.Topics {
					d.assign(topic, partitions)
				}
			}
		}
		descriptions[i] = d
	}
	return descriptions, nil
}

func describeConsumer(c *conn, names []string) ([]groupDescription, error) {
	reply, err := c.ConsumerGroupDescribe(&sarama.ConsumerGroupDescribeRequest{Version: 1, GroupIDs: names})
	if err != nil {
		return nil, err
	}
	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		d := groupDescription{name: group.GroupID, state: group.GroupState, code: group.ErrorCode}
		// A member keeps its ID when it is fenced and rejoins, but the epoch moves.
		d.membership = uint64(group.GroupEpoch)
		for _, member := range group.Members {
			d.add(member.MemberID)
			for _, topic := range member.Assignment.TopicPartitions {
				d.assign(topic.TopicName, topic.Partitions)
			}
		}
		descriptions[i] = d
	}
	return descriptions, nil
}

var membershipSeed = maphash.MakeSeed()

func (d *groupDescription) add(memberID string) {
	d.members, d.membership = d.members+1, d.membership+maphash.String(membershipSeed, memberID)
}

func (d *groupDescription) assign(topic string, partitions []int32) {
	if len(partitions) > 0 {
		d.assigned = append(d.assigned, cluster.Assignment{Topic: topic, Partitions: partitions})
	}
}
