package simulator

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	batchMagic = 2
	// Bits of a batch's attributes.
	transactionalBit = 0x10
	controlBit       = 0x20

	// Positions in a batch. The length and the checksum each cover all that follows them.
	lengthEnd     = 12
	checksumStart = 17
	checksumEnd   = 21
)

// appendBatch encodes a batch. Its header is real, and so is a marker's record. Other records are zeros.
func appendBatch(data []byte, b batch) []byte {
	encoded := kmsg.RecordBatch{
		FirstOffset:     b.firstOffset(),
		Length:          int32(b.size() - lengthEnd),
		Magic:           batchMagic,
		LastOffsetDelta: b.records - 1,
		FirstTimestamp:  b.timestamp,
		MaxTimestamp:    b.timestamp,
		ProducerID:      int64(b.producer),
		NumRecords:      b.records,
		Records:         make([]byte, b.size()-batchHeaderBytes),
	}
	if b.kind != plainBatch {
		encoded.Attributes |= transactionalBit
	}
	if b.isMarker() {
		encoded.Attributes |= controlBit
		encoded.Records = markerRecord(b.kind)
	}

	start := len(data)
	data = encoded.AppendTo(data)
	checksum := crc32.Checksum(data[start+checksumEnd:], crc32.MakeTable(crc32.Castagnoli))
	binary.BigEndian.PutUint32(data[start+checksumStart:], checksum)
	return data
}

func markerRecord(kind batchKind) []byte {
	key := kmsg.ControlRecordKey{Type: kmsg.ControlRecordKeyTypeAbort}
	if kind == commitMarker {
		key.Type = kmsg.ControlRecordKeyTypeCommit
	}

	var value kmsg.EndTxnMarker
	record := kmsg.Record{
		Length: markerBytes - batchHeaderBytes - 1, // The length itself takes one byte.
		Key:    key.AppendTo(nil),
		Value:  value.AppendTo(nil),
	}
	return record.AppendTo(nil)
}
