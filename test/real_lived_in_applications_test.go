//go:build e2e

package test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/kafka-lookout/test/harness"
)

const (
	// Every producer and application does one step of work at this pace.
	workPace  = 400 * time.Millisecond
	poisonKey = "poison"
)

// application reads records and commits them, until it is made to fail.
type application struct {
	client *kgo.Client
	stop   func()

	hung atomic.Bool
	slow atomic.Bool
	// poisoned holds the partitions where it has met a record that it cannot get past.
	poisoned map[int32]bool
}

func startApplication(t *testing.T, k *harness.Kafka, group, topic string) *application {
	options := append(harness.GroupOptions(group, topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	a := &application{client: k.NewClient(t, options...), poisoned: map[int32]bool{}}
	a.stop = harness.Every(t, workPace, a.work)
	return a
}

func (a *application) work() {
	if a.hung.Load() {
		return
	}
	limit := 10_000
	if a.slow.Load() {
		limit = 1
	}

	var done []*kgo.Record
	for _, record := range pollRecords(a.client, limit) {
		if string(record.Key) == poisonKey {
			a.poisoned[record.Partition] = true
		}
		if !a.poisoned[record.Partition] {
			done = append(done, record)
		}
	}

	// A commit that a rebalance refuses is made up for by the next.
	_ = a.client.CommitRecords(context.Background(), done...)
}

func (a *application) shutDown() {
	a.stop()
	a.client.Close()
}

func pollRecords(client *kgo.Client, limit int) []*kgo.Record {
	ctx, cancel := context.WithTimeout(context.Background(), workPace)
	defer cancel()
	return client.PollRecords(ctx, limit).Records()
}

// startAssignedConsumer reads partition 0 and commits without joining the group, as Flink and assign() do.
func startAssignedConsumer(t *testing.T, k *harness.Kafka, group, topic string) {
	partitions := map[string]map[int32]kgo.Offset{topic: {0: kgo.NewOffset().AtStart()}}
	client := k.NewClient(t, kgo.ConsumePartitions(partitions))
	harness.Every(t, 3*time.Second, func() {
		if records := pollRecords(client, 10_000); len(records) > 0 {
			k.Commit(group, topic, 0, records[len(records)-1].Offset+1)
		}
	})
}

// startExactlyOnceProducer keeps each transaction open for one step, and aborts every third.
func startExactlyOnceProducer(t *testing.T, k *harness.Kafka, id, topic string) {
	client := k.NewClient(t, kgo.TransactionalID(id))
	begin := func() {
		require.NoError(t, client.BeginTransaction())
		k.Send(client, harness.NewRecords(topic, 0, 3, time.Now())...)
	}

	begin()
	var ended int
	harness.Every(t, workPace, func() {
		ended++
		outcome := kgo.TryCommit
		if ended%3 == 0 {
			outcome = kgo.TryAbort
		}
		require.NoError(t, client.EndTransaction(context.Background(), outcome))
		begin()
	})
}
