package kafka

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
)

// batchAt encodes a batch with another library than the one that reads it.
func batchAt(offset int64, records int32, attributes int16, producer int64) []byte {
	batch := kmsg.RecordBatch{
		FirstOffset:     offset,
		Magic:           batchMagic,
		Attributes:      attributes,
		LastOffsetDelta: max(0, records-1),
		ProducerID:      producer,
		NumRecords:      records,
		Records:         make([]byte, 20*records),
	}
	batch.Length = int32(len(batch.AppendTo(nil)) - batchLengthEnd)
	return batch.AppendTo(nil)
}

func plainAt(offset int64, records int32) []byte { return batchAt(offset, records, 0, -1) }

func transactionAt(offset int64, records int32, producer int64) []byte {
	return batchAt(offset, records, transactionalBatch, producer)
}

func markerAt(offset, producer int64) []byte {
	return batchAt(offset, 1, transactionalBatch|controlBatch, producer)
}

func TestWhatTheHeadersShow(t *testing.T) {
	abortedAt10 := []abortedTransaction{{ProducerID: 7, FirstOffset: 10}}
	cases := map[string]struct {
		batches     [][]byte
		aborted     []abortedTransaction
		openAt      int64
		wantNext    int64
		wantContent cluster.Content
	}{
		"a record": {batches: [][]byte{plainAt(10, 1)}, wantNext: 10, wantContent: cluster.Record},
		"the middle of a batch": {
			batches:     [][]byte{plainAt(5, 10)},
			wantNext:    10,
			wantContent: cluster.Record,
		},
		"two markers": {batches: [][]byte{markerAt(10, 7), markerAt(11, 8)}, wantNext: 12},
		"an aborted transaction": {
			batches:  [][]byte{transactionAt(10, 5, 7), markerAt(15, 7)},
			aborted:  abortedAt10,
			wantNext: 16,
		},
		"the same producer's next transaction": {
			batches:     [][]byte{transactionAt(10, 5, 7), markerAt(15, 7), transactionAt(16, 1, 7)},
			aborted:     abortedAt10,
			wantNext:    16,
			wantContent: cluster.Record,
		},
		"another producer's within it": {
			batches:     [][]byte{transactionAt(10, 5, 7), transactionAt(15, 1, 8), markerAt(16, 7)},
			aborted:     abortedAt10,
			wantNext:    15,
			wantContent: cluster.Record,
		},
		"a committed transaction before the aborted one": {
			batches:     [][]byte{transactionAt(10, 1, 7), markerAt(11, 7), transactionAt(12, 1, 7)},
			aborted:     []abortedTransaction{{ProducerID: 7, FirstOffset: 12}},
			wantNext:    10,
			wantContent: cluster.Record,
		},
		"what compaction left": {
			batches:     [][]byte{plainAt(12, 0), plainAt(20, 1)},
			wantNext:    20,
			wantContent: cluster.Record,
		},
		"a batch that is cut short": {
			batches:     [][]byte{markerAt(10, 7), plainAt(11, 100)[:70]},
			wantNext:    11,
			wantContent: cluster.Record,
		},
		"a header that is cut short": {batches: [][]byte{markerAt(10, 7), plainAt(11, 1)[:40]}, wantNext: 11},
		"an open transaction": {
			batches:     [][]byte{markerAt(10, 7)},
			openAt:      11,
			wantNext:    11,
			wantContent: cluster.OpenTransaction,
		},
	}
	for name, c := range cases {
		reply := kmsg.FetchResponseTopicPartition{
			HighWatermark:       1000,
			LastStableOffset:    cmp.Or(c.openAt, 1000),
			AbortedTransactions: c.aborted,
			RecordBatches:       slices.Concat(c.batches...),
		}
		answer := readHeaders(cluster.BatchQuery{Offset: 10}, reply)
		assert.Equal(t, c.wantNext, answer.Next, name)
		assert.Equal(t, c.wantContent, answer.Content, name)
	}
}

func TestDamagedBatchesNeverMoveTheAnswerBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		batches := slices.Concat(markerAt(10, 7), markerAt(11, 8), plainAt(12, 1))
		for range rapid.IntRange(1, 5).Draw(t, "damaged bytes") {
			batches[rapid.IntRange(0, len(batches)-1).Draw(t, "position")] = rapid.Byte().Draw(t, "value")
		}
		answer := readHeaders(cluster.BatchQuery{Offset: 10}, kmsg.FetchResponseTopicPartition{RecordBatches: batches})
		assert.GreaterOrEqual(t, answer.Next, int64(10))
	})
}
