package harness

import (
	"context"
	"errors"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// NewTopic describes a topic for CreateTopics.
func NewTopic(name string, assignment [][]int32, settings map[string]string) kmsg.CreateTopicsRequestTopic {
	// With an assignment, the protocol wants -1 for both counts.
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
	for partition, replicas := range assignment {
		placed := kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(partition), Replicas: replicas}
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, placed)
	}
	for setting, value := range settings {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: setting, Value: &value})
	}
	return topic
}

// CreateTopics creates several topics in one request. One that exists already is left as it is.
func (k *Kafka) CreateTopics(topics ...kmsg.CreateTopicsRequestTopic) {
	k.t.Helper()
	request := &kmsg.CreateTopicsRequest{Topics: topics, TimeoutMillis: 10000}
	k.Try(func(ctx context.Context) error {
		reply, err := request.RequestWith(ctx, k.Client)
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			err := kerr.ErrorForCode(topic.ErrorCode)
			if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
				return err
			}
		}
		return nil
	})

	last := topics[len(topics)-1].Topic
	k.AwaitMetadata(last+" exists", func(m *kmsg.MetadataResponse) bool { return findTopic(m, last) != nil })
}

// CreateTopic implements Stage.
func (k *Kafka) CreateTopic(name string, assignment [][]int32, settings map[string]string) {
	k.t.Helper()
	k.CreateTopics(NewTopic(name, assignment, settings))
}

// AddPartitions implements Stage.
func (k *Kafka) AddPartitions(topic string, assignment [][]int32) {
	k.t.Helper()
	before := k.AwaitMetadata(topic+" exists", func(m *kmsg.MetadataResponse) bool {
		return findTopic(m, topic) != nil
	})
	total := len(findTopic(before, topic).Partitions) + len(assignment)

	grown := kmsg.CreatePartitionsRequestTopic{Topic: topic, Count: int32(total)}
	for _, replicas := range assignment {
		grown.Assignment = append(grown.Assignment, kmsg.CreatePartitionsRequestTopicAssignment{Replicas: replicas})
	}
	request := &kmsg.CreatePartitionsRequest{Topics: []kmsg.CreatePartitionsRequestTopic{grown}, TimeoutMillis: 10000}
	reply, err := request.RequestWith(k.t.Context(), k.Client)
	require.NoError(k.t, err)
	require.NoError(k.t, kerr.ErrorForCode(reply.Topics[0].ErrorCode))

	k.AwaitMetadata(topic+" has grown", func(m *kmsg.MetadataResponse) bool {
		return len(findTopic(m, topic).Partitions) == total
	})
	// The client refuses records for a partition that it has not heard of.
	k.Client.PurgeTopicsFromClient(topic)
}

// DeleteTopic implements Stage.
func (k *Kafka) DeleteTopic(name string) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		_, err := k.Admin.DeleteTopics(ctx, name)
		return err
	})
	k.AwaitMetadata(name+" is gone", func(m *kmsg.MetadataResponse) bool { return findTopic(m, name) == nil })
	k.Client.PurgeTopicsFromClient(name)
}

// Configure sets one of a topic's settings.
func (k *Kafka) Configure(topic, name, value string) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		reply, err := k.Admin.AlterTopicConfigs(ctx, []kadm.AlterConfig{{Name: name, Value: &value}}, topic)
		if err != nil {
			return err
		}
		return reply[0].Err
	})
}
