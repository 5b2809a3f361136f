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
	k.Try(func(ctx context.Context) error {
		replies, err := k.Admin.AlterPartitionAssignments(ctx, kadm.AlterPartitionAssignmentsReq{topic: {partition: target}})
		return cmp.Or(err, replies.Error())
	})
	return true
}

// Place moves a topic's partitions to these replicas, which unlike those of a new topic may differ in number.
func (k *Kafka) Place(topic string, assignment [][]int32) {
	k.t.Helper()
	request := kadm.AlterPartitionAssignmentsReq{}
	for partition, replicas := range assignment {
		request.Assign(topic, int32(partition), replicas)
	}
	k.Try(func(ctx context.Context) error {
		replies, err := k.Admin.AlterPartitionAssignments(ctx, request)
		return cmp.Or(err, replies.Error())
	})
	k.AwaitMetadata(topic+" is in place", func(m *kmsg.MetadataResponse) bool {
		return slices.ContainsFunc(m.Topics, func(t kmsg.MetadataResponseTopic) bool {
			return *t.Topic == topic && !slices.ContainsFunc(t.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) != len(assignment[p.Partition]) })
		})
	})
}

// FinishReassignments implements Stage.
func (k *Kafka) FinishReassignments() {
	k.t.Helper()
	k.throttle("1000000000")
	k.AwaitMetadata("the moves have ended", func(m *kmsg.MetadataResponse) bool {
		return !slices.ContainsFunc(m.Topics, func(t kmsg.MetadataResponseTopic) bool {
			return slices.Contains(k.throttled, *t.Topic) &&
				slices.ContainsFunc(t.Partitions, func(p kmsg.MetadataResponseTopicPartition) bool { return len(p.ISR) < len(p.Replicas) })
		})
	})
}

func (k *Kafka) throttle(rate string) {
	for id := range int32(k.options.Brokers) {
		k.Try(func(ctx context.Context) error {
			reply, err := k.Admin.AlterBrokerConfigs(ctx, []kadm.AlterConfig{
				{Name: "leader.replication.throttled.rate", Value: &rate}, {Name: "follower.replication.throttled.rate", Value: &rate},
			}, id+1)
			if err != nil {
				return err
			}
			return reply[0].Err
		})
	}
}
