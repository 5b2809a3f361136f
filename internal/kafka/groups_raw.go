package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

func describeShare(c *conn, names []string) ([]groupDescription, error) {
	reply, err := exchangeRaw[*kmsg.ShareGroupDescribeResponse](c, &kmsg.ShareGroupDescribeRequest{Version: 1, GroupIDs: names})
	if err != nil {
		return nil, err
	}
	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		d := groupDescription{name: group.GroupID, state: group.GroupState, code: sarama.KError(group.ErrorCode)}
		for _, member := range group.Members {
			d.add(member.MemberID)
			for _, topic := range member.Assignment.TopicPartitions {
				d.assign(topic.Topic, topic.Partitions)
			}
		}
		descriptions[i] = d
	}
	return descriptions, nil
}

// Streams members are assigned tasks rather than partitions, so their commits say what they read.
func describeStreams(c *conn, names []string) ([]groupDescription, error) {
	reply, err := exchangeRaw[*kmsg.StreamsGroupDescribeResponse](c, &kmsg.StreamsGroupDescribeRequest{Groups: names})
	if err != nil {
		return nil, err
	}
	descriptions := make([]groupDescription, len(reply.Groups))
	for i, group := range reply.Groups {
		descriptions[i] = groupDescription{name: group.Group, state: group.State, code: sarama.KError(group.ErrorCode), membership: uint64(group.Epoch), members: len(group.Members)}
	}
	return descriptions, nil
}

// fetchShareOffsets answers those of the queries that are for share groups.
func (p *Pool) fetchShareOffsets(ctx context.Context, address string, queries []CommitQuery) {
	const api = "DescribeShareGroupOffsets"
	request, byGroup := &kmsg.DescribeShareGroupOffsetsRequest{Version: 1}, map[string]*CommitQuery{}
	for i, query := range queries {
		if query.Share && query.Err == nil {
			byGroup[query.Group], request.Groups = &queries[i], append(request.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{GroupID: query.Group})
		}
	}
	if len(byGroup) == 0 {
		return
	}
	reply, err := ask[kmsg.Request](ctx, p, address, api, exchangeRaw[*kmsg.DescribeShareGroupOffsetsResponse], request)
	if Unsupported(err) {
		return
	}
	for _, query := range byGroup {
		query.Err = cmp.Or(err, errNotInReply)
	}
	if err != nil {
		return
	}
	for _, group := range reply.Groups {
		if query := byGroup[group.GroupID]; query != nil {
			query.Topics, err = toShareOffsets(group, reply.Version)
			query.Err = describe(api, address, about("group", group.GroupID, err))
		}
	}
}

func toShareOffsets(group kmsg.DescribeShareGroupOffsetsResponseGroup, version int16) (topics []cluster.TopicCommits, err error) {
	err = asError(sarama.KError(group.ErrorCode))
	slices.SortFunc(group.Topics, func(a, b kmsg.DescribeShareGroupOffsetsResponseGroupTopic) int { return cmp.Compare(a.Topic, b.Topic) })
	for _, topic := range group.Topics {
		position := cluster.TopicCommits{Topic: topic.Topic}
		slices.SortFunc(topic.Partitions, func(a, b kmsg.DescribeShareGroupOffsetsResponseGroupTopicPartition) int {
			return cmp.Compare(a.Partition, b.Partition)
		})
		for _, p := range topic.Partitions {
			if err = cmp.Or(err, asError(sarama.KError(p.ErrorCode))); p.StartOffset < 0 || p.Partition < 0 {
				continue
			}
			if version == 0 || p.Lag < 0 {
				p.Lag = cluster.Unknown
			}
			position.Commits, position.ShareLags = append(position.Commits, cluster.Commit{Partition: p.Partition, Offset: p.StartOffset}), append(position.ShareLags, p.Lag)
		}
		if position.Commits != nil {
			topics = append(topics, position)
		}
	}
	return topics, err
}
