package simulator

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Values with a special meaning in ListOffsets.
const (
	latestTimestamp        = -1
	earliestTimestamp      = -2
	maxTimestamp           = -3
	earliestLocalTimestamp = -4
	noTimestamp            = -1
	noOffset               = -1
	// anyReplica, as the replica ID, lets a follower answer.
	anyReplica = -2
	// readCommitted, as the isolation level, asks for the last stable offset.
	readCommitted = 1
)

// The versions of ListOffsets that brought new special timestamps.
const (
	firstWithMaxTimestamp  = 7
	firstWithEarliestLocal = 8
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
			case !knowsTimestamp(request.Version, query.Timestamp):
				entry.ErrorCode = unsupportedVersion
			case p == nil:
				entry.ErrorCode = unknownTopicOrPartition
			case request.ReplicaID == anyReplica && slices.Contains(p.adding, b.id):
				entry.Offset = p.start // A new replica has copied nothing.
			case p.leader != b.id:
				entry.ErrorCode = notLeader
			case query.Timestamp == earliestTimestamp:
				entry.Offset = p.start
			case query.Timestamp == earliestLocalTimestamp:
				entry.Offset = p.localStart()
			case query.Timestamp == latestTimestamp:
				entry.Offset = p.visibleEnd(request.IsolationLevel)
			default:
				entry.Offset, entry.Timestamp = c.search(p, query.Timestamp, request.IsolationLevel)
			}
			topic.Partitions = append(topic.Partitions, entry)
		}
		reply.Topics = append(reply.Topics, topic)
	}
	return reply
}

func knowsTimestamp(version int16, timestamp int64) bool {
	switch timestamp {
	case maxTimestamp:
		return version >= firstWithMaxTimestamp
	case earliestLocalTimestamp:
		return version >= firstWithEarliestLocal
	default:
		return timestamp >= earliestTimestamp
	}
}

// search looks up an offset by its timestamp, and counts a look-up that ends in remote storage.
func (c *Cluster) search(p *partition, since int64, isolationLevel int8) (offset, timestamp int64) {
	if since == maxTimestamp {
		since = p.largestTimestamp()
	}

	found, foundAt := p.firstRecordSince(since)
	if found == noOffset || found >= p.visibleEnd(isolationLevel) {
		return noOffset, noTimestamp
	}
	if found < p.localStart() {
		c.remoteReads++
	}
	return found, foundAt
}
