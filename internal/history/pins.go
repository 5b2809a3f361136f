package history

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// PinsKept is for how long after a loss the commits from before it stay pinned.
const PinsKept = 14 * 24 * time.Hour

// For so much watched time a group counts as lost, unless its commits are put back.
const (
	// A group that has run and has not committed since can still be spared all harm.
	lostWhileWaiting = 24 * time.Hour
	// One that reads on from elsewhere, or that nobody uses, is up to its owner once on call has been told.
	lostOtherwise = time.Hour
)

// Pin holds a group's commits from before a loss.
type Pin struct {
	Group  string
	Cause  LossCause
	LostAt Time
	// Watched is how long we have looked on since the loss, or since the group began to commit elsewhere.
	Watched    time.Duration
	HadRun     bool
	HadMembers bool
	// Commits is sorted by topic and partition.
	Commits []PinnedCommit
}

// PinnedCommit is one of them, and what has become of it.
type PinnedCommit struct {
	Topic     cluster.TopicKey
	Partition int32
	Offset    int64
	// ReadAt is when Kafka last gave this offset.
	ReadAt Time
	// End is the least at which a consumer lands that skips to the end, or 0 if that is unknown.
	End int64
	// Reach is how many offsets the group had committed in the topic in the few minutes before.
	Reach int64
	Fate  Fate
}

// Fate is what has become of a pinned commit.
type Fate uint8

// The fates.
const (
	// Unjudged has not been read since the loss, or its topic is gone.
	Unjudged Fate = iota
	// Vanished has no commit in its place.
	Vanished
	// Elsewhere has one that may have skipped records, or that repeats them.
	Elsewhere
	// Back has one from which the group misses nothing. That is final.
	Back
)

// IsLost reports whether the group counts as having lost its position.
func (p Pin) IsLost() bool {
	if p.HadRun && !p.has(Elsewhere) {
		return p.has(Vanished) && p.Watched < lostWhileWaiting
	}
	return (p.has(Vanished) || p.has(Elsewhere)) && p.Watched < lostOtherwise
}

// IsBack reports whether no commit is known to be missing or astray, however long ago the loss was.
func (p Pin) IsBack() bool { return p.has(Back) && !p.has(Vanished) && !p.has(Elsewhere) }

func (p Pin) has(fate Fate) bool {
	return slices.ContainsFunc(p.Commits, func(c PinnedCommit) bool { return c.Fate == fate })
}

// newPins leaves out the groups whose commits cannot be put back, or that nobody would want back.
func (s *offsetsStep) newPins(groups []*Group) []Pin {
	var pins []Pin
	for _, group := range groups {
		if group.ThrowAway || cluster.IsProbeGroup(group.Name) {
			continue
		}
		if pin := s.newPin(group); len(pin.Commits) > 0 {
			pins = append(pins, pin)
		}
	}
	return pins
}

func (s *offsetsStep) newPin(group *Group) Pin {
	pin := Pin{Group: group.Name}
	for _, position := range group.allPositions() {
		if position.ShareLags != nil {
			continue
		}
		pin.HadRun = pin.HadRun || position.Use != Idle
		pin.HadMembers = pin.HadMembers || position.MembersAt != Never

		// A later end may be from after the loss, and a read_committed consumer skips only to an open transaction.
		var logs []Log
		if group.ReadAt == s.before.ReadAt && !s.mayHaveMarkers {
			logs = s.before.Topics[position.Topic].Logs
		}
		for _, commit := range position.Commits {
			if commit.Uncommitted {
				continue
			}
			pin.Commits = append(pin.Commits, PinnedCommit{
				Topic:     position.Topic,
				Partition: commit.Partition,
				Offset:    commit.Offset,
				ReadAt:    group.ReadAt,
				End:       logOf(logs, commit.Partition).Range.End,
				Reach:     position.Committed.Offsets(),
			})
		}
	}
	return pin
}

// addPins returns both lists as one, sorted by group.
func addPins(earlier, added []Pin) []Pin {
	pins := slices.Clone(earlier)
	for _, pin := range added {
		if i, found := slices.BinarySearchFunc(earlier, pin.Group, comparePin); found {
			pins[i] = pin.after(earlier[i])
		} else {
			pins = append(pins, pin)
		}
	}
	slices.SortFunc(pins, func(a, b Pin) int { return comparePin(a, b.Group) })
	return pins
}

// after keeps what an earlier loss has left to repair: the commits made since are not where the group belongs.
func (p Pin) after(earlier Pin) Pin {
	if p.Cause == PartitionTruncated && !earlier.IsBack() {
		return earlier
	}
	added := p.Commits
	p.Commits = slices.Clone(added)
	p.HadRun = p.HadRun || earlier.HadRun
	p.HadMembers = p.HadMembers || earlier.HadMembers

	for _, commit := range earlier.Commits {
		i, found := slices.BinarySearchFunc(added, commit, comparePinned)
		switch {
		case commit.Fate == Back:
		case !found:
			p.Commits = append(p.Commits, commit)
		case commit.Topic == added[i].Topic:
			p.Commits[i] = commit
		}
	}
	slices.SortFunc(p.Commits, comparePinned)
	return p
}

func comparePin(pin Pin, group string) int { return strings.Compare(pin.Group, group) }

func comparePinned(a, b PinnedCommit) int {
	return cmp.Or(strings.Compare(a.Topic.Name, b.Topic.Name), cmp.Compare(a.Partition, b.Partition))
}
