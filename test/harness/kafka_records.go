package harness

import (
	"cmp"
	"context"
	"crypto/rand"
	"testing"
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
	k.Send(k.Client, NewRecords(topic, partition, count, timestamp)...)
}

// NewRecords returns so many records of 100 bytes.
func NewRecords(topic string, partition int32, count int, timestamp time.Time) []*kgo.Record {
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
	return records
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
	return k.Transact(topic, 1).Commit
}

// Transact implements Stage.
func (k *Kafka) Transact(topic string, records int) Transaction {
	k.t.Helper()
	client := k.NewClient(k.t, kgo.TransactionalID(rand.Text()), kgo.TransactionTimeout(10*time.Minute))
	require.NoError(k.t, client.BeginTransaction())
	k.Send(client, NewRecords(topic, 0, records, time.Now())...)
	return realTransaction{t: k.t, client: client}
}

type realTransaction struct {
	t      testing.TB
	client *kgo.Client
}

func (r realTransaction) Commit() {
	require.NoError(r.t, r.client.EndTransaction(context.Background(), kgo.TryCommit))
}

func (r realTransaction) Abort() {
	require.NoError(r.t, r.client.EndTransaction(context.Background(), kgo.TryAbort))
}
