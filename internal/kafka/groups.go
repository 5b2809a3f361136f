package kafka

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unique"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

const groupsPerDescribeRequest = 2500

// ListGroups returns the groups that a broker coordinates. While it is loading
// some of them, it returns the rest together with an error.
func (p *Pool) ListGroups(ctx context.Context, broker cluster.Broker) ([]cluster.Group, error) {
	const api = "ListGroups"
	reply, err := ask(ctx, p, broker.Address, api, (*conn).ListGroups, &sarama.ListGroupsRequest{Version: 5})
	if err != nil {
		return nil, err
	}

	groups := make([]cluster.Group, 0, len(reply.Groups))
	for name := range reply.Groups {
		data := reply.GroupsData[name]
		groups = append(groups, cluster.Group{
			Name:        name,
			Type:        intern(cmp.Or(strings.ToLower(data.GroupType), cluster.ClassicGroup)),
			State:       intern(data.GroupState),
			Coordinator: broker.ID,
			Members:     maybe.If(data.GroupState == cluster.StateEmpty, []cluster.Member(nil)),
		})
	}
	return groups, describe(api, broker.Address, asError(reply.Err))
}

// intern keeps one copy of a word that every group repeats.
func intern(word string) string { return unique.Make(word).Value() }

// groupDescription is one group in the reply of any of the four APIs.
type groupDescription struct {
	name    string
	state   string
	epoch   int32
	members []cluster.Member
	code    sarama.KError
}

// describer sends one of those APIs.
type describer func(c *conn, names []string) ([]groupDescription, error)

// DescribeMembers fills in the members where the listing did not settle them.
// Each type of group has its own API: the classic one calls the others dead.
func (p *Pool) DescribeMembers(ctx context.Context, address string, groups []*cluster.Group) error {
	byType := map[string][]*cluster.Group{}
	for _, group := range groups {
		if !group.Members.Known {
			byType[group.Type] = append(byType[group.Type], group)
		}
	}

	describeType := func(groupType, api string, send describer) error {
		chunks := slices.Chunk(byType[groupType], groupsPerDescribeRequest)
		return inLanes(chunks, func(chunk []*cluster.Group) error {
			return p.describeGroups(ctx, address, api, send, chunk)
		})
	}
	return cmp.Or(
		describeType(cluster.ClassicGroup, "DescribeGroups", describeClassic),
		describeType(cluster.ConsumerGroup, "ConsumerGroupDescribe", describeConsumer),
		describeType(cluster.ShareGroup, "ShareGroupDescribe", describeShare),
		describeType(cluster.StreamsGroup, "StreamsGroupDescribe", describeStreams),
	)
}

func (p *Pool) describeGroups(ctx context.Context, address, api string, send describer, groups []*cluster.Group) error {
	names := make([]string, len(groups))
	byName := make(map[string]*cluster.Group, len(groups))
	for i, group := range groups {
		names[i] = group.Name
		byName[group.Name] = group
	}

	descriptions, err := ask(ctx, p, address, api, send, names)
	if Unsupported(err) {
		return nil // A preview of a group type has no stable API. Its members stay unknown.
	}
	for _, d := range descriptions {
		group := byName[d.name]
		switch {
		case group == nil, d.state == cluster.StateDead, isAny(d.code, sarama.ErrGroupIDNotFound):
			// It was deleted, or changed its type, since it was listed.
		case asError(d.code) != nil:
			err = cmp.Or(err, describe(api, address, about("group", d.name, d.code)))
		default:
			sortMembers(d.members)
			group.State = intern(d.state)
			group.Epoch = d.epoch
			group.Members = maybe.Known(d.members)
		}
	}
	return err
}

func sortMembers(members []cluster.Member) {
	slices.SortFunc(members, func(a, b cluster.Member) int { return strings.Compare(a.ID, b.ID) })
	for _, member := range members {
		slices.SortFunc(
			member.Assignment,
			func(a, b cluster.Assignment) int { return strings.Compare(a.Topic, b.Topic) },
		)
	}
}
