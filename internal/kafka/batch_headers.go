package kafka

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// batchHeader is the start of a record batch on the wire, from magic 2.
type batchHeader struct {
	BaseOffset int64
	// Length counts the bytes after itself.
	Length          int32
	LeaderEpoch     int32
	Magic           int8
	CRC             uint32
	Attributes      int16
	LastOffsetDelta int32
	BaseTimestamp   int64
	MaxTimestamp    int64
	ProducerID      int64
	ProducerEpoch   int16
	BaseSequence    int32
	Records         int32
}

const (
	// The base offset and the length come before what the length counts.
	batchLengthEnd = 12
	magicPosition  = 16
	batchMagic     = 2

	transactionalBatch = 0x10
	controlBatch       = 0x20
)

type abortedTransaction = kmsg.FetchResponseTopicPartitionAbortedTransaction

// readHeaders skips markers and aborted batches, as a read_committed consumer does.
// The last batch may be cut short, which does not matter as long as its header is whole.
func readHeaders(query cluster.BatchQuery, reply kmsg.FetchResponseTopicPartition) cluster.BatchAnswer {
	answer := cluster.BatchAnswer{Query: query, Next: query.Offset}
	aborted := slices.Clone(reply.AbortedTransactions)

	batches := reply.RecordBatches
	for len(batches) > magicPosition {
		if batches[magicPosition] < batchMagic {
			answer.Content = cluster.Record // The older formats have no transactions.
			return answer
		}
		var header batchHeader
		size, err := binary.Decode(batches, binary.BigEndian, &header)
		if err != nil || batchLengthEnd+int(header.Length) < size {
			break
		}
		batches = batches[min(len(batches), batchLengthEnd+int(header.Length)):]

		end := header.BaseOffset + int64(header.LastOffsetDelta) + 1
		transaction := slices.IndexFunc(aborted, func(t abortedTransaction) bool {
			return t.ProducerID == header.ProducerID && t.FirstOffset < end
		})
		switch {
		case header.Attributes&controlBatch != 0:
			if transaction >= 0 {
				aborted = slices.Delete(aborted, transaction, transaction+1)
			}
		case header.Attributes&transactionalBatch != 0 && transaction >= 0:
		case header.Records == 0: // Compaction has emptied it.
		case end > answer.Next:
			answer.Next = max(answer.Next, header.BaseOffset)
			answer.Content = cluster.Record
			return answer
		}
		answer.Next = max(answer.Next, end)
	}

	if answer.Next == reply.LastStableOffset && reply.LastStableOffset < reply.HighWatermark {
		answer.Content = cluster.OpenTransaction
	}
	return answer
}
