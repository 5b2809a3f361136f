package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

const (
	commitsPerRequest = 100000
	// The first reply for a group may be large, so it is given room.
	commitsOfUnseenGroup = 40
	// Even a group without commits costs the broker a look-up.
	commitsOfSmallestGroup = 10
	// A request whose reply is too large is cut into so many.
	partsOfSplitRequest = 32

	firstBatchedOffsetFetch = 8
)

// CommitQuery asks a coordinator for all of one group's commits.
type CommitQuery struct {
	Group string
	Share bool
	// Expected is how many commits it had last time.
	Expected maybe.Of[int]

	Topics []cluster.TopicCommits
	Err    error
}

// Commits answers the queries in place. A group that does not exist has none.
func (p *Pool) Commits(ctx context.Context, address string, queries []CommitQuery) {
	version, err := p.maxVersion(ctx, address, kmsg.OffsetFetch)
	if err != nil {
		failCommits(queries, err)
		return
	}
	limit := commitsPerRequest
	if version < firstBatchedOffsetFetch {
		limit = 0 // One group a request.
	}

	failCommits(queries, errNotInReply)
	// Each query carries its own error.
	_ = inLanes(chunkByWeight(queries, limit, CommitQuery.weight), func(chunk []CommitQuery) error {
		p.fetchCommits(ctx, address, chunk)
		p.fetchShareOffsets(ctx, address, chunk) // OffsetFetch has just given them none.
		return nil
	})
}

func (q CommitQuery) weight() int {
	return max(q.Expected.Or(commitsOfUnseenGroup), commitsOfSmallestGroup)
}

// fetchCommits asks again in parts if groups far larger than expected pass sarama's limit on a reply.
func (p *Pool) fetchCommits(ctx context.Context, address string, queries []CommitQuery) {
	err := p.offsetFetch(ctx, address, queries)
	if err == nil {
		return
	}
	if !is[sarama.PacketDecodingError](err) || len(queries) == 1 {
		failCommits(queries, err)
		return
	}
	for part := range slices.Chunk(queries, len(queries)/partsOfSplitRequest+1) {
		if err := p.offsetFetch(ctx, address, part); err != nil {
			failCommits(part, err)
		}
	}
}

// offsetFetch returns an error only if the whole request failed.
func (p *Pool) offsetFetch(ctx context.Context, address string, queries []CommitQuery) error {
	const api = "OffsetFetch"
	request := &sarama.OffsetFetchRequest{Version: firstBatchedOffsetFetch}
	byGroup := make(map[string]*CommitQuery, len(queries))
	for i, query := range queries {
		byGroup[query.Group] = &queries[i]
		request.Groups = append(request.Groups, sarama.OffsetFetchRequestGroup{GroupId: query.Group})
	}

	return p.read(ctx, address, api, func(c *conn) error {
		reply, err := c.FetchOffset(request)
		if err != nil {
			return err
		}
		if reply.Version < firstBatchedOffsetFetch {
			only := sarama.OffsetFetchResponseGroup{GroupId: queries[0].Group, Blocks: reply.Blocks, Err: reply.Err}
			reply.Groups = []sarama.OffsetFetchResponseGroup{only}
		}
		for _, group := range reply.Groups {
			if query := byGroup[group.GroupId]; query != nil {
				topics, err := toCommits(group)
				query.Topics = topics
				query.Err = describe(api, address, about("group", group.GroupId, err))
			}
		}
		return nil
	})
}

func failCommits(queries []CommitQuery, err error) {
	for i := range queries {
		queries[i].Err = err
	}
}

func toCommits(group sarama.OffsetFetchResponseGroup) ([]cluster.TopicCommits, error) {
	if err := asError(group.Err); err != nil && !errors.Is(err, sarama.ErrGroupIDNotFound) {
		return nil, err
	}

	topics := make([]cluster.TopicCommits, 0, len(group.Blocks))
	for topic, blocks := range group.Blocks {
		commits := make([]cluster.Commit, 0, len(blocks))
		for partition, block := range blocks {
			if err := asError(block.Err); err != nil && !TopicGone(err) {
				return nil, err
			}
			if block.Offset >= 0 && partition >= 0 {
				commits = append(commits, cluster.Commit{Partition: partition, Offset: block.Offset})
			}
		}
		if len(commits) > 0 {
			slices.SortFunc(commits, func(a, b cluster.Commit) int { return cmp.Compare(a.Partition, b.Partition) })
			topics = append(topics, cluster.TopicCommits{Topic: topic, Commits: commits})
		}
	}
	sortByTopic(topics)
	return topics, nil
}

func sortByTopic(topics []cluster.TopicCommits) {
	slices.SortFunc(topics, func(a, b cluster.TopicCommits) int { return cmp.Compare(a.Topic, b.Topic) })
}
