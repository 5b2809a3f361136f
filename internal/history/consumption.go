package history

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// Consumption is what the offsets have shown of logs and groups.
type Consumption struct {
	// ReadAt is when the offsets were last read. Every fact about a group is as of then.
	ReadAt Time
	Window Window
	Topics map[cluster.TopicKey]Topic
	// Groups is sorted by name.
	Groups []Group
	// UnlistedPartitions holds the offsets partitions whose groups no broker has listed yet.
	UnlistedPartitions []int32
	// SearchUnfinished is set if the look-ups that followed the reading ran out of time.
	SearchUnfinished bool

	OffsetsTopic OffsetsTopic
	// Pins is sorted by group. PinsChangedAt is when commits were last lost, or a group's were back.
	Pins          []Pin
	PinsChangedAt Time
}

// Topic is what is remembered of a topic's logs. The slices are by partition number.
type Topic struct {
	Logs []Log
	// Timelines and Stamps are nil for a topic that no group reads.
	Timelines []Timeline
	Stamps    []Stamps
	// Retention and RetentionBytes are not above 0 if there is no such limit, or it is unknown.
	Retention      time.Duration
	RetentionBytes int64
	// Written counts the offsets written since FirstSeenAt.
	Written     int64
	FirstSeenAt Time
	// Silence is how long we have seen no write, while it would have taken one.
	Silence time.Duration
}

// offsetsStep is the work on one reading of the offsets.
type offsetsStep struct {
	clock
	before   Consumption
	reading  *cluster.Offsets
	topology *cluster.Topology
	configs  *cluster.Configs
	logDirs  *cluster.LogDirs
	// blockedCoordinators holds the partitions of internal topics that take no writes.
	blockedCoordinators map[*cluster.Partition]bool
	// mayHaveMarkers is false in a cluster that has visibly never had a transaction.
	mayHaveMarkers bool
	// startsPeriod is set if the window of the rates moves on with this reading.
	startsPeriod bool

	topics map[cluster.TopicKey]Topic
	// drafts holds the topics that a group reads, by name.
	drafts map[string]*topicDraft
	// These are reused for every position.
	gauge   *gauge
	commits []Commit
}

func (c Consumption) advance(reading *cluster.Offsets, earlier cluster.Readings, at clock) Consumption {
	topology := earlier.Topology
	window := c.Window.advance(at)
	step := &offsetsStep{
		clock:               at,
		before:              c,
		reading:             reading,
		topology:            topology,
		configs:             earlier.Configs,
		logDirs:             earlier.LogDirs,
		blockedCoordinators: findBlockedCoordinators(earlier),
		mayHaveMarkers:      MayHaveTransactions(earlier),
		startsPeriod:        window != c.Window,
		topics:              make(map[cluster.TopicKey]Topic, len(topology.Topics)),
		drafts:              map[string]*topicDraft{},
		gauge:               &gauge{clock: at},
	}
	for i := range topology.Topics {
		topic := &topology.Topics[i]
		step.topics[topic.Key()] = step.followTopic(topic)
	}

	groups := step.followGroups()
	offsetsTopic, lost := step.followOffsetsTopic()
	pins, pinsChanged := step.followPins(lost, groups)
	if pinsChanged {
		c.PinsChangedAt = at.now
	}

	// Only now is it known which marks the groups need.
	for _, draft := range step.drafts {
		step.topics[draft.key] = draft.finish(at.now)
	}
	return Consumption{
		ReadAt:             at.now,
		Window:             window,
		Topics:             step.topics,
		Groups:             groups,
		UnlistedPartitions: c.stillUnlisted(reading.Groups.UnlistedPartitions),
		OffsetsTopic:       offsetsTopic,
		Pins:               pins,
		PinsChangedAt:      c.PinsChangedAt,
	}
}

// MayHaveTransactions reports whether the transactions topic exists, or could be hidden from us.
func MayHaveTransactions(readings cluster.Readings) bool {
	topology := readings.Topology
	seesInternalTopics := !readings.ACLs.HideTopics && topology.Topic(cluster.OffsetsTopic) != nil
	return topology.Topic(cluster.TransactionsTopic) != nil || !seesInternalTopics
}

func (c Consumption) stillUnlisted(unlisted []int32) []int32 {
	if c.ReadAt == Never {
		return slices.Clone(unlisted)
	}
	listedBefore := func(partition int32) bool { return !slices.Contains(c.UnlistedPartitions, partition) }
	return slices.DeleteFunc(slices.Clone(unlisted), listedBefore)
}

// followsGap reports whether the last reading is too long ago to say what has happened since.
func (s *offsetsStep) followsGap() bool { return s.now.Sub(s.before.ReadAt) > s.settings.Grace }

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
