package model

import (
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Follower is a replica on a live broker that is outside its ISR.
type Follower struct {
	Topic     *Topic
	Partition int32
	Broker    int32
	// Lag is in offsets behind the high watermark.
	Lag maybe.Of[int64]
}

func (inv *Inventory) addFollowers(snapshot Snapshot) {
	if snapshot.Readings.Followers == nil {
		return
	}

	gaining := map[cluster.PartitionKey]bool{}
	for _, behind := range snapshot.Readings.Followers.Behind {
		topic := inv.topicByKey(behind.Topic)
		if topic == nil {
			continue
		}
		remembered := snapshot.Memory.Followers[behind.Replica]
		if remembered.LastSeenAt.Sub(remembered.GainedAt) < snapshot.Settings.Stuck {
			gaining[behind.PartitionKey] = true
		}
		inv.Followers = append(inv.Followers, Follower{
			Topic:     topic,
			Partition: behind.Partition,
			Broker:    behind.Broker,
			Lag:       remembered.Lag,
		})
	}

	for i := range inv.Topics {
		inv.Topics[i].countStuckReassignments(gaining)
	}
}

func (t *Topic) countStuckReassignments(gaining map[cluster.PartitionKey]bool) {
	if t.Reassigning == 0 {
		return
	}
	for number, partition := range t.Partitions {
		key := cluster.PartitionKey{Topic: t.Key(), Partition: int32(number)}
		if partition.Reassigning() && !gaining[key] {
			t.StuckReassignments++
		}
	}
}
