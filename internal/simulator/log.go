package simulator

import "sort"

const (
	recordBytes      = 100
	batchHeaderBytes = 61
	markerBytes      = 78
	// maxBatchRecords keeps a batch within Kafka's default max.message.bytes.
	maxBatchRecords = 10_000
	// noProducer is the producer ID of a batch outside a transaction.
	noProducer = -1
)

type batchKind uint8

const (
	plainBatch batchKind = iota
	transactionalBatch
	commitMarker
	abortMarker
)

// batch stands for records that share a timestamp, or for one marker.
type batch struct {
	// end is the offset after its last record.
	end       int64
	timestamp int64
	records   int32
	producer  int16
	kind      batchKind
}

func (b batch) firstOffset() int64 {
	return b.end - int64(b.records)
}

func (b batch) isMarker() bool {
	return b.kind == commitMarker || b.kind == abortMarker
}

func (b batch) size() int {
	if b.isMarker() {
		return markerBytes
	}
	return batchHeaderBytes + int(b.records)*recordBytes
}

// partitionLog holds the offsets from start up to, but not including, end.
type partitionLog struct {
	start int64
	end   int64
	// Offsets below offloaded are in remote storage only.
	offloaded int64
	batches   []batch
	// transactions is nil until the first one begins.
	transactions *transactionIndex
}

// write appends records, in as many batches like the template as they need.
func (l *partitionLog) write(template batch, records int) {
	for records > 0 {
		count := min(records, maxBatchRecords)
		records -= count
		l.end += int64(count)

		template.end = l.end
		template.records = int32(count)
		l.batches = append(l.batches, template)
	}
}

// localStart is the first offset on the broker's own disk.
func (l *partitionLog) localStart() int64 {
	return max(l.start, l.offloaded)
}

// visibleEnd is the offset that a client with this isolation level reads up to.
func (l *partitionLog) visibleEnd(isolationLevel int8) int64 {
	if isolationLevel != readCommitted || l.transactions == nil {
		return l.end
	}

	stable := l.end
	for _, tx := range l.transactions.open {
		stable = min(stable, tx.firstOffset.Or(l.end))
	}
	return max(stable, l.start)
}

// batchesFrom returns the batch that holds an offset, and those after it.
func (l *partitionLog) batchesFrom(offset int64) []batch {
	first := sort.Search(len(l.batches), func(i int) bool { return l.batches[i].end > offset })
	return l.batches[first:]
}

// firstRecordSince finds the first offset that is still in the log and is no older than a time. As in Kafka, it may
// be a marker or an aborted record.
func (l *partitionLog) firstRecordSince(since int64) (offset, timestamp int64) {
	for _, b := range l.batchesFrom(l.start) {
		if b.timestamp >= since {
			return max(b.firstOffset(), l.start), b.timestamp
		}
	}
	return noOffset, noTimestamp
}

// largestTimestamp is noTimestamp for an empty log.
func (l *partitionLog) largestTimestamp() int64 {
	largest := int64(noTimestamp)
	for _, b := range l.batchesFrom(l.start) {
		largest = max(largest, b.timestamp)
	}
	return largest
}
