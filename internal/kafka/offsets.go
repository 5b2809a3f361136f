package kafka

import (
	"cmp"
	"context"
	"slices"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	partitionsPerOffsetRequest = 10000
	// With this replica ID, any replica gives its own log end.
	debuggingReplica = -2
)

// LogQuery asks about one partition.
type LogQuery struct {
	cluster.TopicPartition

	// Time goes in and comes out, in Unix milliseconds, for OffsetsAt only.
	Start, End, Time int64
	Err              error
}

// offsetQuestion is one kind of ListOffsets request.
type offsetQuestion struct {
	// which is sarama.OffsetOldest, sarama.OffsetNewest, or 0 for each query's time.
	which     int64
	isolation sarama.IsolationLevel
	ofReplica bool
}

// LogRanges fills in Start and End. A request may name a partition only once,
// so they take one each; starts go first, to stay below ends.
func (p *Pool) LogRanges(ctx context.Context, address string, queries []LogQuery) {
	p.listOffsets(ctx, address, queries, offsetQuestion{which: sarama.OffsetOldest}, offsetQuestion{which: sarama.OffsetNewest})
}

// StableOffsets fills in End with the last stable offset.
func (p *Pool) StableOffsets(ctx context.Context, address string, queries []LogQuery) {
	p.listOffsets(ctx, address, queries, offsetQuestion{which: sarama.OffsetNewest, isolation: sarama.ReadCommitted})
}

// ReplicaEnds fills in End with the log end of this broker's replica, leader or not.
func (p *Pool) ReplicaEnds(ctx context.Context, address string, queries []LogQuery) {
	p.listOffsets(ctx, address, queries, offsetQuestion{which: sarama.OffsetNewest, ofReplica: true})
}

// OffsetsAt fills in End and Time with the first record at or after Time. End is cluster.Unknown if there is none.
func (p *Pool) OffsetsAt(ctx context.Context, address string, queries []LogQuery) {
	p.listOffsets(ctx, address, queries, offsetQuestion{})
}

func (p *Pool) listOffsets(ctx context.Context, address string, queries []LogQuery, questions ...offsetQuestion) {
	// Each query carries its own error.
	_ = inLanes(slices.Chunk(queries, partitionsPerOffsetRequest), func(chunk []LogQuery) error {
		for _, question := range questions {
			reply, err := ask(ctx, p, address, "ListOffsets", (*conn).GetAvailableOffsets, question.request(chunk))
			for i := range chunk {
				if query := &chunk[i]; err != nil {
					query.Err = err
				} else if query.Err == nil {
					query.Err = question.store(query, reply.GetBlock(query.Topic, query.Partition))
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (q offsetQuestion) request(queries []LogQuery) *sarama.OffsetRequest {
	request := &sarama.OffsetRequest{Version: 6, IsolationLevel: q.isolation}
	if q.ofReplica {
		request.SetReplicaID(debuggingReplica)
	}
	for i := range queries {
		request.AddBlock(queries[i].Topic, queries[i].Partition, cmp.Or(q.which, queries[i].Time), 1)
	}
	return request
}

func (q offsetQuestion) store(query *LogQuery, block *sarama.OffsetResponseBlock) error {
	switch {
	case block == nil:
		return errNotInReply
	case asError(block.Err) != nil:
		return block.Err
	case q.which == 0:
		query.End, query.Time = max(block.Offset, cluster.Unknown), block.Timestamp
	case block.Offset < 0:
		return sarama.ErrOffsetNotAvailable
	case q.which == sarama.OffsetOldest:
		query.Start = block.Offset
	default:
		query.End = block.Offset
	}
	return nil
}
