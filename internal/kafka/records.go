package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	fetchBytes = 1 << 20
	// The Java client's socket.connection.setup.timeout.ms.
	connectTimeout = 10 * time.Second
)

// ErrNotSent marks a Produce that never left, which costs a Java producer no retry.
var ErrNotSent = errors.New("could not connect")

// Produce sends one record, once. It returns its offset, or cluster.Unknown with acks=0.
func (p *Pool) Produce(ctx context.Context, address string, to cluster.TopicPartition, value []byte, acks int, timeout time.Duration) (offset int64, err error) {
	c := p.take(address)
	if c != nil && c.closedByPeer() {
		c.close()
		c = nil
	}
	if c == nil {
		connecting, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if c, err = p.client.connect(connecting, address); err != nil {
			return 0, fmt.Errorf("%w: %w", ErrNotSent, err)
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, sarama.ErrRequestTimedOut)
	defer cancel()
	request := &sarama.ProduceRequest{Version: 9, RequiredAcks: sarama.RequiredAcks(acks), Timeout: int32(timeout.Milliseconds())}
	now := time.Now()
	request.AddBatch(to.Topic, to.Partition, &sarama.RecordBatch{
		Version: 2, FirstTimestamp: now, MaxTimestamp: now, ProducerID: -1, ProducerEpoch: -1, FirstSequence: -1, Records: []*sarama.Record{{Value: value}},
	})
	offset = cluster.Unknown
	var refusal error
	err = p.exchange(ctx, c, address, "Produce", func(c *conn) error {
		reply, err := c.Produce(request)
		if err != nil || acks == 0 {
			return err
		}
		block := reply.GetBlock(to.Topic, to.Partition)
		if block == nil {
			return errNotInReply
		}
		offset, refusal = block.Offset, asError(block.Err)
		return nil
	})
	return offset, describe("Produce", address, cmp.Or(err, refusal))
}

// Fetch returns the values from an offset on, and the offset after them. It waits a little for the first.
func (p *Pool) Fetch(ctx context.Context, address string, from cluster.TopicPartition, offset int64, wait time.Duration) (values [][]byte, next int64, err error) {
	request := &sarama.FetchRequest{Version: 11, MaxWaitTime: int32(wait.Milliseconds()), MinBytes: 1, MaxBytes: fetchBytes, SessionEpoch: -1}
	request.AddBlock(from.Topic, from.Partition, offset, fetchBytes, -1)
	reply, err := ask(ctx, p, address, "Fetch", (*conn).Fetch, request)
	if err != nil {
		return nil, offset, err
	}
	block := reply.GetBlock(from.Topic, from.Partition)
	if block == nil {
		return nil, offset, describe("Fetch", address, errNotInReply)
	}
	next = offset
	for _, set := range block.RecordsSet {
		if batch := set.RecordBatch; batch != nil {
			for _, record := range batch.Records {
				if at := batch.FirstOffset + record.OffsetDelta; at >= next {
					values, next = append(values, record.Value), at+1
				}
			}
		}
	}
	return values, next, describe("Fetch", address, asError(block.Err))
}

// Commit stores an offset for a group without members, as a client would: it asks
// for the coordinator first. That creates the offsets topic, so see it exist before.
func (p *Pool) Commit(ctx context.Context, address, group string, at cluster.TopicPartition, offset int64) error {
	found, err := ask(ctx, p, address, "FindCoordinator", (*conn).FindCoordinator, &sarama.FindCoordinatorRequest{Version: 2, CoordinatorKey: group})
	if err != nil {
		return err
	}
	if err := asError(found.Err); err != nil || found.Coordinator == nil {
		return describe("FindCoordinator", address, about("group", group, cmp.Or(err, errNotInReply)))
	}
	address = found.Coordinator.Addr()
	request := &sarama.OffsetCommitRequest{Version: 7, ConsumerGroup: group, ConsumerGroupGeneration: -1, RetentionTime: -1}
	request.AddBlockWithLeaderEpoch(at.Topic, at.Partition, offset, -1, 0, "")
	reply, err := ask(ctx, p, address, "OffsetCommit", (*conn).CommitOffset, request)
	if err != nil {
		return err
	}
	code, answered := reply.Errors[at.Topic][at.Partition]
	if !answered {
		return describe("OffsetCommit", address, errNotInReply)
	}
	return describe("OffsetCommit", address, about("group", group, asError(code)))
}
