package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

// electsOutsideISR reports whether a partition is sure of a leader after a loss that takes its whole ISR.
// Like the controller, it tries the eligible leader replicas first. It notes an unclean election in the loss.
func (p *prediction) electsOutsideISR(topic *model.Topic, number int32, loss *Impact) bool {
	partition := &topic.Partitions[number]
	survives := func(id int32) bool {
		broker, _ := p.inventory.Topology.Broker(id)
		return broker.Up && p.lossOf[id] != loss && partition.LiveOutsideISR(id)
	}
	if partition.FullISR() || !slices.ContainsFunc(partition.Replicas, survives) {
		return false
	}

	failover := p.inventory.Failover
	eligible := failover.Eligible(cluster.PartitionKey{Topic: topic.Key(), Partition: number})
	if slices.ContainsFunc(eligible, survives) {
		return true
	}
	if !topic.Config.Known {
		loss.moreOffline = loss.moreOffline || !topic.Terms.Expendable
		loss.doubtWrites(topic)
		return false
	}

	unclean := failover.Unclean(topic.Config.Value, p.partOf(loss))
	hit := loss.topic(topic)
	if !unclean.Known {
		hit.MayBeUnclean = append(hit.MayBeUnclean, number)
	}
	if unclean.Or(false) {
		hit.Unclean = append(hit.Unclean, number)
	}
	return unclean.Or(false)
}
