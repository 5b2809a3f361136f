package collector

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/text"
)

func lossMetrics() []Metric {
	return []Metric{
		{
			Name:   "kafka_broker_loss_offline_partitions",
			Help:   "Partitions that would go offline if the broker were lost now.",
			Traits: Replication,
			Series: perBrokerLoss((*risk.Impact).OfflinePartitions),
		},
		{
			Name:   "kafka_rack_loss_offline_partitions",
			Help:   "Partitions that would go offline if the rack were lost now.",
			Traits: Replication,
			Hold:   badNews(rackLossIsKnown),
			Series: perRackLoss((*risk.Impact).OfflinePartitions),
		},
		{
			Name:   "kafka_broker_loss_unwritable_partitions",
			Help:   "Partitions that would keep a leader but start to refuse acks=all if the broker were lost now.",
			Traits: Replication,
			Series: perBrokerLoss((*risk.Impact).UnwritablePartitions),
		},
		{
			Name:   "kafka_rack_loss_unwritable_partitions",
			Help:   "Partitions that would keep a leader but start to refuse acks=all if the rack were lost now.",
			Traits: Replication,
			Hold:   badNews(rackLossIsKnown),
			Series: perRackLoss((*risk.Impact).UnwritablePartitions),
		},
		{
			Name:   "kafka_broker_loss_halted_groups",
			Help:   "Groups that would lose their coordinator, or a partition that they read, if the broker were lost now.",
			Traits: Replication,
			Series: perBrokerLoss((*risk.Impact).HaltedGroupCount),
		},
		{
			Name:   "kafka_rack_loss_halted_groups",
			Help:   "Groups that would lose their coordinator, or a partition that they read, if the rack were lost now.",
			Traits: Replication,
			Series: perRackLoss((*risk.Impact).HaltedGroupCount),
		},
	}
}

func perBrokerLoss(count func(*risk.Impact) maybe.Of[int]) Series {
	collect := func(v *View, out *sink) {
		losses := v.Selected.Losses.Value.Brokers
		for _, id := range slices.Sorted(maps.Keys(losses)) {
			out.add(maybeNumber(count(losses[id])), idLabel(id))
		}
	}
	return Series{Labels: []string{"broker"}, collect: collect}
}

func perRackLoss(count func(*risk.Impact) maybe.Of[int]) Series {
	collect := func(v *View, out *sink) {
		losses := v.Selected.Losses.Value.Racks
		for _, rack := range slices.Sorted(maps.Keys(losses)) {
			out.add(maybeNumber(count(losses[rack])), text.Label(rack))
		}
	}
	return Series{Labels: []string{"rack"}, collect: collect}
}
