package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// The Java client's socket.connection.setup.timeout.ms.
const produceConnectTimeout = 10 * time.Second

// ErrNotSent marks a Produce request that was never sent, which costs a Java producer no retry.
var ErrNotSent = errors.New("could not connect")

// Produce sends one record, once, and returns its offset. With acks=0 there is no reply, so the offset is unknown.
func (p *Pool) Produce(
	ctx context.Context,
	address string,
	to cluster.TopicPartition,
	value []byte,
	acks int,
	timeout time.Duration,
) (maybe.Of[int64], error) {
	const api = "Produce"
	var unknown maybe.Of[int64]

	c, err := p.liveConnection(ctx, address)
	if err != nil {
		return unknown, fmt.Errorf("%w: %w", ErrNotSent, err)
	}

	ctx, cancel := context.WithTimeoutCause(ctx, timeout, sarama.ErrRequestTimedOut)
	defer cancel()

	request := produceRequest(to, value, acks, timeout)
	var block *sarama.ProduceResponseBlock
	err = p.exchangeOn(ctx, c, address, api, func(c *conn) error {
		reply, err := c.Produce(request)
		if err != nil || acks == 0 {
			return err
		}
		block = reply.GetBlock(to.Topic, to.Partition)
		if block == nil {
			return errNotInReply
		}
		return nil
	})
	if err != nil || acks == 0 {
		return unknown, describe(api, address, err)
	}

	if err := asError(block.Err); err != nil {
		return unknown, describe(api, address, err)
	}
	return maybe.If(block.Offset >= 0, block.Offset), nil
}

// liveConnection returns a connection that the broker has not closed. A Produce
// request cannot be repeated, so this has to be known before it is sent.
func (p *Pool) liveConnection(ctx context.Context, address string) (*conn, error) {
	if idle := p.take(address); idle != nil {
		if !idle.closedByPeer() {
			return idle, nil
		}
		idle.close()
	}

	ctx, cancel := context.WithTimeout(ctx, produceConnectTimeout)
	defer cancel()
	return p.client.connect(ctx, address)
}

func produceRequest(to cluster.TopicPartition, value []byte, acks int, timeout time.Duration) *sarama.ProduceRequest {
	now := time.Now()
	batch := &sarama.RecordBatch{
		Version:        2,
		FirstTimestamp: now,
		MaxTimestamp:   now,
		Records:        []*sarama.Record{{Value: value}},
		// These say that the producer is not idempotent.
		ProducerID:    -1,
		ProducerEpoch: -1,
		FirstSequence: -1,
	}

	request := &sarama.ProduceRequest{
		Version:      9,
		RequiredAcks: sarama.RequiredAcks(acks),
		Timeout:      int32(timeout.Milliseconds()),
	}
	request.AddBatch(to.Topic, to.Partition, batch)
	return request
}
