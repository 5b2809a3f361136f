package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

type (
	shareOffsetsReply     = kmsg.DescribeShareGroupOffsetsResponse
	shareOffsetsGroup     = kmsg.DescribeShareGroupOffsetsResponseGroup
	shareOffsetsPartition = kmsg.DescribeShareGroupOffsetsResponseGroupTopicPartition
)

// fetchShareOffsets answers those of the queries that are for share groups.
func (p *Pool) fetchShareOffsets(ctx context.Context, address string, queries []CommitQuery) {
	const api = "DescribeShareGroupOffsets"
	request := &kmsg.DescribeShareGroupOffsetsRequest{Version: 1}
	byGroup := map[string]*CommitQuery{}
	for i, query := range queries {
		if query.Share && query.Err == nil {
			byGroup[query.Group] = &queries[i]
			request.Groups = append(request.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{GroupID: query.Group})
		}
	}
	if len(byGroup) == 0 {
		return
	}

	reply, err := ask[kmsg.Request](ctx, p, address, api, exchangeRaw[*shareOffsetsReply], request)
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
			topics, err := toShareOffsets(group, reply.Version)
			query.Topics = topics
			query.Err = describe(api, address, about("group", group.GroupID, err))
		}
	}
}

func toShareOffsets(group shareOffsetsGroup, version int16) ([]cluster.TopicCommits, error) {
	if err := asError(sarama.KError(group.ErrorCode)); err != nil {
		return nil, err
	}
	byNumber := func(a, b shareOffsetsPartition) int { return cmp.Compare(a.Partition, b.Partition) }

	var topics []cluster.TopicCommits
	for _, topic := range group.Topics {
		offsets := cluster.TopicCommits{Topic: topic.Topic}
		slices.SortFunc(topic.Partitions, byNumber)
		for _, p := range topic.Partitions {
			if err := asError(sarama.KError(p.ErrorCode)); err != nil {
				return nil, err
			}
			if p.StartOffset < 0 || p.Partition < 0 {
				continue
			}
			offsets.Commits = append(offsets.Commits, cluster.Commit{Partition: p.Partition, Offset: p.StartOffset})
			offsets.ShareLags = append(offsets.ShareLags, maybe.If(version > 0 && p.Lag >= 0, p.Lag))
		}
		if len(offsets.Commits) > 0 {
			topics = append(topics, offsets)
		}
	}
	sortByTopic(topics)
	return topics, nil
}
