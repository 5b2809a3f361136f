package web

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
)

// Rack holds the brokers of one rack. The name is empty for those without one.
type Rack struct {
	Name    string   `json:"name"`
	Brokers []Broker `json:"brokers"`
}

// Broker is one broker's tile.
type Broker struct {
	ID      int32  `json:"id"`
	Address string `json:"address"`
	// State is up, lagging, unreachable or down.
	State     string `json:"state"`
	Leaders   *int64 `json:"leader_partitions"`
	OutOfSync int    `json:"out_of_sync_replicas"`
	// OffsetsShare is the percentage of the offsets topic's partitions that it leads.
	OffsetsShare *int64 `json:"offsets_topic_percent"`
}

// Loss is what losing one broker or rack would break.
type Loss struct {
	Kind         string   `json:"kind"`
	Name         string   `json:"name"`
	Offline      *int64   `json:"offline_partitions"`
	Unwritable   *int64   `json:"unwritable_partitions"`
	HaltedGroups *int64   `json:"halted_groups"`
	SomeTopics   []string `json:"some_topics"`
	SomeGroups   []string `json:"some_groups"`
	MoreTopics   int      `json:"more_topics"`
	MoreGroups   int      `json:"more_groups"`

	harm [2]int
}

func racks(view *collector.View) []Rack {
	offsetsTopic := view.Topology.Topic(cluster.OffsetsTopic)
	var offsetsLoads map[int32]*cluster.BrokerLoad
	if offsetsTopic != nil {
		offsetsLoads = view.Topology.Load(*offsetsTopic)
	}
	byRack := map[string][]Broker{}
	for _, broker := range view.Topology.Brokers {
		load := view.Loads[broker.ID]
		tile := Broker{ID: broker.ID, Address: broker.Address, State: "up", Leaders: count(load.Leaders, true), OutOfSync: load.OutOfSync}
		if offsetsTopic != nil {
			tile.OffsetsShare = count(100*offsetsLoads[broker.ID].Leaders/len(offsetsTopic.Partitions), true)
		}
		switch answers, pinged := view.Reachable[broker.ID]; {
		case !broker.Up:
			tile.State = "down"
		case pinged && !answers:
			tile.State = "unreachable"
		case load.OutOfSync > 0:
			tile.State = "lagging"
		}
		byRack[broker.Rack] = append(byRack[broker.Rack], tile)
	}
	var racks []Rack
	for _, name := range slices.Sorted(maps.Keys(byRack)) {
		racks = append(racks, Rack{name, byRack[name]})
	}
	return racks
}

func worstLosses(view *collector.View) (worst []Loss, total *int64) {
	losses := []Loss{}
	add := func(kind, name string, impact *risk.Impact) {
		if len(impact.Topics)+len(impact.HaltedGroups) > 0 || impact.Unknown() {
			losses = append(losses, newLoss(kind, name, impact))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(view.BrokerLoss)) {
		add("broker", strconv.Itoa(int(id)), view.BrokerLoss[id])
	}
	// Losing the only rack is no news, and nor is a rack that is one broker.
	if len(view.RackLoss) > 1 && len(view.RackLoss) < len(view.BrokerLoss) {
		for _, rack := range slices.Sorted(maps.Keys(view.RackLoss)) {
			add("rack", rack, view.RackLoss[rack])
		}
	}
	slices.SortStableFunc(losses, func(a, b Loss) int {
		return cmp.Or(cmp.Compare(b.harm[0], a.harm[0]), cmp.Compare(b.harm[1], a.harm[1]))
	})
	return losses[:min(len(losses), lossesShown)], count(len(losses), view.Options.ReplicationChecks)
}

func newLoss(kind, name string, impact *risk.Impact) Loss {
	offline, unwritable, _ := impact.Partitions()
	groups := impact.HaltedGroups
	loss := Loss{
		Kind: kind, Name: name, harm: [2]int{len(groups), offline + unwritable},
		Offline: count(offline, !impact.OfflineUnknown), Unwritable: count(unwritable, !impact.UnwritableUnknown),
		HaltedGroups: count(len(groups), !impact.GroupsUnknown), SomeTopics: []string{}, SomeGroups: []string{},
		MoreTopics: max(0, len(impact.Topics)-namesShown), MoreGroups: max(0, len(groups)-namesShown),
	}
	for _, topic := range impact.Topics[:len(impact.Topics)-loss.MoreTopics] {
		loss.SomeTopics = append(loss.SomeTopics, cluster.Label(topic.Topic))
	}
	for _, group := range groups[:len(groups)-loss.MoreGroups] {
		loss.SomeGroups = append(loss.SomeGroups, cluster.Label(group))
	}
	return loss
}
