package report

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// Rack holds the brokers of one rack. The name is empty for those without one.
type Rack struct {
	Name    string   `json:"name"`
	Brokers []Broker `json:"brokers"`
}

// Broker is one broker in brief.
type Broker struct {
	ID      int32  `json:"id"`
	Address string `json:"address"`
	// State is up, lagging, unreachable or down.
	State     string `json:"state"`
	Leaders   Count  `json:"leader_partitions"`
	OutOfSync int    `json:"out_of_sync_replicas"`
	// OffsetsShare is the percentage of the offsets topic's partitions that it leads.
	OffsetsShare Count `json:"offsets_topic_percent"`
}

func newRacks(m *model.Model) []Rack {
	byRack := map[string][]Broker{}
	for _, broker := range m.Brokers {
		byRack[broker.Rack] = append(byRack[broker.Rack], newBroker(m, broker))
	}
	racks := make([]Rack, 0, len(byRack))
	for _, name := range slices.Sorted(maps.Keys(byRack)) {
		racks = append(racks, Rack{Name: name, Brokers: byRack[name]})
	}
	return racks
}

func newBroker(m *model.Model, broker model.Broker) Broker {
	entry := Broker{
		ID:        broker.ID,
		Address:   broker.Address,
		State:     brokerState(broker),
		Leaders:   countIf(true, broker.Load.Leaders),
		OutOfSync: broker.Load.OutOfSync,
	}
	if offsetsTopic := m.Topic(cluster.OffsetsTopic); offsetsTopic != nil {
		leads := broker.InternalLoads[cluster.OffsetsTopic].Leaders
		entry.OffsetsShare = countIf(true, 100*leads/len(offsetsTopic.Partitions))
	}
	return entry
}

// countUp leaves out a broker that does not answer: without a quorum, Kafka lists a dead one for ever.
func isUp(broker model.Broker) bool { return broker.Up && broker.Reachable.Or(true) }

func countUp(brokers []model.Broker) int {
	count := 0
	for _, broker := range brokers {
		if isUp(broker) {
			count++
		}
	}
	return count
}

func brokerState(broker model.Broker) string {
	switch {
	case !broker.Up:
		return "down"
	case maybe.Is(broker.Reachable, false):
		return "unreachable"
	case broker.Load.OutOfSync > 0:
		return "lagging"
	default:
		return "up"
	}
}
