package simulator

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Values with a special meaning in ListOffsets.
const (
	latestTimestamp   = -1
	earliestTimestamp = -2
	noTimestamp       = -1
	noOffset          = -1
	// anyReplica, as the replica ID, lets a follower answer.
	anyReplica = -2
	// readCommitted, as the isolation level, asks for the last stable offset.
	readCommitted = 1
)

func (c *Cluster) listOffsets(b *broker, request *kmsg.ListOffsetsRequest) kmsg.Response {
	reply := &kmsg.ListOffsetsResponse{}
	for _, wanted := range request.Topics {
		topic := kmsg.ListOffsetsResponseTopic{Topic: wanted.Topic}
		for _, query := range wanted.Partitions {
			entry := kmsg.ListOffsetsResponseTopicPartition{
				Partition: query.Partition,
				Timestamp: noTimestamp,
				Offset:    noOffset,
			}

			p := c.partition(wanted.Topic, query.Partition)
			switch {
			case p == nil:
				entry.ErrorCode = unknownTopicOrPartition
			case request.ReplicaID == anyReplica && slices.Contains(p.adding, b.id):
				entry.Offset = p.start // A new replica has copied nothing.
			case p.leader != b.id:
				entry.ErrorCode = notLeader
			case query.Timestamp == earliestTimestamp:
				entry.Offset = p.start
			case query.Timestamp == latestTimestamp && request.IsolationLevel == readCommitted:
				entry.Offset = p.transactionStart.Or(p.end)
			case query.Timestamp == latestTimestamp:
				entry.Offset = p.end
			default:
				entry.Offset, entry.Timestamp = p.firstRecordSince(query.Timestamp)
			}
			topic.Partitions = append(topic.Partitions, entry)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	return reply
}

// firstRecordSince finds the first record that is still in the log and is no older than a time.
func (p *partition) firstRecordSince(since int64) (offset, timestamp int64) {
	next := p.start
	for _, b := range p.batches {
		if b.end <= next {
			continue
		}
		if b.timestamp >= since {
			return next, b.timestamp
		}
		next = b.end
	}
	return noOffset, noTimestamp
}
