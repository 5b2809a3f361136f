package harness

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Reassign implements Stage. A throttle lets a first fetch through, so the move
// is kept from ending by more records than fit in one.
func (k *Kafka) Reassign(topic string, partition int32, target []int32) bool {
	k.t.Helper()
	if !k.Release.AtLeast("2.4") {
		return false
	}

	k.throttle("1")
	k.Configure(topic, "leader.replication.throttled.replicas", "*")
	k.Configure(topic, "follower.replication.throttled.replicas", "*")
	k.Produce(topic, partition, 30000)
	k.throttled = append(k.throttled, topic)

	k.alterAssignments(kadm.AlterPartitionAssignmentsReq{topic: {partition: target}})
	return true
}

func (k *Kafka) alterAssignments(request kadm.AlterPartitionAssignmentsReq) {
	k.t.Helper()
	k.Try(func(ctx context.Context) error {
		replies, err := k.Admin.AlterPartitionAssignments(ctx, request)
		return cmp.Or(err, replies.Error())
	})
}

// Place moves a topic's partitions to these replicas, which unlike those of a new topic may differ in number.
func (k *Kafka) Place(topic string, assignment [][]int32) {
	k.t.Helper()
	request := kadm.AlterPartitionAssignmentsReq{}
	for partition, replicas := range assignment {
		request.Assign(topic, int32(partition), replicas)
	}
	k.alterAssignments(request)

	k.AwaitMetadata(topic+" is in place", func(m *kmsg.MetadataResponse) bool {
		found := findTopic(m, topic)
		if found == nil {
			return false
		}
		for _, partition := range found.Partitions {
			if len(partition.ISR) != len(assignment[partition.Partition]) {
				return false
			}
		}
		return true
	})
}

// FinishReassignments implements Stage.
func (k *Kafka) FinishReassignments() {
	k.t.Helper()
	k.throttle("1000000000")
	k.AwaitMetadata("the moves have ended", func(m *kmsg.MetadataResponse) bool {
		for _, topic := range m.Topics {
			if slices.Contains(k.throttled, *topic.Topic) && slices.ContainsFunc(topic.Partitions, underReplicated) {
				return false
			}
		}
		return true
	})
}

func underReplicated(partition kmsg.MetadataResponseTopicPartition) bool {
	return len(partition.ISR) < len(partition.Replicas)
}

func (k *Kafka) throttle(bytesPerSecond string) {
	rates := []kadm.AlterConfig{
		{Name: "leader.replication.throttled.rate", Value: &bytesPerSecond},
		{Name: "follower.replication.throttled.rate", Value: &bytesPerSecond},
	}
	for _, id := range k.brokerIDs() {
		k.Try(func(ctx context.Context) error {
			reply, err := k.Admin.AlterBrokerConfigs(ctx, rates, id)
			if err != nil {
				return err
			}
			return reply[0].Err
		})
	}
}
