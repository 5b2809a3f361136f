package cluster

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/internal/maybe"
)

// Metadata is one broker's view of the cluster.
type Metadata struct {
	Topology *Topology
	// From is the address that gave it.
	From string
}

// StoreIn implements Reading.
func (m Metadata) StoreIn(readings *Readings) { readings.Topology = m.Topology }

// Topology says which brokers there are and where every replica lives.
type Topology struct {
	ClusterID string
	// Brokers holds those that Kafka lists or a replica list names, sorted by ID.
	Brokers []Broker
	// Topics is sorted by name.
	Topics []Topic
	// CapsMinISR is set from Kafka 3.7, which never asks for more in-sync
	// replicas than a partition has replicas.
	CapsMinISR bool
	// ReassignmentsUnanswered is set when a replica is out of sync and the
	// controller would not say whether a reassignment is the reason.
	ReassignmentsUnanswered bool

	topicIndex map[string]int
}

// Broker is one broker. Kafka gives no address or rack for one that is down.
type Broker struct {
	ID      int32
	Address string
	Rack    string
	Up      bool
}

// NewTopology takes the brokers that Kafka lists, and adds as down those that
// only the replica lists name. It owns the topics from then on.
func NewTopology(listed []Broker, topics []Topic) *Topology {
	slices.SortFunc(topics, func(a, b Topic) int { return cmp.Compare(a.Name, b.Name) })
	topics = slices.CompactFunc(topics, func(a, b Topic) bool { return a.Name == b.Name })

	topicIndex := make(map[string]int, len(topics))
	for i, topic := range topics {
		topicIndex[topic.Name] = i
	}
	return &Topology{Brokers: allBrokers(listed, topics), Topics: topics, topicIndex: topicIndex}
}

func allBrokers(listed []Broker, topics []Topic) []Broker {
	var brokers []Broker
	seen := make(map[int32]bool, len(listed))
	add := func(broker Broker) {
		if !seen[broker.ID] {
			seen[broker.ID] = true
			brokers = append(brokers, broker)
		}
	}

	for _, broker := range listed {
		broker.Up = true
		add(broker)
	}
	for _, topic := range topics {
		for _, partition := range topic.Partitions {
			for _, id := range partition.Replicas {
				add(Broker{ID: id})
			}
		}
	}
	slices.SortFunc(brokers, func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	return brokers
}

// TopicIndex returns the named topic's place in Topics.
func (t *Topology) TopicIndex(name string) (index int, exists bool) {
	index, exists = t.topicIndex[name]
	return index, exists
}

// Topic returns the named topic, or nil if there is none.
func (t *Topology) Topic(name string) *Topic {
	index, exists := t.topicIndex[name]
	if !exists {
		return nil
	}
	return &t.Topics[index]
}

// Partition returns the named partition, or nil if there is none.
func (t *Topology) Partition(topic string, partition int32) *Partition {
	return t.Topic(topic).Partition(partition)
}

// Broker returns the broker with this ID.
func (t *Topology) Broker(id int32) (broker Broker, exists bool) {
	i, exists := slices.BinarySearchFunc(t.Brokers, id, func(b Broker, id int32) int { return cmp.Compare(b.ID, id) })
	if !exists {
		return Broker{}, false
	}
	return t.Brokers[i], true
}

// LiveBrokers returns the brokers that Kafka lists.
func (t *Topology) LiveBrokers() []Broker {
	return slices.DeleteFunc(slices.Clone(t.Brokers), func(b Broker) bool { return !b.Up })
}

// HasAddress reports whether a broker has this address.
func (t *Topology) HasAddress(address string) bool {
	return slices.ContainsFunc(t.Brokers, func(b Broker) bool { return b.Address == address })
}

// MinISR is how many in-sync replicas the partition needs to accept acks=all.
// Replicas that are still being added count, as they do in the broker.
func (t *Topology) MinISR(p *Partition, config TopicConfig) int {
	if t.CapsMinISR {
		return min(config.MinISR, len(p.Replicas))
	}
	return config.MinISR
}

// RefusesWrites reports whether the partition is known to be offline or under min ISR.
func (t *Topology) RefusesWrites(p *Partition, config maybe.Of[TopicConfig]) bool {
	return p.Offline() || config.Known && len(p.ISR) < t.MinISR(p, config.Value)
}

// Equal reports whether both describe the same cluster in the same state.
func (t *Topology) Equal(other *Topology) bool {
	return other != nil &&
		t.ClusterID == other.ClusterID &&
		t.CapsMinISR == other.CapsMinISR &&
		t.ReassignmentsUnanswered == other.ReassignmentsUnanswered &&
		slices.Equal(t.Brokers, other.Brokers) &&
		slices.EqualFunc(t.Topics, other.Topics, Topic.equal)
}
