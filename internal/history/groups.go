package history

import (
	"hash/crc32"

	"example.com/kafka-lookout/internal/cluster"
)

// Group is what is remembered of a group.
type Group struct {
	Name string
	// ThrowAway is set if a tool made the name up for one run.
	ThrowAway bool
	// ActiveAt is when it last had members or moved a commit, or else when it was first seen.
	ActiveAt Time
	// RebalancedAt is when it was last seen to rebalance, or to have other members.
	RebalancedAt Time
	// Membership is a checksum that changes whenever a member joins or leaves.
	Membership uint64
	// Coordinator is the broker that last answered for it, and HandedOverAt when that was last another.
	Coordinator  int32
	HandedOverAt Time

	// Positions is sorted by topic.
	Positions []Position
	// Shelved holds those whose topics have left the metadata since the coordinator last answered.
	Shelved []Position
	// ReadAt is when its coordinator last gave the commits.
	ReadAt Time
	// ValidAt is the last time at which the commits are known to have held, or Never once that is too long ago.
	ValidAt Time
	// Current is set if the last poll read the commits.
	Current bool
}

// followGroups walks the listed and the remembered groups together, as both are sorted by name.
func (s *offsetsStep) followGroups() []Group {
	listed := s.reading.Groups.Listed
	remembered := s.before.Groups

	groups := make([]Group, 0, len(listed))
	for len(listed) > 0 || len(remembered) > 0 {
		switch {
		case len(remembered) == 0 || len(listed) > 0 && listed[0].Name < remembered[0].Name:
			groups = append(groups, s.followGroup(s.newGroup(&listed[0]), &listed[0]))
			listed = listed[1:]
		case len(listed) > 0 && listed[0].Name == remembered[0].Name:
			groups = append(groups, s.followGroup(remembered[0], &listed[0]))
			listed = listed[1:]
			remembered = remembered[1:]
		default:
			if !s.isGone(remembered[0].Name) {
				groups = append(groups, s.followGroup(remembered[0], &cluster.Group{}))
			}
			remembered = remembered[1:]
		}
	}
	return groups
}

func (s *offsetsStep) newGroup(listing *cluster.Group) Group {
	return Group{
		Name:        listing.Name,
		ActiveAt:    s.now,
		Coordinator: listing.Coordinator,
		Membership:  membership(listing),
		ThrowAway:   IsThrowAway(listing.Name),
	}
}

// isGone reports whether a group that nobody listed can be forgotten. That takes
// its coordinator's word, since the groups of an offline partition are not listed either.
func (s *offsetsStep) isGone(name string) bool {
	if commits, answered := s.reading.Commits[name]; answered {
		return len(commits) == 0
	}
	// With the offsets topic hidden, a full set of listings is all there is to go by.
	return s.topology.OffsetsPartition(name) == nil && s.reading.Groups.AllListed
}

// followGroup takes an empty listing for a group that was not listed.
func (s *offsetsStep) followGroup(before Group, listing *cluster.Group) Group {
	before.Positions = before.allPositions()
	before.Shelved = nil
	group := before
	commits, answered := s.reading.Commits[group.Name]
	group.Current = answered
	if answered {
		group.ValidAt = s.now
		s.followCoordinator(&group, listing)
	} else {
		group.ValidAt = s.carry(before.ValidAt, s.topology.OffsetsPartition(group.Name))
	}
	isBelieved := answered && !s.isBehindAfterHandover(&group, commits)
	if isBelieved {
		group.ReadAt = s.now
	} else {
		commits = s.lastCommits(before.Positions)
	}

	// The positions outlast any blindness, so that no stall or stop is forgotten.
	group.Positions = s.followPositions(before.Positions, commits, s.factsOf(group, before.Positions, listing))
	if !isBelieved {
		group.Shelved = s.shelve(before.Positions, group.Positions)
	}
	for i := range group.Positions {
		group.ActiveAt = max(group.ActiveAt, group.Positions[i].MovedAt)
	}
	if listing.HasMembers() {
		group.ActiveAt = s.now
	}

	if listing.Members.Known {
		group.Membership = membership(listing)
	}
	if listing.Rebalancing() || group.Membership != before.Membership {
		group.RebalancedAt = s.now
	}
	return group
}

// lastCommits stands in for a coordinator's answer. Kafka drops the commits of a deleted topic.
func (s *offsetsStep) lastCommits(positions []Position) []cluster.TopicCommits {
	topics := make([]cluster.TopicCommits, 0, len(positions))
	for _, position := range positions {
		if _, exists := s.topics[position.Topic]; !exists {
			continue
		}
		commits := make([]cluster.Commit, 0, len(position.Commits))
		for _, commit := range position.Commits {
			if !commit.Uncommitted {
				commits = append(commits, cluster.Commit{Partition: commit.Partition, Offset: commit.Offset})
			}
		}
		topics = append(topics, cluster.TopicCommits{
			Topic:     position.Topic.Name,
			Commits:   commits,
			ShareLags: position.ShareLags,
		})
	}
	return topics
}

// membership includes the epoch, because a member that is fenced and rejoins keeps its ID.
func membership(listing *cluster.Group) uint64 {
	sum := uint64(listing.Epoch)
	var id []byte
	for _, member := range listing.Members.Value {
		id = append(id[:0], member.ID...)
		sum += uint64(crc32.ChecksumIEEE(id))
	}
	return sum
}

// IsThrowAway reports whether a tool made a group's name up for one run.
func IsThrowAway(group string) bool { return throwAwayName.MatchString(group) }
