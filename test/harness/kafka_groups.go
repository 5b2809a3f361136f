package harness

import (
	"context"
	"errors"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"

	"example.com/kafka-lookout/internal/cluster"
)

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
		_, err := k.Admin.DeleteGroup(ctx, name)
		if errors.Is(err, kerr.GroupIDNotFound) {
			return nil
		}
		return err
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
	Until(k.t, group+" has its assignment", func() bool {
		return strings.Contains(consumer.Output(), `"partitions_assigned","partitions":[{`)
	})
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
