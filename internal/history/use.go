package history

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Use is what a group does with a topic.
type Use uint8

// The uses, in rising order of what they matter.
const (
	// Idle has never been seen to run.
	Idle Use = iota
	// Stopped has been seen to run, and no longer does.
	Stopped
	// Running has a member that is assigned the topic, or commits that move without one.
	Running
)

func (u Use) String() string {
	return [...]string{Idle: "idle", Stopped: "stopped", Running: "running"}[u]
}

// Readers says whether a member reads a topic.
type Readers uint8

// The cases.
const (
	NoMember Readers = iota
	// PresumedMember stands for members whose assignment has not been seen.
	PresumedMember
	AssignedMember
)

// groupFacts is what one poll says of a group as a whole.
type groupFacts struct {
	// assignment has one entry for each topic, sorted. It is empty for a group without members.
	assignment maybe.Of[[]cluster.Assignment]
	hasMembers bool
	// readsAll is set if the group has members, and no topic is known to be theirs.
	readsAll bool
	// heldUp is set while it is known to be unable to commit, or its commits cannot be read.
	heldUp bool
	// halted is set in the first of those cases.
	halted bool
	// mayHaveMoved is set if they may have changed since they were last read.
	mayHaveMoved bool
	// busy is as of the last poll.
	busy  busyTimes
	share bool
}

func (s *offsetsStep) factsOf(group Group, before []Position, listing *cluster.Group) groupFacts {
	facts := groupFacts{
		assignment:   assignmentOf(listing),
		hasMembers:   listing.HasMembers(),
		heldUp:       !group.Current,
		mayHaveMoved: group.ValidAt != s.now,
		busy:         findBusyMembers(before, listing),
		share:        listing.Type == cluster.ShareGroup,
	}
	if facts.hasMembers && !facts.assignment.Known {
		isAssigned := func(p Position) bool { return p.Readers == AssignedMember }
		facts.readsAll = !slices.ContainsFunc(before, isAssigned)
	}
	if len(s.blockedCoordinators) > 0 && s.blockedCoordinators[s.topology.OffsetsPartition(group.Name)] {
		facts.heldUp = true
		facts.halted = true
	}
	return facts
}

// findBlockedCoordinators returns the partitions of internal topics that take no writes.
func findBlockedCoordinators(earlier cluster.Readings) map[*cluster.Partition]bool {
	blocked := map[*cluster.Partition]bool{}
	for _, name := range cluster.InternalTopics() {
		topic := earlier.Topology.Topic(name)
		if topic == nil {
			continue
		}
		config := earlier.Configs.Topic(name)
		for i := range topic.Partitions {
			if earlier.Topology.RefusesWrites(&topic.Partitions[i], config) {
				blocked[&topic.Partitions[i]] = true
			}
		}
	}
	return blocked
}

// assignmentOf joins the members' assignments. It is unknown while they are being worked out.
func assignmentOf(listing *cluster.Group) maybe.Of[[]cluster.Assignment] {
	if !listing.HasAssignment() {
		isEmpty := listing.Members.Known && len(listing.Members.Value) == 0
		return maybe.If(isEmpty, []cluster.Assignment(nil))
	}

	var topics []cluster.Assignment
	for _, member := range listing.Members.Value {
		for _, assigned := range member.Assignment {
			i, found := slices.BinarySearchFunc(topics, assigned.Topic, compareTopic)
			if !found {
				topics = slices.Insert(topics, i, cluster.Assignment{Topic: assigned.Topic})
			}
			topics[i].Partitions = append(topics[i].Partitions, assigned.Partitions...)
		}
	}
	for i := range topics {
		slices.Sort(topics[i].Partitions)
		topics[i].Partitions = slices.Compact(topics[i].Partitions)
	}
	return maybe.Known(topics)
}

func compareTopic(a cluster.Assignment, topic string) int { return cmp.Compare(a.Topic, topic) }

// partitionsOf returns the partitions of a topic that the members are assigned.
func (f groupFacts) partitionsOf(topic string) maybe.Of[[]int32] {
	i, found := slices.BinarySearchFunc(f.assignment.Value, topic, compareTopic)
	if !found {
		return maybe.If(f.assignment.Known, []int32(nil))
	}
	return maybe.Known(f.assignment.Value[i].Partitions)
}

// followUse takes a position whose commits are up to date. While the members
// cannot be read, it stays as it was.
func (s *offsetsStep) followUse(position *Position, facts groupFacts) {
	hadReaders := position.Readers != NoMember
	moved := position.MovedAt == s.now

	assigned := facts.partitionsOf(position.Topic.Name)
	switch {
	case len(assigned.Value) > 0:
		position.Readers = AssignedMember
	case assigned.Known:
		position.Readers = NoMember
	case facts.readsAll && !position.Unassigned:
		position.Readers = PresumedMember
	}

	if assigned.Known && facts.hasMembers {
		position.Unassigned = len(assigned.Value) == 0
	} else if moved {
		position.Unassigned = false
	}

	// The last commit of a member that leaves does not show that anything still runs.
	movesAlone := moved && !hadReaders
	cannotShowIt := facts.heldUp && position.Use == Running && !hadReaders
	switch {
	case position.Readers != NoMember:
		position.MovedAloneAt = Never
		position.RanAloneAt = Never
		position.MembersAt = s.now
		if position.Use == Stopped {
			position.ReturnedAt = s.now
		}
	case movesAlone:
		s.followMoveAlone(position)
	case cannotShowIt:
		position.RanAloneAt = s.now
	}

	if moved && !movesAlone || position.Readers == AssignedMember {
		position.HasRun = true
	}
	switch {
	case position.Readers != NoMember, s.now.Sub(position.RanAloneAt) < s.settings.Moving:
		position.Use = Running
	case position.HasRun:
		position.Use = Stopped
	default:
		position.Use = Idle
	}
}

// followMoveAlone tells a consumer without membership from an operator who resets the offsets, and may
// correct that. Only the consumer moves a third time. One move is enough if the group was keeping up, and never had members.
func (s *offsetsStep) followMoveAlone(position *Position) {
	wasRunning := position.Use == Running
	if position.RewoundAt == s.now && !wasRunning {
		return
	}

	movedLately := s.now.Sub(position.MovedAloneAt) < 2*s.settings.Moving
	keptUp := position.MembersAt == Never && position.MinTimeLag < s.settings.Moving && position.OutOfRange == 0
	if wasRunning || keptUp || movedLately && position.MovedAloneTwice {
		position.RanAloneAt = s.now
	}
	isLaterRun := position.MovedAloneAt != Never && !movedLately
	if position.RanAloneAt == s.now || isLaterRun {
		position.HasRun = true
	}
	position.MovedAloneTwice = movedLately
	position.MovedAloneAt = s.now
}
