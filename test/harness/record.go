package harness

import (
	"hash/crc32"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// OneRecord returns an encoded batch, for a Produce request that no client may retry.
func OneRecord() []byte {
	// A record's length leaves out the one byte that holds it.
	var record kmsg.Record
	record.Length = int32(len(record.AppendTo(nil)) - 1)

	now := time.Now().UnixMilli()
	batch := kmsg.RecordBatch{
		Magic:          2,
		FirstTimestamp: now,
		MaxTimestamp:   now,
		ProducerID:     -1,
		ProducerEpoch:  -1,
		FirstSequence:  -1,
		NumRecords:     1,
		Records:        record.AppendTo(nil),
	}

	// The length and the checksum each cover the bytes that follow them.
	const (
		lengthEnds   = 12
		checksumEnds = 21
	)
	encoded := batch.AppendTo(nil)
	batch.Length = int32(len(encoded) - lengthEnds)
	batch.CRC = int32(crc32.Checksum(encoded[checksumEnds:], crc32.MakeTable(crc32.Castagnoli)))
	return batch.AppendTo(nil)
}
