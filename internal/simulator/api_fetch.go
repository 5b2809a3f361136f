package simulator

import (
	"github.com/twmb/franz-go/pkg/kmsg"
)

// From this version, Fetch names topics by their IDs.
const firstFetchByTopicID = 13

// fetch answers at once, whatever the request's MaxWait, and opens no session.
func (c *Cluster) fetch(b *broker, request *kmsg.FetchRequest) kmsg.Response {
	reply := &kmsg.FetchResponse{}
	sent := 0
	for _, wanted := range request.Topics {
		topic := kmsg.FetchResponseTopic{Topic: wanted.Topic}
		for _, query := range wanted.Partitions {
			p := c.partition(wanted.Topic, query.Partition)
			entry := kmsg.NewFetchResponseTopicPartition()
			entry.Partition = query.Partition
			entry.HighWatermark = noOffset
			entry.RecordBatches = []byte{}
			entry.ErrorCode = c.admitFetch(b, p, query.FetchOffset)

			if entry.ErrorCode == 0 {
				p.read(&entry, readRange{
					from:            query.FetchOffset,
					isolationLevel:  request.IsolationLevel,
					maxBytes:        min(int(query.PartitionMaxBytes), int(request.MaxBytes)-sent),
					wholeFirstBatch: sent == 0,
				})
			}
			sent += len(entry.RecordBatches)
			topic.Partitions = append(topic.Partitions, entry)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	return reply
}

// admitFetch returns the error code for one partition of a Fetch. It counts denials and remote reads.
func (c *Cluster) admitFetch(b *broker, p *partition, offset int64) int16 {
	switch {
	case c.readDenied:
		c.denials++
		return topicAuthorizationFailed
	case p == nil:
		return unknownTopicOrPartition
	case p.leader != b.id:
		return notLeader
	case offset < p.start || offset > p.end:
		return offsetOutOfRange
	case offset < p.localStart():
		c.remoteReads++
	}
	return 0
}

type readRange struct {
	from           int64
	isolationLevel int8
	maxBytes       int
	// wholeFirstBatch lifts the limit for one batch, so that a consumer always gets something.
	wholeFirstBatch bool
}

func (l *partitionLog) read(entry *kmsg.FetchResponseTopicPartition, wanted readRange) {
	entry.HighWatermark = l.end
	entry.LastStableOffset = l.visibleEnd(readCommitted)
	entry.LogStartOffset = l.start

	end := l.visibleEnd(wanted.isolationLevel)
	if wanted.from >= end {
		return
	}

	batches := l.batchesFrom(wanted.from)
	limit := wanted.maxBytes
	if wanted.wholeFirstBatch {
		limit = max(limit, batches[0].size())
	}
	if batches[0].size() > limit {
		return
	}

	data := entry.RecordBatches
	reached := wanted.from
	for _, b := range batches {
		if b.end > end || len(data) >= limit {
			break
		}
		data = appendBatch(data, b)
		reached = b.end
	}

	// Kafka sends a range of bytes from its file, so the last batch may be cut anywhere, even in its header.
	entry.RecordBatches = data[:min(len(data), limit)]
	if wanted.isolationLevel == readCommitted {
		entry.AbortedTransactions = l.abortedBetween(wanted.from, reached)
	}
}

// abortedBetween lists the aborted transactions that overlap a range of offsets, in the order of their markers.
func (l *partitionLog) abortedBetween(from, to int64) []kmsg.FetchResponseTopicPartitionAbortedTransaction {
	list := []kmsg.FetchResponseTopicPartitionAbortedTransaction{}
	if l.transactions == nil {
		return list
	}

	for _, aborted := range l.transactions.aborted {
		if aborted.markerOffset >= from && aborted.firstOffset < to {
			list = append(list, kmsg.FetchResponseTopicPartitionAbortedTransaction{
				ProducerID:  int64(aborted.producer),
				FirstOffset: aborted.firstOffset,
			})
		}
	}
	return list
}
