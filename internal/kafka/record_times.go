package kafka

import (
	"cmp"
	"context"
	"fmt"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

// RecordTimes looks records up by timestamp, at most one in each partition. It
// returns the answers that it got. A leader that has just moved is no error.
func (p *Pool) RecordTimes(
	ctx context.Context,
	address string,
	queries []cluster.TimeQuery,
) ([]cluster.TimeAnswer, error) {
	const api = "ListOffsets"
	if len(queries) == 0 {
		return nil, nil
	}
	request := &sarama.OffsetRequest{Version: listOffsetsVersion}
	for _, query := range queries {
		request.AddBlock(query.Topic.Name, query.Partition, query.From, 1)
	}
	reply, err := ask(ctx, p, address, api, (*conn).GetAvailableOffsets, request)
	if err != nil {
		return nil, err
	}

	answers := make([]cluster.TimeAnswer, 0, len(queries))
	var first error
	for _, query := range queries {
		block := reply.GetBlock(query.Topic.Name, query.Partition)
		err := blockError(block)
		switch {
		case err == nil:
			answers = append(answers, cluster.TimeAnswer{
				Query:     query,
				Found:     block.Offset >= 0,
				Offset:    block.Offset,
				Timestamp: block.Timestamp,
			})
		case !LeaderMoved(err):
			first = cmp.Or(first, fmt.Errorf("partition %d of %q: %w", query.Partition, query.Topic.Name, err))
		}
	}
	return answers, describe(api, address, first)
}
