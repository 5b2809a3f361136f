package history

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Position is where a group stands in one topic.
type Position struct {
	Topic cluster.TopicKey
	// Commits is sorted by partition.
	Commits []Commit
	// ShareLags is set for a share group: the broker's own lag for each commit.
	ShareLags []maybe.Of[int64]

	// TimeLag is how long the oldest unread record had waited at the last poll.
	TimeLag maybe.Of[time.Duration]
	Trend   Trend
	// Unresolved is set while TimeLag is unknown because it needs look-ups by timestamp.
	Unresolved bool
	// Unassigned is set once the group's members have been seen to read only other topics.
	Unassigned bool

	// Overtaken is how many unread offsets lie before the log start now, and Skipped how many ever did.
	Overtaken int64
	Skipped   int64
	// RewoundAt is when a commit last went backwards.
	RewoundAt Time
}

// Lag returns how many offsets of a log can still be read after the i-th commit.
func (p *Position) Lag(i int, log maybe.Of[cluster.Log]) maybe.Of[int64] {
	if !log.Known {
		return maybe.Of[int64]{}
	}
	if p.ShareLags != nil {
		return p.ShareLags[i]
	}
	return maybe.Known(max(0, log.Value.End-max(p.Commits[i].Offset, log.Value.Start)))
}

// followPositions also reports whether any commit has moved.
func (s *offsetsStep) followPositions(
	before []Position, read []cluster.TopicCommits, assigned []string,
) (positions []Position, anyMoved bool) {
	positions = make([]Position, 0, len(read))
	for _, commits := range read {
		topic := s.draftOf(commits.Topic)
		if topic == nil {
			continue
		}
		for len(before) > 0 && before[0].Topic.Name < commits.Topic {
			before = before[1:]
		}
		position := Position{Topic: topic.key}
		if len(before) > 0 && before[0].Topic == topic.key {
			position = before[0]
		}

		moved := s.followCommits(&position, commits, topic)
		if assigned != nil {
			_, isAssigned := slices.BinarySearch(assigned, commits.Topic)
			position.Unassigned = !isAssigned
		} else if moved {
			position.Unassigned = false
		}

		if !position.TimeLag.Known {
			position.Trend = Trend{}
		}
		s.measure(&position, topic.logs, topic.timelines)
		topic.keepMarksFor(&position, s.clock)

		positions = append(positions, position)
		anyMoved = anyMoved || moved
	}
	return positions, anyMoved
}
