package kafka

import (
	"context"
	"errors"
	"time"

	"github.com/IBM/sarama"
)

// How long the controller may take over a change to a topic.
const adminTimeout = 5 * time.Second

// CreateTopic asks the controller for a topic. The assignment lists each
// partition's replicas. It is not an error if the topic exists already.
func (p *Pool) CreateTopic(
	ctx context.Context,
	controller, name string,
	assignment [][]int32,
	settings map[string]string,
) error {
	const api = "CreateTopics"
	detail := &sarama.TopicDetail{
		// Kafka wants both to be -1 when there is an assignment.
		NumPartitions:     -1,
		ReplicationFactor: -1,
		ReplicaAssignment: map[int32][]int32{},
		ConfigEntries:     map[string]*string{},
	}
	for partition, replicas := range assignment {
		detail.ReplicaAssignment[int32(partition)] = replicas
	}
	for setting, value := range settings {
		detail.ConfigEntries[setting] = &value
	}
	request := &sarama.CreateTopicsRequest{
		Version:      4,
		Timeout:      adminTimeout,
		TopicDetails: map[string]*sarama.TopicDetail{name: detail},
	}

	reply, err := ask(ctx, p, controller, api, (*conn).CreateTopics, request)
	if err != nil {
		return err
	}
	outcome := reply.TopicErrors[name]
	if outcome == nil || errors.Is(outcome.Err, sarama.ErrTopicAlreadyExists) {
		return nil
	}
	return describe(api, controller, about("topic", name, asError(outcome.Err)))
}

// AddPartitions adds partitions to a topic that has the existing number of them. The
// assignment lists the new ones' replicas. It is not an error if somebody else was first.
func (p *Pool) AddPartitions(ctx context.Context, controller, name string, existing int, assignment [][]int32) error {
	const api = "CreatePartitions"
	growth := &sarama.TopicPartition{
		Count:      int32(existing + len(assignment)),
		Assignment: assignment,
	}
	request := &sarama.CreatePartitionsRequest{
		Version:         1,
		Timeout:         adminTimeout,
		TopicPartitions: map[string]*sarama.TopicPartition{name: growth},
	}

	reply, err := ask(ctx, p, controller, api, (*conn).CreatePartitions, request)
	if err != nil {
		return err
	}
	outcome := reply.TopicPartitionErrors[name]
	if outcome == nil || errors.Is(outcome.Err, sarama.ErrInvalidPartitions) {
		return nil
	}
	return describe(api, controller, about("topic", name, asError(outcome.Err)))
}
