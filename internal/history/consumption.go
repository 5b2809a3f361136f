package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Consumption is what the offsets have shown of logs and groups.
type Consumption struct {
	// ReadAt is when the offsets were last read. Every fact about a group is as of then.
	ReadAt Time
	Topics map[cluster.TopicKey]Topic
	// Groups is sorted by name.
	Groups []Group
	// UnlistedPartitions holds the offsets partitions whose groups no broker has listed yet.
	UnlistedPartitions []int32
}

// Topic holds a topic's partitions, by number.
type Topic struct {
	Logs []Log
	// Timelines is nil for a topic that no group reads.
	Timelines []Timeline
}

// offsetsStep is the work on one reading of the offsets.
type offsetsStep struct {
	clock
	before   Consumption
	reading  *cluster.Offsets
	topology *cluster.Topology

	topics map[cluster.TopicKey]Topic
	// drafts holds the topics that a group reads, by name.
	drafts map[string]*topicDraft
	// commits is reused for every position.
	commits []Commit
}

func (c Consumption) advance(
	reading *cluster.Offsets, topology *cluster.Topology, now Time, settings Settings,
) Consumption {
	step := &offsetsStep{
		clock:    clock{now: now, settings: settings},
		before:   c,
		reading:  reading,
		topology: topology,
		topics:   make(map[cluster.TopicKey]Topic, len(topology.Topics)),
		drafts:   map[string]*topicDraft{},
	}
	for i := range topology.Topics {
		topic := &topology.Topics[i]
		step.topics[topic.Key()] = Topic{Logs: step.followLogs(topic)}
	}

	groups := step.followGroups()

	// Only now is it known which marks the groups need.
	for _, draft := range step.drafts {
		step.topics[draft.key] = Topic{Logs: draft.logs, Timelines: draft.finish(now)}
	}
	return Consumption{
		ReadAt:             now,
		Topics:             step.topics,
		Groups:             groups,
		UnlistedPartitions: c.stillUnlisted(reading.Groups.UnlistedPartitions),
	}
}

func (c Consumption) stillUnlisted(unlisted []int32) []int32 {
	if c.ReadAt == Never {
		return slices.Clone(unlisted)
	}
	listedBefore := func(partition int32) bool { return !slices.Contains(c.UnlistedPartitions, partition) }
	return slices.DeleteFunc(slices.Clone(unlisted), listedBefore)
}

// carry returns until when a value that could not be read is known to hold, or
// Never once it is too old to keep. Nothing changes in an offline partition.
func (s *offsetsStep) carry(validAt Time, partition *cluster.Partition) Time {
	switch {
	case validAt == Never:
		return Never
	case partition != nil && partition.Offline():
		return s.now
	case s.now.Sub(validAt) <= s.settings.Grace:
		return validAt
	default:
		return Never
	}
}
