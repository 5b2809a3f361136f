package plan

import (
	"fmt"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

// checkMovable refuses a topic that it would be unsafe to reassign now.
func checkMovable(topology *cluster.Topology, topic *model.Topic) error {
	for number, partition := range topic.Partitions {
		if reason := whyNotMovable(topology, partition); reason != "" {
			return fmt.Errorf("partition %d of %q %s", number, topic.Name, reason)
		}
	}
	if !topic.Config.Known {
		const format = "min.insync.replicas of %q could not be read, " +
			"and adding replicas can stop its writes: grant DescribeConfigs on it"
		return fmt.Errorf(format, topic.Name)
	}
	return nil
}

func whyNotMovable(topology *cluster.Topology, partition cluster.Partition) string {
	if partition.Offline() && allReplicasUp(topology, partition) {
		return "is offline although its brokers are up: see the unclean election in the runbook KafkaPartitionsOffline"
	}
	if partition.Offline() {
		const format = "is offline, so there is nothing to copy from: first bring back one of the brokers %v"
		return fmt.Sprintf(format, partition.Replicas)
	}
	if partition.Reassigning() {
		return "is being moved: wait for that reassignment, or cancel it"
	}
	for _, id := range partition.Replicas {
		if !replicaUp(topology, partition, id) {
			return fmt.Sprintf("has a dead replica on broker %d: bring that back first", id)
		}
	}
	if topology.ReassignmentsUnanswered && partition.UnderReplicated() {
		return "is under-replicated, and the controller does not say whether it is being moved"
	}
	return ""
}

func replicaUp(topology *cluster.Topology, partition cluster.Partition, id int32) bool {
	broker, _ := topology.Broker(id)
	return broker.Up && !partition.ReplicaOffline(id)
}

func allReplicasUp(topology *cluster.Topology, partition cluster.Partition) bool {
	isDown := func(id int32) bool { return !replicaUp(topology, partition, id) }
	return len(partition.Replicas) > 0 && !slices.ContainsFunc(partition.Replicas, isDown)
}
