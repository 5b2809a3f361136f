package cluster

import (
	"cmp"
	"slices"
)

// Kafka's internal topics. The leaders of their partitions are its coordinators.
const (
	OffsetsTopic      = "__consumer_offsets"
	TransactionsTopic = "__transaction_state"
	ShareStateTopic   = "__share_group_state"
)

// InternalTopics lists the topics that coordinators depend on.
func InternalTopics() []string {
	return []string{OffsetsTopic, ShareStateTopic, TransactionsTopic}
}

// Topology says which brokers there are and where every replica lives.
type Topology struct {
	ClusterID string
	// Brokers holds those that Kafka lists or a replica list names, by ID.
	Brokers []Broker
	// Topics is sorted by name.
	Topics []Topic
	// CapsMinISR is set from Kafka 3.7, which never asks for more in-sync
	// replicas than a partition has replicas.
	CapsMinISR bool
	// MovesUnknown is set when a replica is out of sync and the controller
	// would not say whether a reassignment is the reason.
	MovesUnknown bool

	topicIndex map[string]int
}

// Broker is one broker. Kafka gives no address or rack for one that is down.
type Broker struct {
	ID      int32
	Address string
	Rack    string
	Up      bool
}

// Topic is one topic. Partitions is indexed by partition number.
type Topic struct {
	Name       string
	ID         [16]byte
	Partitions []Partition
}

// TopicPartition names a partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// NewTopology takes the brokers that Kafka lists, and adds as down those that
// only the replica lists name. It owns both slices from then on.
func NewTopology(listed []Broker, topics []Topic) *Topology {
	slices.SortFunc(topics, func(a, b Topic) int { return cmp.Compare(a.Name, b.Name) })
	topics = slices.CompactFunc(topics, func(a, b Topic) bool { return a.Name == b.Name })
	t := &Topology{Topics: topics, topicIndex: make(map[string]int, len(topics))}

	known := make(map[int32]bool, len(listed))
	for _, broker := range listed {
		if !known[broker.ID] {
			known[broker.ID], broker.Up = true, true
			t.Brokers = append(t.Brokers, broker)
		}
	}
	for i, topic := range topics {
		t.topicIndex[topic.Name] = i
		for p := range topic.Partitions {
			for _, id := range topic.Partitions[p].Replicas {
				if !known[id] {
					known[id] = true
					t.Brokers = append(t.Brokers, Broker{ID: id})
				}
			}
		}
	}
	slices.SortFunc(t.Brokers, func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	return t
}

// Topic returns the named topic, or nil.
func (t *Topology) Topic(name string) *Topic {
	if i, ok := t.topicIndex[name]; ok {
		return &t.Topics[i]
	}
	return nil
}

// Partition returns the named partition, or nil.
func (t *Topology) Partition(topic string, partition int32) *Partition {
	return t.Topic(topic).Partition(partition)
}

// Broker returns the broker with this ID.
func (t *Topology) Broker(id int32) (Broker, bool) {
	i, ok := slices.BinarySearchFunc(t.Brokers, id, func(b Broker, id int32) int { return cmp.Compare(b.ID, id) })
	if !ok {
		return Broker{}, false
	}
	return t.Brokers[i], true
}

// LiveBrokers returns the brokers that Kafka lists.
func (t *Topology) LiveBrokers() []Broker {
	return slices.DeleteFunc(slices.Clone(t.Brokers), func(b Broker) bool { return !b.Up })
}

// HasAddress reports whether a broker is, or was last, at this address.
func (t *Topology) HasAddress(address string) bool {
	return slices.ContainsFunc(t.Brokers, func(b Broker) bool { return b.Address == address })
}

// Equal reports whether both describe the same cluster in the same state.
func (t *Topology) Equal(other *Topology) bool {
	return other != nil && t.ClusterID == other.ClusterID &&
		t.CapsMinISR == other.CapsMinISR && t.MovesUnknown == other.MovesUnknown &&
		slices.Equal(t.Brokers, other.Brokers) &&
		slices.EqualFunc(t.Topics, other.Topics, func(a, b Topic) bool {
			shared := len(a.Partitions) == len(b.Partitions) && a.Partition(0) == b.Partition(0)
			return a.Name == b.Name && a.ID == b.ID && (shared || slices.EqualFunc(a.Partitions, b.Partitions, Partition.Equal))
		})
}

// Internal reports whether a coordinator depends on this topic.
func (t *Topic) Internal() bool { return slices.Contains(InternalTopics(), t.Name) }

// Partition returns the numbered partition, or nil. The topic may be nil.
func (t *Topic) Partition(number int32) *Partition {
	if t == nil || number < 0 || int(number) >= len(t.Partitions) {
		return nil
	}
	return &t.Partitions[number]
}
