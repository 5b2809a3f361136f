package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// busyTimes holds, for each partition of a member that is draining any, when that member last did.
type busyTimes map[cluster.TopicPartition]Time

// isDraining reports whether a commit has just moved to an offset that had long been waiting.
func (g *gauge) isDraining(commit *Commit, backlog Backlog) bool {
	if !commit.SeenToMove || g.now.Sub(commit.MovedAt) >= g.position.StallLimit(g.settings) {
		return false
	}
	arrival := g.topic.Timelines[commit.Partition].arrivalOf(backlog.First)
	return commit.MovedAt.Sub(arrival.by) >= g.settings.Behind
}

// waitsItsTurn reports whether a commit's member has turned to another partition. A consumer that is
// behind drains one at a time, so the others wait without being stuck. That does not end a long stall.
func (s *offsetsStep) waitsItsTurn(commit *Commit, topic string, busy busyTimes) bool {
	busyAt := busy[cluster.TopicPartition{Topic: topic, Partition: commit.Partition}]
	return busyAt > commit.MovedAt && !commit.StandsStill(s.now, s.settings.Moving)
}

func findBusyMembers(positions []Position, listing *cluster.Group) busyTimes {
	if !slices.ContainsFunc(positions, func(p Position) bool { return p.Draining }) {
		return nil
	}

	busy := busyTimes{}
	var all []cluster.TopicPartition
	for _, position := range positions {
		for _, commit := range position.Commits {
			partition := cluster.TopicPartition{Topic: position.Topic.Name, Partition: commit.Partition}
			all = append(all, partition)
			if commit.Draining {
				busy[partition] = commit.MovedAt
			}
		}
	}

	if !listing.HasAssignment() {
		busy.share(all) // Nothing says who reads what.
		return busy
	}
	for _, member := range listing.Members.Value {
		busy.share(slices.Collect(member.Partitions))
	}
	return busy
}

// share gives one member's partitions the latest of their times.
func (b busyTimes) share(held []cluster.TopicPartition) {
	latest := Never
	for _, partition := range held {
		latest = max(latest, b[partition])
	}
	for _, partition := range held {
		b[partition] = latest
	}
}
