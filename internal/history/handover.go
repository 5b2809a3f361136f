package history

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// handoverTime is how long a new coordinator may answer with older commits than the last one gave.
// It answers as of its own high watermark, which trails until its followers have fetched from it.
const handoverTime = 10 * time.Second

// followCoordinator takes a group that has been answered for, and an empty listing if it was not listed.
func (s *offsetsStep) followCoordinator(group *Group, listing *cluster.Group) {
	if listing.Name != "" && listing.Coordinator != group.Coordinator {
		group.Coordinator = listing.Coordinator
		group.HandedOverAt = s.now
	}
}

// isBehindAfterHandover reports whether an answer should wait to be believed. A real rewind or loss outlasts the wait.
func (s *offsetsStep) isBehindAfterHandover(group *Group, read []cluster.TopicCommits) bool {
	if s.now.Sub(group.HandedOverAt) >= handoverTime {
		return false
	}
	for _, known := range s.lastCommits(group.Positions) {
		var answer []cluster.Commit
		if i, found := slices.BinarySearchFunc(read, known.Topic, compareCommits); found {
			answer = read[i].Commits
		}
		if !reaches(answer, known.Commits) {
			return true
		}
	}
	return false
}

// reaches reports whether the answer has every known commit, or a later one. Both are sorted by partition.
func reaches(answer, known []cluster.Commit) bool {
	for _, commit := range known {
		for len(answer) > 0 && answer[0].Partition < commit.Partition {
			answer = answer[1:]
		}
		if len(answer) == 0 || answer[0].Partition != commit.Partition || answer[0].Offset < commit.Offset {
			return false
		}
	}
	return true
}
