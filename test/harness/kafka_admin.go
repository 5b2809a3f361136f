package harness

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const attemptTimeout = 10 * time.Second

// NewClient returns another client of the cluster.
func (k *Kafka) NewClient(t testing.TB, options ...kgo.Opt) *kgo.Client {
	defaults := []kgo.Opt{
		kgo.SeedBrokers(strings.Split(k.Bootstrap(), ",")...),
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(50 * time.Millisecond),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.ProducerLinger(0),
	}
	client, err := kgo.NewClient(append(defaults, options...)...)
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
func (k *Kafka) AwaitMetadata(what string, holds func(*kmsg.MetadataResponse) bool) *kmsg.MetadataResponse {
	k.t.Helper()
	var last *kmsg.MetadataResponse
	for _, id := range k.brokerIDs() {
		if !k.nodes[id].running() {
			continue
		}
		k.Try(func(ctx context.Context) error {
			require.False(k.t, k.nodes[id].Exited(), "broker %d ended", id)
			reply, err := kmsg.NewPtrMetadataRequest().RequestWith(ctx, k.Client.SeedBrokers()[id-1])
			if err != nil {
				return err
			}
			if !holds(reply) {
				return fmt.Errorf("broker %d does not show that %s", id, what)
			}
			last = reply
			return nil
		})
	}
	return last
}

func listsBroker(metadata *kmsg.MetadataResponse, id int32) bool {
	return slices.ContainsFunc(metadata.Brokers, func(b kmsg.MetadataResponseBroker) bool { return b.NodeID == id })
}

func (k *Kafka) awaitListed(id int32) {
	k.t.Helper()
	k.AwaitMetadata(fmt.Sprint(id, " is listed"), func(m *kmsg.MetadataResponse) bool { return listsBroker(m, id) })
}

// AwaitFenced waits until a lost broker is no longer listed.
func (k *Kafka) AwaitFenced(id int32) {
	k.t.Helper()
	k.AwaitMetadata(fmt.Sprint(id, " is fenced"), func(m *kmsg.MetadataResponse) bool { return !listsBroker(m, id) })
}

// findTopic returns nil unless the metadata has the topic without an error.
func findTopic(metadata *kmsg.MetadataResponse, name string) *kmsg.MetadataResponseTopic {
	for i, topic := range metadata.Topics {
		if *topic.Topic == name && topic.ErrorCode == 0 {
			return &metadata.Topics[i]
		}
	}
	return nil
}
