package collector

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
)

func lossMetrics() []Metric {
	return slices.Concat(
		perLoss("offline_partitions", "Partitions that would go offline", func(i *risk.Impact) (int, bool) {
			offline, _, _ := i.Partitions()
			return offline, !i.OfflineUnknown
		}),
		perLoss("unwritable_partitions", "Partitions that would keep a leader but start to refuse acks=all", func(i *risk.Impact) (int, bool) {
			_, unwritable, _ := i.Partitions()
			return unwritable, !i.UnwritableUnknown
		}),
		perLoss("halted_groups", "Groups that would lose their coordinator, or a partition that they read,", func(i *risk.Impact) (int, bool) {
			return len(i.HaltedGroups), !i.GroupsUnknown
		}))
}

func perLoss(suffix, help string, value func(*risk.Impact) (int, bool)) []Metric {
	add := func(out *series, impact *risk.Impact, label string) {
		if count, known := value(impact); known {
			out.add(float64(count), label)
		}
	}
	return []Metric{
		{"kafka_broker_loss_" + suffix, help + " if the broker were lost now.", []string{"broker"}, Replication, func(v *View, out *series) {
			for _, id := range slices.Sorted(maps.Keys(v.BrokerLoss)) {
				add(out, v.BrokerLoss[id], number(id))
			}
		}},
		{"kafka_rack_loss_" + suffix, help + " if the rack were lost now.", []string{"rack"}, Replication, func(v *View, out *series) {
			for _, rack := range slices.Sorted(maps.Keys(v.RackLoss)) {
				add(out, v.RackLoss[rack], cluster.Label(rack))
			}
		}},
	}
}
