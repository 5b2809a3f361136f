package cluster

import "slices"

// Kafka's internal topics. The leaders of their partitions are its coordinators.
const (
	OffsetsTopic      = "__consumer_offsets"
	TransactionsTopic = "__transaction_state"
	ShareStateTopic   = "__share_group_state"
)

// InternalTopics lists the topics that coordinators depend on, sorted by name.
func InternalTopics() []string {
	return []string{OffsetsTopic, ShareStateTopic, TransactionsTopic}
}

// Topic is one topic. Partitions is indexed by partition number.
type Topic struct {
	Name       string
	ID         [16]byte
	Partitions []Partition
}

// TopicKey tells a topic from an earlier one of the same name. It includes the
// name because the ID is zero before Kafka 2.8.
type TopicKey struct {
	ID   [16]byte
	Name string
}

// TopicPartition names a partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// PartitionKey is a partition of the topic with this key.
type PartitionKey struct {
	Topic     TopicKey
	Partition int32
}

// Key identifies the topic.
func (t *Topic) Key() TopicKey { return TopicKey{ID: t.ID, Name: t.Name} }

// Internal reports whether a coordinator depends on this topic.
func (t *Topic) Internal() bool { return slices.Contains(InternalTopics(), t.Name) }

// Partition returns the numbered partition, or nil if there is none. The topic may be nil.
func (t *Topic) Partition(number int32) *Partition {
	if t == nil || number < 0 || int(number) >= len(t.Partitions) {
		return nil
	}
	return &t.Partitions[number]
}

func (t Topic) equal(other Topic) bool {
	if t.Key() != other.Key() || len(t.Partitions) != len(other.Partitions) {
		return false
	}
	sharesPartitions := t.Partition(0) == other.Partition(0)
	return sharesPartitions || slices.EqualFunc(t.Partitions, other.Partitions, Partition.Equal)
}
