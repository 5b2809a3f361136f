// Package risk predicts what losing brokers would break.
package risk

import (
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// Impact is what a loss would newly cause. What is broken already is left out.
// The lists hold the harm that is certain, also where a count is unknown.
type Impact struct {
	Topics []TopicImpact
	// Expendable holds the topics whose harm the policy accepts. It counts nowhere else.
	Expendable []TopicImpact
	// HaltedGroups could not commit, or could not read one of their partitions.
	HaltedGroups []string

	// NoFailover is set if no quorum would be left to elect leaders and shrink ISRs.
	NoFailover bool

	// Each is set if missing settings or groups could hide more of that harm.
	moreOffline    bool
	moreUnwritable bool
	moreHalted     bool
}

// TopicImpact lists the partitions of one topic that a loss would hit.
type TopicImpact struct {
	Topic   string  `json:"topic"`
	Offline []int32 `json:"offline,omitempty"`
	// Unwritable partitions keep a leader but refuse acks=all.
	Unwritable []int32 `json:"unwritable,omitempty"`
	// Unclean partitions get a leader that may lack acknowledged records.
	Unclean []int32 `json:"unclean_election,omitempty"`
	// MayBeUnclean are those of Offline that get such a leader instead, if the controllers' own default allows it.
	MayBeUnclean []int32 `json:"may_have_unclean_election,omitempty"`
}

// OfflinePartitions counts those that would go offline.
func (i *Impact) OfflinePartitions() maybe.Of[int] {
	count := 0
	for _, topic := range i.Topics {
		count += len(topic.Offline)
	}
	return maybe.If(!i.moreOffline, count)
}

// UnwritablePartitions counts those that would start to refuse acks=all.
func (i *Impact) UnwritablePartitions() maybe.Of[int] {
	count := 0
	for _, topic := range i.Topics {
		count += len(topic.Unwritable)
	}
	return maybe.If(!i.moreUnwritable, count)
}

// HaltedGroupCount counts the groups that would halt.
func (i *Impact) HaltedGroupCount() maybe.Of[int] {
	return maybe.If(!i.moreHalted, len(i.HaltedGroups))
}

// Harmful reports whether any harm is certain.
func (i *Impact) Harmful() bool { return len(i.Topics) > 0 || len(i.HaltedGroups) > 0 }

// Incomplete reports whether there could be more harm than is listed.
func (i *Impact) Incomplete() bool { return i.moreOffline || i.moreUnwritable || i.moreHalted }

// doubtWrites notes that the topic's settings are unknown.
func (i *Impact) doubtWrites(topic *model.Topic) {
	if !topic.Terms.Expendable {
		i.moreUnwritable = true
	}
}

// topic returns the entry for the topic being judged, which is always the last.
func (i *Impact) topic(judged *model.Topic) *TopicImpact {
	list := &i.Topics
	if judged.Terms.Expendable {
		list = &i.Expendable
	}
	if len(*list) == 0 || (*list)[len(*list)-1].Topic != judged.Name {
		*list = append(*list, TopicImpact{Topic: judged.Name})
	}
	return &(*list)[len(*list)-1]
}
