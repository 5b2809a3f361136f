package kafka

import (
	"context"
	"slices"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const partitionsPerOffsetRequest = 10000

// LogQuery asks a leader for the range of one partition.
type LogQuery struct {
	cluster.TopicPartition

	Start, End int64
	Err        error
}

// LogRanges answers the queries in place. A request may name a partition only
// once, so starts and ends take one each; starts go first to stay below ends.
func (p *Pool) LogRanges(ctx context.Context, address string, queries []LogQuery) {
	_ = inLanes(slices.Chunk(queries, partitionsPerOffsetRequest), func(chunk []LogQuery) error {
		err := p.listOffsets(ctx, address, chunk, sarama.OffsetOldest, func(q *LogQuery, offset int64) { q.Start = offset })
		if err == nil {
			err = p.listOffsets(ctx, address, chunk, sarama.OffsetNewest, func(q *LogQuery, offset int64) { q.End = offset })
		}
		if err != nil {
			for i := range chunk {
				chunk[i].Err = err
			}
		}
		return nil
	})
}

func (p *Pool) listOffsets(ctx context.Context, address string, queries []LogQuery, which int64, store func(*LogQuery, int64)) error {
	request := &sarama.OffsetRequest{Version: 6}
	for i := range queries {
		request.AddBlock(queries[i].Topic, queries[i].Partition, which, 1)
	}
	return p.read(ctx, address, "ListOffsets", func(c *conn) error {
		reply, err := c.GetAvailableOffsets(request)
		if err != nil {
			return err
		}
		for i := range queries {
			query := &queries[i]
			switch block := reply.GetBlock(query.Topic, query.Partition); {
			case block == nil:
				query.Err = errNotInReply
			case asError(block.Err) != nil:
				query.Err = block.Err
			case block.Offset < 0:
				query.Err = sarama.ErrOffsetNotAvailable
			default:
				store(query, block.Offset)
			}
		}
		return nil
	})
}
