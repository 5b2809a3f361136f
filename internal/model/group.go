package model

import (
	"iter"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/text"
)

// Group is one consumer group with its facts.
type Group struct {
	Name string
	// Label is the name as valid UTF-8.
	Label string
	Terms policy.Terms
	// Listing is unknown for a group that we remember and that no broker lists.
	Listing maybe.Of[*cluster.Group]
	// Positions is sorted by topic.
	Positions maybe.Of[[]Position]
	// IdleSince is known for a group without members: when it last had any or moved a commit.
	IdleSince maybe.Of[history.Time]
	// CoordinatorAvailable says whether it can commit.
	CoordinatorAvailable maybe.Of[bool]
	// Rebalancing is set if it has lately rebalanced, or its members have changed.
	Rebalancing bool
	// NeverCommitted is set if its members are assigned partitions, and it has no commit at all.
	NeverCommitted bool
	// ThrowAway is set if a tool made its name up for one run, and Discarded once that run is over.
	ThrowAway bool
	Discarded bool

	remembered *history.Group
	at         *moment
}

// Members returns the group's members.
func (g *Group) Members() maybe.Of[[]cluster.Member] {
	if !g.Listing.Known {
		return maybe.Of[[]cluster.Member]{}
	}
	return g.Listing.Value.Members
}

// MemberCount returns how many members it has.
func (g *Group) MemberCount() maybe.Of[int] {
	members := g.Members()
	return maybe.If(members.Known, len(members.Value))
}

// Halted reports whether it is known to be without a coordinator.
func (g *Group) Halted() bool { return maybe.Is(g.CoordinatorAvailable, false) }

// Probe reports whether this is one of the probe's groups.
func (g *Group) Probe() bool { return cluster.IsProbeGroup(g.Name) }

// Reads yields the partitions that are assigned to its members or, without a
// stable assignment, those that it last committed.
func (g *Group) Reads() iter.Seq[cluster.TopicPartition] {
	return func(yield func(cluster.TopicPartition) bool) {
		if g.Listing.Known && g.Listing.Value.HasAssignment() {
			g.assignedPartitions(yield)
		} else {
			g.committedPartitions(yield)
		}
	}
}

func (g *Group) assignedPartitions(yield func(cluster.TopicPartition) bool) {
	for _, member := range g.Members().Value {
		for partition := range member.Partitions {
			if !yield(partition) {
				return
			}
		}
	}
}

func (g *Group) committedPartitions(yield func(cluster.TopicPartition) bool) {
	for _, position := range g.remembered.Positions {
		for _, commit := range position.Commits {
			if !yield(cluster.TopicPartition{Topic: position.Topic.Name, Partition: commit.Partition}) {
				return
			}
		}
	}
}

// moment is the time of the last reading of the offsets, with the thresholds to judge it by.
type moment struct {
	now         history.Time
	settings    history.Settings
	consumption history.Consumption
	policy      *policy.Policy
}

func (inv *Inventory) addGroups(snapshot Snapshot) {
	reading := snapshot.Readings.Groups
	if reading == nil {
		return
	}
	consumption := snapshot.Memory.Consumption
	at := &moment{now: consumption.ReadAt, settings: snapshot.Settings, consumption: consumption, policy: inv.Policy}
	offsetsTopic := inv.Topic(cluster.OffsetsTopic)

	inv.AllGroupsRead = reading.AllRead
	inv.unlisted = consumption.UnlistedPartitions
	inv.UnlistedOffsetsPartitions = maybe.Known(len(consumption.UnlistedPartitions))
	inv.InternalTopicsHidden = maybe.Known(len(consumption.Groups) > 0 && offsetsTopic == nil)

	// The memory has every listed group, in the same order.
	listed := reading.Listed
	inv.Groups = make([]Group, len(consumption.Groups))
	for i := range inv.Groups {
		group := &inv.Groups[i]
		*group = Group{Name: consumption.Groups[i].Name, remembered: &consumption.Groups[i], at: at}
		if len(listed) > 0 && listed[0].Name == group.Name {
			group.Listing = maybe.Known(&listed[0])
			listed = listed[1:]
		}
		inv.addFacts(group, offsetsTopic)
	}
	packLabels(inv.Groups)
}

// packLabels lays the labels side by side. Every metric reads them all, and the names lie scattered in memory.
func packLabels(groups []Group) {
	size := 0
	for i := range groups {
		groups[i].Label = text.Label(groups[i].Name)
		size += len(groups[i].Label)
	}

	var packed strings.Builder
	packed.Grow(size)
	for i := range groups {
		start := packed.Len()
		packed.WriteString(groups[i].Label)
		groups[i].Label = packed.String()[start:]
	}
}

func (inv *Inventory) addFacts(group *Group, offsetsTopic *Topic) {
	remembered := group.remembered
	group.Rebalancing = group.at.now.Sub(remembered.RebalancedAt) < group.at.settings.Rebalancing
	group.IdleSince = maybe.If(maybe.Is(group.MemberCount(), 0), remembered.ActiveAt)
	group.NeverCommitted = neverCommitted(remembered)
	group.ThrowAway = remembered.ThrowAway
	hasReaders := func(p history.Position) bool { return p.Readers != history.NoMember }
	group.Discarded = group.ThrowAway && !slices.ContainsFunc(remembered.Positions, hasReaders)

	commitsHold := remembered.Current
	if offsetsTopic != nil {
		home := offsetsTopic.Partition(cluster.CoordinatorPartition(group.Name, len(offsetsTopic.Partitions)))
		group.CoordinatorAvailable = inv.coordinatorAvailable(home, offsetsTopic.Config, remembered.Current)
		// A group without a coordinator cannot commit, so its last commits still hold.
		commitsHold = commitsHold || home.Offline() && remembered.ValidAt != history.Never
	}
	if commitsHold {
		group.Positions = maybe.Known(inv.newPositions(group))
	}
	if group.isPartlyUnread() {
		inv.HasUnreadGroups = true
	}

	for i := range remembered.Positions {
		if remembered.Positions[i].Unresolved {
			inv.UnresolvedPositions++
		}
	}
}

// coordinatorAvailable goes by the ISR, because under min ISR a coordinator still answers reads.
func (inv *Inventory) coordinatorAvailable(
	home *cluster.Partition, config maybe.Of[cluster.TopicConfig], answered bool,
) maybe.Of[bool] {
	if inv.Topology.RefusesWrites(home, config) {
		return maybe.Known(false)
	}
	enoughForAnySetting := inv.Topology.CapsMinISR && home.FullISR()
	return maybe.If(answered && (config.Known || enoughForAnySetting), true)
}
