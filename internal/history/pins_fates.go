package history

import (
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/maybe"
)

// followPins adds the new pins, and compares all with the groups as they are after this reading.
func (s *offsetsStep) followPins(added []Pin, groups []Group) (pins []Pin, changed bool) {
	for _, pin := range addPins(s.before.Pins, added) {
		if s.now.Sub(pin.LostAt) > PinsKept {
			continue
		}
		// A group that has been forgotten has no commits, on its coordinator's word.
		group := Group{ReadAt: s.now}
		byName := func(g Group, name string) int { return strings.Compare(g.Name, name) }
		if i, found := slices.BinarySearchFunc(groups, pin.Group, byName); found {
			group = groups[i]
		}

		next := s.followPin(pin, group)
		changed = changed || next.IsBack() != pin.IsBack() || next.IsLost() != pin.IsLost()
		pins = append(pins, next)
	}
	return pins, changed || len(added) > 0
}

func (s *offsetsStep) followPin(pin Pin, group Group) Pin {
	if pin.LostAt != s.now && !s.followsGap() {
		pin.Watched += s.now.Sub(s.before.ReadAt)
	}
	if group.ReadAt != s.now || pin.IsBack() && !pin.has(Unjudged) {
		return pin
	}
	if !pin.IsBack() {
		s.excuseRewinds(group)
	}

	wasElsewhere := pin.has(Elsewhere)
	commits := make([]PinnedCommit, len(pin.Commits))
	for i, pinned := range pin.Commits {
		commits[i] = s.followPinned(pin, pinned, group)
	}
	if !slices.Equal(commits, pin.Commits) {
		pin.Commits = commits
	}
	if pin.has(Elsewhere) && !wasElsewhere {
		pin.Watched = 0
	}
	return pin
}

// excuseRewinds changes the step's own positions. Neither starting over nor putting the commits back is news.
func (s *offsetsStep) excuseRewinds(group Group) {
	for i := range group.Positions {
		if group.Positions[i].RewoundAt == s.now {
			group.Positions[i].RewoundAt = Never
		}
	}
}

func (s *offsetsStep) followPinned(pin Pin, pinned PinnedCommit, group Group) PinnedCommit {
	_, topicExists := s.topics[pinned.Topic]
	commit := committedOffset(group, pinned)
	switch {
	case pinned.Fate == Back:
	case !topicExists:
		pinned.Fate = Unjudged
	case !commit.Known:
		pinned.Fate = Vanished
	case !s.missesNothing(pin, pinned, commit.Value, group):
		pinned.Fate = Elsewhere
	case pin.LostAt != s.now: // Commits are read before logs, so that poll's may be from before the loss.
		pinned.Fate = Back
	}
	return pinned
}

func committedOffset(group Group, pinned PinnedCommit) maybe.Of[int64] {
	i, found := slices.BinarySearchFunc(group.Positions, pinned.Topic.Name, comparePosition)
	if !found {
		return maybe.Of[int64]{}
	}
	commits := group.Positions[i].Commits
	i, found = slices.BinarySearchFunc(commits, pinned.Partition, comparePartition)
	if !found || commits[i].Uncommitted {
		return maybe.Of[int64]{}
	}
	return maybe.Known(commits[i].Offset)
}

// missesNothing is false for a commit at the end of the log. A member that
// has been keeping up lands there also when it rejoins and skips a few records.
func (s *offsetsStep) missesNothing(pin Pin, pinned PinnedCommit, commit int64, group Group) bool {
	start := logOf(s.topics[pinned.Topic].Logs, pinned.Partition).Range.Start
	switch {
	case commit < pinned.Offset:
		return false
	case commit == pinned.Offset, commit < pinned.End, commit <= start:
		return true
	case pinned.Fate == Elsewhere:
		return false
	case pin.Cause == PartitionTruncated:
		return pinned.Fate == Unjudged // It had an older commit to go on from.
	default:
		// A consumer without membership is not thrown out, and keeps its place.
		hasNoMembers := !pin.HadMembers && group.Membership == 0
		return hasNoMembers && commit <= pinned.Offset+pinned.Reach
	}
}
