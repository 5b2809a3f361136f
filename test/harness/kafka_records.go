package harness

import (
	"cmp"
	"context"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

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
		records[i] = &kgo.Record{
			Topic:     topic,
			Partition: partition,
			Key:       []byte("key"),
			Value:     make([]byte, 100),
			Timestamp: timestamp,
		}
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

// OpenTransaction implements Stage.
func (k *Kafka) OpenTransaction(topic string) (commit func()) {
	k.t.Helper()
	client := k.NewClient(k.t, kgo.TransactionalID(topic), kgo.TransactionTimeout(10*time.Minute))
	require.NoError(k.t, client.BeginTransaction())
	k.Send(client, &kgo.Record{Topic: topic})
	return func() { require.NoError(k.t, client.EndTransaction(context.Background(), kgo.TryCommit)) }
}
