package kafka

import (
	"context"
	"errors"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

// Reassignments returns, for those of the partitions that are being moved, the
// replicas being added. A KRaft broker forwards the question; under ZooKeeper
// it is put to the controller.
func (p *Pool) Reassignments(ctx context.Context, address, controller string, partitions map[string][]int32) (map[cluster.TopicPartition][]int32, error) {
	const api = "ListPartitionReassignments"
	request := &sarama.ListPartitionReassignmentsRequest{TimeoutMs: 5000}
	for topic, numbers := range partitions {
		request.AddBlock(topic, numbers)
	}
	reply, err := ask(ctx, p, address, api, (*conn).ListPartitionReassignments, request)
	if err == nil && errors.Is(reply.ErrorCode, sarama.ErrNotController) {
		reply, err = ask(ctx, p, controller, api, (*conn).ListPartitionReassignments, request)
	}
	if err != nil {
		return nil, err
	}
	adding := map[cluster.TopicPartition][]int32{}
	for topic, moves := range reply.TopicStatus {
		for partition, move := range moves {
			adding[cluster.TopicPartition{Topic: topic, Partition: partition}] = move.AddingReplicas
		}
	}
	return adding, describe(api, address, asError(reply.ErrorCode))
}
