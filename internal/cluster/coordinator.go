package cluster

import (
	"math"
	"unicode/utf16"
)

// CoordinatorPartition is the partition of an internal topic that owns a group
// or transactional ID: Java's hash of the name, made positive as Kafka does it.
func CoordinatorPartition(name string, partitions int) int32 {
	var hash int32
	for _, r := range name {
		if utf16.RuneLen(r) == 2 {
			high, low := utf16.EncodeRune(r)
			hash = 31*hash + high
			hash = 31*hash + low
		} else {
			hash = 31*hash + r
		}
	}
	if hash == math.MinInt32 {
		return 0
	}
	return max(hash, -hash) % int32(partitions)
}

// OffsetsPartition returns the partition that stores a group's commits, or nil
// if the offsets topic is missing or hidden.
func (t *Topology) OffsetsPartition(group string) *Partition {
	topic := t.Topic(OffsetsTopic)
	if topic == nil {
		return nil
	}
	return topic.Partition(CoordinatorPartition(group, len(topic.Partitions)))
}
