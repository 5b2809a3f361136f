package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

const attemptTimeout = 10 * time.Second

// NewClient returns another client of the cluster.
func (k *Kafka) NewClient(t testing.TB, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(strings.Split(k.Bootstrap(), ",")...), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(50 * time.Millisecond), kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerLinger(0),
	}, options...)...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func (k *Kafka) connect() {
	k.Client = k.NewClient(k.t, kgo.DisableIdempotentWrite())
	k.Admin = kadm.NewClient(k.Client)
}

// Try repeats an operation until it succeeds.
func (k *Kafka) Try(operation func(context.Context) error) {
	k.t.Helper()
	Retry(k.t, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), attemptTimeout)
		defer cancel()
		return operation(ctx)
	})
}

// AwaitMetadata waits until every running broker's view passes a check, and returns the last.
func (k *Kafka) AwaitMetadata(what string, holds func(*kmsg.MetadataResponse) bool) (reply *kmsg.MetadataResponse) {
	k.t.Helper()
	for id, n := range k.nodes {
		if id == controllerID || n.Exited() || n.frozen {
			continue
		}
		k.Try(func(ctx context.Context) (err error) {
			require.False(k.t, n.Exited(), "broker %d ended", id)
			if reply, err = kmsg.NewPtrMetadataRequest().RequestWith(ctx, k.Client.SeedBrokers()[id-1]); err == nil && !holds(reply) {
				err = fmt.Errorf("broker %d does not show that %s", id, what)
			}
			return err
		})
	}
	return reply
}

func lists(metadata *kmsg.MetadataResponse, id int32) bool {
	return slices.ContainsFunc(metadata.Brokers, func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id })
}

func (k *Kafka) awaitListed(id int32) {
	k.t.Helper()
	k.AwaitMetadata(fmt.Sprint(id, " is listed"), func(m *kmsg.MetadataResponse) bool { return lists(m, id) })
}

// AwaitFenced waits until a lost broker is no longer listed.
func (k *Kafka) AwaitFenced(id int32) {
	k.t.Helper()
	k.AwaitMetadata(fmt.Sprint(id, " is fenced"), func(m *kmsg.MetadataResponse) bool { return !lists(m, id) })
}

func (k *Kafka) awaitTopic(name string, exists bool) {
	k.t.Helper()
	k.AwaitMetadata(fmt.Sprintf("%s exists: %v", name, exists), func(m *kmsg.MetadataResponse) bool {
		return exists == slices.ContainsFunc(m.Topics, func(t kmsg.MetadataResponseTopic) bool { return *t.Topic == name && t.ErrorCode == 0 })
	})
}

// NewTopic describes a topic for CreateTopics.
func NewTopic(name string, assignment [][]int32, settings map[string]string) kmsg.CreateTopicsRequestTopic {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
	for partition, replicas := range assignment {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(partition), Replicas: replicas})
	}
	for name, value := range settings {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	return topic
}

// CreateTopics creates several topics in one request.
func (k *Kafka) CreateTopics(topics ...kmsg.CreateTopicsRequestTopic) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		reply, err := (&kmsg.CreateTopicsRequest{Topics: topics, TimeoutMillis: 10000}).RequestWith(ctx, k.Client)
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			if failure := kerr.ErrorForCode(topic.ErrorCode); !errors.Is(failure, kerr.TopicAlreadyExists) {
				err = cmp.Or(err, failure)
			}
		}
		return err
	})
	k.awaitTopic(topics[len(topics)-1].Topic, true)
}

// CreateTopic implements Stage.
func (k *Kafka) CreateTopic(name string, assignment [][]int32, settings map[string]string) {
	k.t.Helper()
	k.CreateTopics(NewTopic(name, assignment, settings))
}

// DeleteTopic implements Stage.
func (k *Kafka) DeleteTopic(name string) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		_, err := k.Admin.DeleteTopics(ctx, name)
		return err
	})
	k.awaitTopic(name, false)
	k.Client.PurgeTopicsFromClient(name)
}

// Produce implements Stage.
func (k *Kafka) Produce(topic string, partition int32, count int) {
	k.t.Helper()
	k.ProduceAt(topic, partition, count, time.Now())
}

// ProduceAt implements Stage.
func (k *Kafka) ProduceAt(topic string, partition int32, count int, timestamp time.Time) {
	k.t.Helper()
	records := make([]*kgo.Record, count)
	for i := range records {
		records[i] = &kgo.Record{Topic: topic, Partition: partition, Key: []byte("key"), Value: make([]byte, 100), Timestamp: timestamp}
	}
	k.Send(k.Client, records...)
}

// Send produces records with a client, and waits for them.
func (k *Kafka) Send(client *kgo.Client, records ...*kgo.Record) {
	k.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	require.NoError(k.t, client.ProduceSync(ctx, records...).FirstErr())
}

func oneOffset(topic string, partition int32, offset int64) kadm.Offsets {
	return kadm.Offsets{topic: {partition: {Topic: topic, Partition: partition, At: offset, LeaderEpoch: -1}}}
}

// DeleteRecords implements Stage.
func (k *Kafka) DeleteRecords(topic string, partition int32, before int64) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		replies, err := k.Admin.DeleteRecords(ctx, oneOffset(topic, partition, before))
		return cmp.Or(err, replies.Error())
	})
}

// Commit implements Stage.
func (k *Kafka) Commit(group, topic string, partition int32, offset int64) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		return k.Admin.CommitAllOffsets(ctx, group, oneOffset(topic, partition, offset))
	})
}

// DeleteGroup implements Stage.
func (k *Kafka) DeleteGroup(name string) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		if _, err := k.Admin.DeleteGroup(ctx, name); !errors.Is(err, kerr.GroupIDNotFound) {
			return err
		}
		return nil
	})
}

// Consume starts Kafka's own Java consumer, which commits synchronously after every poll.
func (k *Kafka) Consume(group, kind, topic string) *Process {
	k.t.Helper()
	args := []string{"--group-id", group, "--topic", topic}
	if kind != cluster.ClassicGroup {
		args = append(args, "--group-protocol", kind)
	}
	consumer := Start(k.t, "the consumer of "+group, k.Tool("VerifiableConsumer", args...))
	Until(k.t, group+" has its assignment", func() bool { return strings.Contains(consumer.Output(), `"partitions_assigned","partitions":[{`) })
	return consumer
}

// Join implements Stage.
func (k *Kafka) Join(group, kind, topic string) (leave func(), supported bool) {
	k.t.Helper()
	if kind != cluster.ClassicGroup && !k.Release.AtLeast("4.0") {
		return nil, false
	}
	consumer := k.Consume(group, kind, topic)
	return func() { consumer.Stop(k.t) }, true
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

// OpenTransaction implements Stage.
func (k *Kafka) OpenTransaction(topic string) (commit func()) {
	k.t.Helper()
	client := k.NewClient(k.t, kgo.TransactionalID(topic), kgo.TransactionTimeout(10*time.Minute))
	require.NoError(k.t, client.BeginTransaction())
	k.Send(client, &kgo.Record{Topic: topic})
	return func() { require.NoError(k.t, client.EndTransaction(context.Background(), kgo.TryCommit)) }
}
