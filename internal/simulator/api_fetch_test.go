package simulator

import (
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const kibibyte = 1024

// startWithOrders returns two brokers, of which the first leads the three partitions of "orders".
func startWithOrders(t *testing.T) *Cluster {
	t.Helper()
	c := start(t, Options{Brokers: 2, InMemory: true})
	c.CreateTopic("orders", [][]int32{{1}, {1}, {1}}, nil)
	return c
}

// fetchRequest asks for 1 KiB of committed records from each offset, which are those of partitions 0, 1 and so on.
func fetchRequest(offsets ...int64) *kmsg.FetchRequest {
	topic := kmsg.FetchRequestTopic{Topic: "orders"}
	for number, offset := range offsets {
		topic.Partitions = append(topic.Partitions, kmsg.FetchRequestTopicPartition{
			Partition:         int32(number),
			FetchOffset:       offset,
			PartitionMaxBytes: kibibyte,
		})
	}
	return &kmsg.FetchRequest{
		Version:        12,
		IsolationLevel: readCommitted,
		MaxBytes:       1 << 20,
		Topics:         []kmsg.FetchRequestTopic{topic},
	}
}

func fetchFrom(t *testing.T, c *Cluster, id int32, request *kmsg.FetchRequest) []kmsg.FetchResponseTopicPartition {
	t.Helper()
	reply, err := c.handle(c.brokers[id], request)
	require.NoError(t, err)
	return reply.(*kmsg.FetchResponse).Topics[0].Partitions
}

func decodeBatches(t *testing.T, data []byte) []kmsg.RecordBatch {
	t.Helper()
	var batches []kmsg.RecordBatch
	for len(data) > 0 {
		var decoded kmsg.RecordBatch
		require.NoError(t, decoded.ReadFrom(data))
		batches = append(batches, decoded)
		data = data[lengthEnd+decoded.Length:]
	}
	return batches
}

func TestFetchStopsAtTheOldestOpenTransaction(t *testing.T) {
	c := startWithOrders(t)
	c.Produce("orders", 0, 2)
	first := c.Begin("orders", 0)
	second := c.Begin("orders", 0)
	first.Produce(1)
	second.Produce(1)
	second.Abort()

	held := fetchFrom(t, c, 1, fetchRequest(1))[0]
	assert.EqualValues(t, 2, held.LastStableOffset)
	assert.EqualValues(t, 5, held.HighWatermark)
	assert.Len(t, decodeBatches(t, held.RecordBatches), 1)
	assert.Empty(t, held.AbortedTransactions)

	first.Commit()
	assert.False(t, first.Produce(1), "after the commit")
	released := fetchFrom(t, c, 1, fetchRequest(1))[0]
	assert.EqualValues(t, 6, released.LastStableOffset)
	assert.Equal(t, []kmsg.FetchResponseTopicPartitionAbortedTransaction{{ProducerID: 1, FirstOffset: 3}},
		released.AbortedTransactions)

	var headers [][3]int64
	for _, b := range decodeBatches(t, released.RecordBatches) {
		headers = append(headers, [3]int64{b.FirstOffset, int64(b.Attributes), b.ProducerID})
	}
	assert.Equal(t, [][3]int64{{0, 0, -1}, {2, 0x10, 0}, {3, 0x10, 1}, {4, 0x30, 1}, {5, 0x30, 0}}, headers)
	assert.Empty(t, fetchFrom(t, c, 1, fetchRequest(5))[0].AbortedTransactions, "past the abort marker")
}

func TestAClientAcceptsAMarker(t *testing.T) {
	c := startWithOrders(t)
	c.BeginTransaction("orders", 0)()
	fetched := fetchFrom(t, c, 1, fetchRequest(0))[0]
	assert.Len(t, fetched.RecordBatches, 78)

	options := kgo.ProcessFetchPartitionOpts{KeepControlRecords: true}
	decoded, next := kgo.ProcessFetchPartition(options, &fetched, kgo.DefaultDecompressor(), nil)
	require.NoError(t, decoded.Err)
	require.Len(t, decoded.Records, 1)
	assert.Equal(t, []byte{0, 0, 0, 1}, decoded.Records[0].Key, "a commit")
	assert.EqualValues(t, 1, next)
}

func TestOnlyTheFirstPartitionWithDataGetsAnOversizedBatch(t *testing.T) {
	c := startWithOrders(t)
	for number := range int32(2) {
		tx := c.Begin("orders", number+1)
		tx.Produce(20)
		tx.Abort()
	}

	fetched := fetchFrom(t, c, 1, fetchRequest(0, 0, 0))
	assert.Empty(t, fetched[0].RecordBatches)
	assert.Len(t, fetched[1].RecordBatches, 2061)
	assert.Len(t, fetched[1].AbortedTransactions, 1)
	assert.Empty(t, fetched[2].RecordBatches)
	assert.Nil(t, fetched[2].AbortedTransactions)
}

func TestALaterBatchIsCutAtEitherLimit(t *testing.T) {
	c := startWithOrders(t)
	for number := range int32(3) {
		c.Produce("orders", number, 1)
		c.Produce("orders", number, 20)
	}

	request := fetchRequest(0, 0, 0)
	request.MaxBytes = 1500
	fetched := fetchFrom(t, c, 1, request)
	assert.Len(t, fetched[0].RecordBatches, kibibyte)
	assert.Len(t, fetched[1].RecordBatches, 1500-kibibyte)
	assert.Empty(t, fetched[2].RecordBatches)
}

func TestFetchErrors(t *testing.T) {
	c := startWithOrders(t)
	c.Produce("orders", 0, 5)
	c.DeleteRecords("orders", 0, 3)

	fetched := fetchFrom(t, c, 1, fetchRequest(2, 1, 0, 0))
	assert.EqualValues(t, sarama.ErrOffsetOutOfRange, fetched[0].ErrorCode, "below the start")
	assert.EqualValues(t, sarama.ErrOffsetOutOfRange, fetched[1].ErrorCode, "past the end")
	assert.Zero(t, fetched[2].ErrorCode, "at the end")
	assert.EqualValues(t, sarama.ErrUnknownTopicOrPartition, fetched[3].ErrorCode)
	assert.EqualValues(t, sarama.ErrNotLeaderForPartition, fetchFrom(t, c, 2, fetchRequest(3))[0].ErrorCode)
}

func TestMetadataForetellsADeniedFetch(t *testing.T) {
	c := startWithOrders(t)
	mayRead := func() bool {
		reply := c.metadata(c.brokers[1], &kmsg.MetadataRequest{IncludeTopicAuthorizedOperations: true})
		return reply.(*kmsg.MetadataResponse).Topics[0].AuthorizedOperations&(1<<kmsg.ACLOperationRead) != 0
	}
	assert.True(t, mayRead())

	c.DenyRead(true)
	assert.False(t, mayRead())
	assert.EqualValues(t, sarama.ErrTopicAuthorizationFailed, fetchFrom(t, c, 1, fetchRequest(0))[0].ErrorCode)
	assert.Equal(t, 1, c.Denials())
}
