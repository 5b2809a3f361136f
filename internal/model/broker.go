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
