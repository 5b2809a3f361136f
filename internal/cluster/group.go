package cluster

import (
	"math"
	"slices"
	"time"
	"unicode/utf16"
)

// Group types, as Kafka names them, in lower case.
const (
	ClassicGroup  = "classic"
	ConsumerGroup = "consumer"
	ShareGroup    = "share"
	StreamsGroup  = "streams"
)

// Group is one consumer group.
type Group struct {
	Name string
	// Type and State are empty, and Members is Unknown, unless the latest poll read them.
	Type, State string
	Members     int
	// Membership changes whenever a member joins or leaves.
	Membership uint64
	// ActiveAt is the Unix time when it last had members or a commit moved, or when we first saw it.
	ActiveAt int64
	// Coordinator is the broker that listed it.
	Coordinator int32
	// Unsettled counts down from the last poll that saw a rebalance.
	Unsettled uint8
	// Assigned is what the members read, sorted by topic. It is nil unless the group is stable.
	Assigned []Assignment
	// Topics is sorted by name.
	Topics []TopicCommits
	// Missed is for how long the commits could not be read although there was a coordinator.
	Missed time.Duration
	// Current is false if the commits come from an earlier poll.
	Current bool
}

// Assignment is what one member reads of one topic.
type Assignment struct {
	Topic      string
	Partitions []int32
}

// Rebalancing reports whether the members are being given their partitions.
func (g *Group) Rebalancing() bool {
	return slices.Contains([]string{"PreparingRebalance", "CompletingRebalance", "Assigning", "Reconciling"}, g.State)
}

// CoordinatorPartition is the partition of an internal topic that owns a group
// or transactional ID: Java's hash of the name, made positive as Kafka does it.
func CoordinatorPartition(name string, partitions int) int32 {
	var hash int32
	for _, r := range name {
		if utf16.RuneLen(r) == 2 {
			high, low := utf16.EncodeRune(r)
			hash, r = 31*hash+high, low
		}
		hash = 31*hash + r
	}
	if hash == math.MinInt32 {
		return 0
	}
	return max(hash, -hash) % int32(partitions)
}

// OffsetsPartition returns the partition that stores a group's commits, or nil
// if the offsets topic is out of sight.
func (t *Topology) OffsetsPartition(group string) *Partition {
	topic := t.Topic(OffsetsTopic)
	if topic == nil {
		return nil
	}
	return topic.Partition(CoordinatorPartition(group, len(topic.Partitions)))
}

// CoordinatorAvailable reports whether the group can commit. Under min ISR a
// coordinator still answers reads, so this is inferred from the ISR.
func (s State) CoordinatorAvailable(group *Group) (available, known bool) {
	p := s.Topology.OffsetsPartition(group.Name)
	if p == nil {
		return false, false
	}
	config, configKnown := s.Configs.Topic(OffsetsTopic)
	if p.Offline() || len(p.ISR) < s.Topology.MinISR(p, config) {
		return false, true
	}
	enoughForAnySetting := s.Topology.CapsMinISR && len(p.ISR) == len(p.Replicas)
	known = group.Current && (configKnown || enoughForAnySetting)
	return known, known
}

// Commits returns the group's commits if they can be believed now. A group
// without a coordinator cannot commit, so its last known commits still hold.
func (s State) Commits(group *Group) []TopicCommits {
	if !group.Current {
		if p := s.Topology.OffsetsPartition(group.Name); p == nil || !p.Offline() {
			return nil
		}
	}
	return group.Topics
}

// InternalTopicsHidden reports whether there are groups but no offsets topic in
// sight: Kafka filters out, without an error, what we have no right to describe.
func (s State) InternalTopicsHidden() bool {
	return s.Offsets != nil && len(s.Offsets.Groups) > 0 && s.Topology.Topic(OffsetsTopic) == nil
}

// Reads yields the partitions that a group reads: those assigned to its members
// or, without a stable assignment, those that it has committed.
func (g *Group) Reads(yield func(TopicPartition) bool) {
	for _, assigned := range g.Assigned {
		for _, partition := range assigned.Partitions {
			if !yield(TopicPartition{assigned.Topic, partition}) {
				return
			}
		}
	}
	if g.Assigned != nil {
		return
	}
	for _, topic := range g.Topics {
		for _, commit := range topic.Commits {
			if !yield(TopicPartition{topic.Topic, commit.Partition}) {
				return
			}
		}
	}
}
