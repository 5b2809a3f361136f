package cluster

import (
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/maybe"
)

// Group types, as Kafka names them, in lower case.
const (
	ClassicGroup  = "classic"
	ConsumerGroup = "consumer"
	ShareGroup    = "share"
	StreamsGroup  = "streams"
)

// The states that every type of group has.
const (
	StateEmpty  = "Empty"
	StateStable = "Stable"
	StateDead   = "Dead"
)

// Groups is what the coordinators say of their groups.
type Groups struct {
	// Listed is sorted by name. Kafka leaves out the groups of an offline
	// offsets partition, without an error.
	Listed []Group
	// AllListed is set if every live broker listed all of its groups.
	AllListed bool
	// AllRead is set if they gave every group's members and commits as well.
	AllRead bool
	// UnlistedPartitions holds the offsets partitions whose leader did not list its groups.
	UnlistedPartitions []int32
}

// Group is one group, as its coordinator describes it.
type Group struct {
	Name string
	Type string
	// State is empty before Kafka 2.6, unless the members were read.
	State       string
	Coordinator int32
	// Epoch rises with every rebalance. It is 0 for a classic group.
	Epoch int32
	// Members is sorted by ID.
	Members maybe.Of[[]Member]
}

// Member is one member of a group.
type Member struct {
	ID       string
	ClientID string
	Host     string
	// InstanceID is the group.instance.id of a static member.
	InstanceID string
	// Assignment is sorted by topic. It is empty for a member that is no consumer, such as a Connect worker.
	Assignment []Assignment
}

// Assignment is what one member reads of one topic.
type Assignment struct {
	Topic      string
	Partitions []int32
}

// Rebalancing reports whether the members are being given their partitions.
func (g *Group) Rebalancing() bool {
	switch g.State {
	case "PreparingRebalance", "CompletingRebalance", "Assigning", "Reconciling":
		return true
	default:
		return false
	}
}

// HasMembers reports whether it is known to have any. The listing alone says so, from Kafka 2.6.
func (g *Group) HasMembers() bool {
	if g.Members.Known {
		return len(g.Members.Value) > 0
	}
	return g.State != "" && g.State != StateEmpty && g.State != StateDead
}

// HasAssignment reports whether the members' assignments say what the group reads.
func (g *Group) HasAssignment() bool {
	isAssigned := func(member Member) bool { return len(member.Assignment) > 0 }
	return g.State == StateStable && slices.ContainsFunc(g.Members.Value, isAssigned)
}

// Partitions yields those that the member holds.
func (m Member) Partitions(yield func(TopicPartition) bool) {
	for _, assigned := range m.Assignment {
		for _, partition := range assigned.Partitions {
			if !yield(TopicPartition{Topic: assigned.Topic, Partition: partition}) {
				return
			}
		}
	}
}

// IsAssigned reports whether the member holds a partition.
func (m Member) IsAssigned(topic string, partition int32) bool {
	byTopic := func(a Assignment, topic string) int { return strings.Compare(a.Topic, topic) }
	i, found := slices.BinarySearchFunc(m.Assignment, topic, byTopic)
	return found && slices.Contains(m.Assignment[i].Partitions, partition)
}

// Equal reports whether it is the same member, with the same assignment.
func (m Member) Equal(other Member) bool {
	return m.ID == other.ID &&
		m.ClientID == other.ClientID &&
		m.Host == other.Host &&
		m.InstanceID == other.InstanceID &&
		slices.EqualFunc(m.Assignment, other.Assignment, Assignment.equal)
}

func (a Assignment) equal(other Assignment) bool {
	return a.Topic == other.Topic && slices.Equal(a.Partitions, other.Partitions)
}
