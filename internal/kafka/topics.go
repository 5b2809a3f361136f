package kafka

import (
	"context"
	"time"

	"github.com/IBM/sarama"
)

const adminTimeout = 5 * time.Second

// CreateTopic asks the controller for a topic. That it exists already is no error.
func (p *Pool) CreateTopic(ctx context.Context, controller, name string, assignment [][]int32, settings map[string]*string) error {
	detail := &sarama.TopicDetail{NumPartitions: -1, ReplicationFactor: -1, ReplicaAssignment: map[int32][]int32{}, ConfigEntries: settings}
	for partition, replicas := range assignment {
		detail.ReplicaAssignment[int32(partition)] = replicas
	}
	reply, err := ask(ctx, p, controller, "CreateTopics", (*conn).CreateTopics,
		&sarama.CreateTopicsRequest{Version: 4, Timeout: adminTimeout, TopicDetails: map[string]*sarama.TopicDetail{name: detail}})
	if err != nil {
		return err
	}
	if outcome := reply.TopicErrors[name]; outcome != nil && !isAny(outcome.Err, sarama.ErrTopicAlreadyExists) {
		err = asError(outcome.Err)
	}
	return describe("CreateTopics", controller, about("topic", name, err))
}

// AddPartitions extends a topic that has so many partitions. That somebody else just did is no error.
func (p *Pool) AddPartitions(ctx context.Context, controller, name string, existing int, assignment [][]int32) error {
	growth := &sarama.TopicPartition{Count: int32(existing + len(assignment)), Assignment: assignment}
	reply, err := ask(ctx, p, controller, "CreatePartitions", (*conn).CreatePartitions,
		&sarama.CreatePartitionsRequest{Version: 1, Timeout: adminTimeout, TopicPartitions: map[string]*sarama.TopicPartition{name: growth}})
	if err != nil {
		return err
	}
	if outcome := reply.TopicPartitionErrors[name]; outcome != nil && !isAny(outcome.Err, sarama.ErrInvalidPartitions) {
		err = asError(outcome.Err)
	}
	return describe("CreatePartitions", controller, about("topic", name, err))
}
