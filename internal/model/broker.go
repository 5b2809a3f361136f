package model

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// Broker is one broker with its facts.
type Broker struct {
	cluster.Broker
	// Reachable says whether it answers us, whatever Kafka says of it.
	Reachable maybe.Of[bool]
	// Unresponsive is set if Kafka lists it, and it failed our last ping that any broker answered.
	Unresponsive bool
	// GaveMetadata is set for the one whose view of the cluster we have.
	GaveMetadata bool
	// UsesZooKeeper is set if it answers and knows of no quorum. In a migration to KRaft, brokers differ in this.
	UsesZooKeeper bool
	Load          Load
	// InternalLoads holds its share of each internal topic that exists.
	InternalLoads map[string]*Load

	ISRShrinks int64
	ISRExpands int64
	// RecentEpisodes is how often it has lately fallen out of sync.
	RecentEpisodes int
}

// Load counts what one broker holds.
type Load struct {
	Leaders   int
	Replicas  int
	OutOfSync int
	// SoleReplicas counts the partitions that have no other copy.
	SoleReplicas int
}

func newBrokers(snapshot Snapshot, inventory *Inventory) []Broker {
	remembered := snapshot.Memory.Replication.Brokers
	brokers := make([]Broker, len(remembered))
	for i, broker := range remembered {
		brokers[i] = Broker{
			Broker:         broker.Broker,
			Reachable:      snapshot.Readings.Pings.Reachable(broker.Broker),
			Unresponsive:   broker.Up && broker.SilentSince != history.Never,
			GaveMetadata:   broker.Up && broker.Address == snapshot.Memory.Replication.MetadataFrom,
			UsesZooKeeper:  snapshot.Readings.Pings.UsesZooKeeper(broker.Broker),
			ISRShrinks:     broker.Churn.Shrinks,
			ISRExpands:     broker.Churn.Expands,
			RecentEpisodes: len(broker.Churn.Episodes),
		}
		if load := inventory.loads[broker.ID]; load != nil {
			brokers[i].Load = *load
			brokers[i].InternalLoads = inventory.internalLoads[broker.ID]
		}
	}
	return brokers
}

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
