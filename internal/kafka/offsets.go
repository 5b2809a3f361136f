package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	partitionsPerOffsetRequest = 10000
	listOffsetsVersion         = 6
	// With this replica ID, any replica gives its own log end.
	debuggingReplica = -2

	// sarama does not know this version, whose layout is the same. It asks for the local log start with this timestamp.
	firstListOffsetsVersionWithTiers = 8
	earliestLocalTimestamp           = -4
)

// LogQuery asks about one partition.
type LogQuery struct {
	cluster.TopicPartition
	Start int64
	End   int64
	Err   error
}

// offsetQuestion is one kind of ListOffsets request.
type offsetQuestion struct {
	// which is sarama.OffsetOldest, sarama.OffsetNewest or earliestLocalTimestamp.
	which     int64
	isolation sarama.IsolationLevel
	ofReplica bool
}

// LogRanges fills in Start and End. A request may name a partition only once,
// so they take one each; starts go first, to stay below ends. A query whose
// error is EndWithheld has its Start.
func (p *Pool) LogRanges(ctx context.Context, address string, queries []LogQuery) {
	starts := offsetQuestion{which: sarama.OffsetOldest}
	ends := offsetQuestion{which: sarama.OffsetNewest}
	p.listOffsets(ctx, address, queries, starts, ends)
}

// StableOffsets fills in End with the last stable offset.
func (p *Pool) StableOffsets(ctx context.Context, address string, queries []LogQuery) {
	p.listOffsets(ctx, address, queries, offsetQuestion{which: sarama.OffsetNewest, isolation: sarama.ReadCommitted})
}

// ReplicaEnds fills in End with the log end of this broker's replica, leader or not.
func (p *Pool) ReplicaEnds(ctx context.Context, address string, queries []LogQuery) {
	p.listOffsets(ctx, address, queries, offsetQuestion{which: sarama.OffsetNewest, ofReplica: true})
}

// LocalStarts fills in Start with the first offset on the broker's own disk. Without tiering it leaves it at 0.
func (p *Pool) LocalStarts(ctx context.Context, address string, queries []LogQuery) {
	if len(queries) == 0 {
		return
	}
	// A request that sarama has to lower would be misread, rather than refused.
	version, err := p.maxVersion(ctx, address, kmsg.ListOffsets)
	if err == nil && version < firstListOffsetsVersionWithTiers {
		return
	}
	p.listOffsets(ctx, address, queries, offsetQuestion{which: earliestLocalTimestamp})
}

func (p *Pool) listOffsets(ctx context.Context, address string, queries []LogQuery, questions ...offsetQuestion) {
	// Each query carries its own error.
	_ = inLanes(slices.Chunk(queries, partitionsPerOffsetRequest), func(chunk []LogQuery) error {
		for _, question := range questions {
			reply, err := ask(ctx, p, address, "ListOffsets", (*conn).GetAvailableOffsets, question.request(chunk))
			if err != nil {
				for i := range chunk {
					chunk[i].Err = err
				}
				return err
			}
			for i := range chunk {
				if query := &chunk[i]; query.Err == nil {
					query.Err = question.store(query, reply.GetBlock(query.Topic, query.Partition))
				}
			}
		}
		return nil
	})
}

func (q offsetQuestion) request(queries []LogQuery) *sarama.OffsetRequest {
	request := &sarama.OffsetRequest{Version: listOffsetsVersion, IsolationLevel: q.isolation}
	if q.which == earliestLocalTimestamp {
		request.Version = firstListOffsetsVersionWithTiers
	}
	if q.ofReplica {
		request.SetReplicaID(debuggingReplica)
	}
	for i := range queries {
		request.AddBlock(queries[i].Topic, queries[i].Partition, q.which, 1)
	}
	return request
}

func (q offsetQuestion) store(query *LogQuery, block *sarama.OffsetResponseBlock) error {
	err := blockError(block)
	if err == nil && block.Offset < 0 {
		err = sarama.ErrOffsetNotAvailable
	}

	switch {
	case q.which == sarama.OffsetOldest && errors.Is(err, sarama.ErrOffsetNotAvailable):
		return sarama.ErrLeaderNotAvailable // It is more than the end that is withheld.
	case err != nil:
		return err
	case q.which != sarama.OffsetNewest:
		query.Start = block.Offset
	default:
		query.End = block.Offset
	}
	return nil
}

func blockError(block *sarama.OffsetResponseBlock) error {
	if block == nil {
		return errNotInReply
	}
	return asError(block.Err)
}
