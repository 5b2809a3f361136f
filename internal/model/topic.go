package model

import (
	"math"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/text"
)

// Topic is one topic with its facts. The counts are of partitions.
type Topic struct {
	*cluster.Topic
	// Label is the name as valid UTF-8.
	Label   string
	Terms   policy.Terms
	Config  maybe.Of[cluster.TopicConfig]
	Logs    history.Logs
	Traffic Traffic
	// Shares has one for each broker that holds a replica.
	Shares []Share

	// ReplicationFactor and MinISR are the smallest among the partitions.
	ReplicationFactor int
	MinISR            maybe.Of[int]

	Offline int
	// UnderReplicated and UnderMinISR include offline partitions, as Kafka's tools do.
	UnderReplicated int
	UnderMinISR     maybe.Of[int]
	AtMinISR        maybe.Of[int]

	Reassigning int
	// StuckReassignments are those whose new replicas are dead or do not catch up.
	StuckReassignments int
	// StuckTransactions are those whose last stable offset stands still below the end.
	StuckTransactions int

	size *cluster.TopicSize
	// stableOffsets holds the last stable offset of each partition with an open transaction.
	stableOffsets map[int32]int64
}

// Bytes is the size of the topic's replicas on live brokers.
func (t *Topic) Bytes() maybe.Of[int64] {
	if t.size == nil {
		return maybe.Of[int64]{}
	}
	return maybe.Known(t.size.AllReplicas)
}

// LargestPartitionBytes is the size of its largest replica.
func (t *Topic) LargestPartitionBytes() maybe.Of[int64] {
	if t.size == nil {
		return maybe.Of[int64]{}
	}
	return maybe.Known(slices.Max(t.size.Partitions))
}

// HasOutage reports whether any partition is offline or under min ISR.
func (t *Topic) HasOutage() bool { return t.Offline > 0 || t.UnderMinISR.Or(0) > 0 }

// Unwritable counts the partitions that are known to be under min ISR, and have a leader.
func (t *Topic) Unwritable() int { return max(0, t.UnderMinISR.Or(0)-t.Offline) }

func (inv *Inventory) addTopics(snapshot Snapshot) {
	readings := snapshot.Readings
	var consumption history.Consumption
	if readings.Groups != nil {
		consumption = snapshot.Memory.Consumption
	}

	inv.Topics = make([]Topic, len(inv.Topology.Topics))
	for i := range inv.Topics {
		read := &inv.Topology.Topics[i]
		topic := &inv.Topics[i]
		*topic = Topic{
			Topic:  read,
			Label:  text.Label(read.Name),
			Config: readings.Configs.Topic(read.Name),
			Logs:   consumption.Logs(read),
			size:   readings.LogDirs.Topic(read.Name),
		}
		topic.Traffic = newTraffic(topic, consumption)
		topic.countReplication()
		topic.countMinISR(inv.Topology)
	}
}

func (t *Topic) countReplication() {
	t.ReplicationFactor = math.MaxInt
	for i := range t.Partitions {
		partition := &t.Partitions[i]
		t.ReplicationFactor = min(t.ReplicationFactor, partition.ReplicationFactor())
		if partition.Offline() {
			t.Offline++
		}
		if partition.UnderReplicated() {
			t.UnderReplicated++
		}
		if partition.Reassigning() {
			t.Reassigning++
		}
	}
}

func (t *Topic) countMinISR(topology *cluster.Topology) {
	if !t.Config.Known {
		return
	}
	smallest := math.MaxInt
	var under, at int
	for i := range t.Partitions {
		partition := &t.Partitions[i]
		minISR := topology.MinISR(partition, t.Config.Value)
		smallest = min(smallest, minISR)
		switch {
		case len(partition.ISR) < minISR:
			under++
		case len(partition.ISR) == minISR:
			at++
		}
	}
	t.MinISR = maybe.Known(smallest)
	t.UnderMinISR = maybe.Known(under)
	t.AtMinISR = maybe.Known(at)
}

// topicByKey returns nil if the topic is gone, also where another has taken its name.
func (inv *Inventory) topicByKey(key cluster.TopicKey) *Topic {
	topic := inv.Topic(key.Name)
	if topic == nil || topic.Key() != key {
		return nil
	}
	return topic
}

func (inv *Inventory) addTransactions(snapshot Snapshot) {
	if snapshot.Readings.Transactions == nil {
		return
	}
	for key, transaction := range snapshot.Memory.Transactions {
		topic := inv.topicByKey(key.Topic)
		if topic == nil {
			continue
		}
		if topic.stableOffsets == nil {
			topic.stableOffsets = map[int32]int64{}
		}
		topic.stableOffsets[key.Partition] = transaction.StableOffset
		if transaction.LastSeenAt.Sub(transaction.FirstSeenAt) >= snapshot.Settings.Stuck {
			topic.StuckTransactions++
		}
	}
}
