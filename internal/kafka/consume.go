package kafka

import (
	"context"
	"time"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	fetchMaxBytes = 1 << 20
	// With this leader epoch, the broker does not check it.
	anyLeaderEpoch = -1
)

// Fetch returns the values of the records from an offset on, and the offset to
// fetch next. The broker waits up to maxWait for a first record. On a failure
// without records, next is the offset that was given.
func (p *Pool) Fetch(
	ctx context.Context,
	address string,
	from cluster.TopicPartition,
	offset int64,
	maxWait time.Duration,
) (values [][]byte, next int64, err error) {
	const api = "Fetch"
	request := &sarama.FetchRequest{
		Version:      11,
		MaxWaitTime:  int32(maxWait.Milliseconds()),
		MinBytes:     1,
		MaxBytes:     fetchMaxBytes,
		SessionEpoch: -1, // Open no fetch session.
	}
	request.AddBlock(from.Topic, from.Partition, offset, fetchMaxBytes, anyLeaderEpoch)

	reply, err := ask(ctx, p, address, api, (*conn).Fetch, request)
	if err != nil {
		return nil, offset, err
	}
	block := reply.GetBlock(from.Topic, from.Partition)
	if block == nil {
		return nil, offset, describe(api, address, errNotInReply)
	}

	values, next = recordValuesFrom(block, offset)
	return values, next, describe(api, address, asError(block.Err))
}

// recordValuesFrom skips the records before an offset, which come along because a broker sends whole batches.
func recordValuesFrom(block *sarama.FetchResponseBlock, from int64) ([][]byte, int64) {
	var values [][]byte
	next := from
	for _, records := range block.RecordsSet {
		batch := records.RecordBatch
		if batch == nil {
			continue // A message format from before Kafka 0.11.
		}
		for _, record := range batch.Records {
			offset := batch.FirstOffset + record.OffsetDelta
			if offset >= next {
				values = append(values, record.Value)
				next = offset + 1
			}
		}
	}
	return values, next
}

// Commit stores an offset for a group without members. Like a client, it first asks
// the broker at this address for the coordinator. That request creates the offsets
// topic, so call Commit only when that topic is known to exist.
func (p *Pool) Commit(ctx context.Context, address, group string, at cluster.TopicPartition, offset int64) error {
	const api = "OffsetCommit"
	coordinator, err := p.findCoordinator(ctx, address, group)
	if err != nil {
		return err
	}

	request := &sarama.OffsetCommitRequest{
		Version:                 7,
		ConsumerGroup:           group,
		ConsumerGroupGeneration: -1, // We are not a member.
		RetentionTime:           -1, // The broker's default.
	}
	request.AddBlockWithLeaderEpoch(at.Topic, at.Partition, offset, anyLeaderEpoch, 0, "")

	reply, err := ask(ctx, p, coordinator, api, (*conn).CommitOffset, request)
	if err != nil {
		return err
	}
	code, answered := reply.Errors[at.Topic][at.Partition]
	if !answered {
		return describe(api, coordinator, errNotInReply)
	}
	return describe(api, coordinator, about("group", group, asError(code)))
}

// findCoordinator returns the address of a group's coordinator.
func (p *Pool) findCoordinator(ctx context.Context, address, group string) (string, error) {
	const api = "FindCoordinator"
	request := &sarama.FindCoordinatorRequest{Version: 2, CoordinatorKey: group}

	reply, err := ask(ctx, p, address, api, (*conn).FindCoordinator, request)
	if err != nil {
		return "", err
	}
	if err := asError(reply.Err); err != nil {
		return "", describe(api, address, about("group", group, err))
	}
	if reply.Coordinator == nil {
		return "", describe(api, address, about("group", group, errNotInReply))
	}
	return reply.Coordinator.Addr(), nil
}
