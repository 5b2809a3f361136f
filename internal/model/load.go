package model

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Load counts what one broker holds.
type Load struct {
	Leaders   int
	Replicas  int
	OutOfSync int
	// SoleReplicas counts the partitions that have no other copy.
	SoleReplicas int
	// These count the part of Replicas, Leaders and OutOfSync that is of expendable topics.
	ExpendableLeaders   int
	Expendable          int
	ExpendableOutOfSync int
	// mayHoldMore is set if an ACL may hide some of its topics.
	mayHoldMore bool
}

// IsExpendable reports whether the broker holds replicas of expendable topics, and of no others.
func (l *Load) IsExpendable() bool {
	return l.Expendable > 0 && l.Expendable == l.Replicas && !l.mayHoldMore
}

// Share is what one broker holds of one topic.
type Share struct {
	Broker    int32
	Leaders   int32
	Replicas  int32
	OutOfSync int32
	// Bytes goes by each partition's largest replica. It is 0 if the sizes are unknown.
	Bytes int64
}

// addLoads takes topics that have their terms.
func (inv *Inventory) addLoads() {
	topology := inv.Topology
	inv.loads = Loads(topology, topology.Topics...)

	inv.internalLoads = make(map[int32]map[string]*Load, len(topology.Brokers))
	for _, broker := range topology.Brokers {
		inv.internalLoads[broker.ID] = map[string]*Load{}
	}
	for _, name := range cluster.InternalTopics() {
		if topic := topology.Topic(name); topic != nil {
			for id, load := range Loads(topology, *topic) {
				inv.internalLoads[id][name] = load
			}
		}
	}

	var shares []Share
	for i := range inv.Topics {
		topic := &inv.Topics[i]
		shares = topic.addShares(shares[:0])
		topic.Shares = slices.Clone(shares)
		if topic.Terms.Expendable {
			inv.addExpendable(shares)
		}
	}
}

func (inv *Inventory) addExpendable(shares []Share) {
	for _, share := range shares {
		load := inv.loads[share.Broker]
		load.mayHoldMore = inv.TopicsMayBeHidden()
		load.Expendable += int(share.Replicas)
		load.ExpendableLeaders += int(share.Leaders)
		load.ExpendableOutOfSync += int(share.OutOfSync)
	}
}

// addShares keeps them sorted by broker.
func (t *Topic) addShares(shares []Share) []Share {
	byBroker := func(share Share, id int32) int { return cmp.Compare(share.Broker, id) }
	for number := range int32(len(t.Partitions)) {
		partition := &t.Partitions[number]
		for _, id := range partition.Replicas {
			i, found := slices.BinarySearchFunc(shares, id, byBroker)
			if !found {
				shares = slices.Insert(shares, i, Share{Broker: id})
			}
			shares[i].add(partition, t.size.PartitionBytes(number).Or(0))
		}
	}
	return shares
}

func (s *Share) add(partition *cluster.Partition, bytes int64) {
	s.Replicas++
	s.Bytes += bytes
	if partition.Leader == s.Broker {
		s.Leaders++
	}
	if partition.OutOfSync(s.Broker) {
		s.OutOfSync++
	}
}

// Loads counts what each broker holds of these topics. Every broker has an entry.
func Loads(topology *cluster.Topology, topics ...cluster.Topic) map[int32]*Load {
	loads := make(map[int32]*Load, len(topology.Brokers))
	for _, broker := range topology.Brokers {
		loads[broker.ID] = &Load{}
	}
	for _, topic := range topics {
		for i := range topic.Partitions {
			partition := &topic.Partitions[i]
			for _, id := range partition.Replicas {
				loads[id].add(partition, id)
			}
		}
	}
	return loads
}

func (l *Load) add(partition *cluster.Partition, broker int32) {
	leads := partition.Leader == broker
	outOfSync := partition.OutOfSync(broker)

	l.Replicas++
	if leads {
		l.Leaders++
	}
	if outOfSync {
		l.OutOfSync++
	}
	if partition.ReplicationFactor() == 1 && (leads || outOfSync) {
		l.SoleReplicas++
	}
}
