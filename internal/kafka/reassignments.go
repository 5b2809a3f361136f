package kafka

import (
	"context"
	"errors"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

// Reassignments returns those among the partitions that are being reassigned. A
// KRaft broker forwards the question; under ZooKeeper it is put to the controller.
func (p *Pool) Reassignments(
	ctx context.Context, address, controller string, partitions map[string][]int32,
) (cluster.Reassignments, error) {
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
	if err := asError(reply.ErrorCode); err != nil {
		return nil, describe(api, address, err)
	}

	reassignments := cluster.Reassignments{}
	for topic, statuses := range reply.TopicStatus {
		for partition, status := range statuses {
			reassignments[cluster.TopicPartition{Topic: topic, Partition: partition}] = status.AddingReplicas
		}
	}
	return reassignments, nil
}
