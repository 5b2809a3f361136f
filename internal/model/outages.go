package model

import (
	"slices"
	"strings"
)

// TopicOutages counts the separate times that a topic has lately gone offline or under min ISR.
type TopicOutages struct {
	Topic *Topic
	Count int
}

// recentOutages returns them sorted by topic.
func recentOutages(snapshot Snapshot, inventory *Inventory) []TopicOutages {
	var recent []TopicOutages
	for key, outages := range snapshot.Memory.Replication.Outages {
		if topic := inventory.topicByKey(key); topic != nil {
			recent = append(recent, TopicOutages{Topic: topic, Count: len(outages.Starts)})
		}
	}
	slices.SortFunc(recent, func(a, b TopicOutages) int { return strings.Compare(a.Topic.Name, b.Topic.Name) })
	return recent
}
