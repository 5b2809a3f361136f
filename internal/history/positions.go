package history

import (
	"slices"
	"strings"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Position is where a group stands in one topic.
type Position struct {
	Topic cluster.TopicKey
	// Commits is sorted by partition. It includes the assigned partitions that have none.
	Commits []Commit
	// ShareLags is set for a share group: the broker's own lag for each commit.
	ShareLags   []maybe.Of[int64]
	FirstSeenAt Time

	// MovedAt is when a commit was last seen to change, and MovedAloneAt when one went forward without a member.
	MovedAt      Time
	MovedAloneAt Time
	// MovedAloneTwice is set if that came soon after another such move.
	MovedAloneTwice bool
	// RanAloneAt is the last such move that is taken for a consumer's, rather than an operator's.
	RanAloneAt Time
	// MembersAt is when a member last read the topic, and ReturnedAt when one came back after it had stopped.
	MembersAt  Time
	ReturnedAt Time
	// RewoundAt is when one last went backwards.
	RewoundAt Time
	Committed Flow
	Pause     Pause

	// Skipped counts the offsets that were deleted before the group read them.
	Skipped int64
	// LostAt is when that last happened, unless the group was idle.
	LostAt Time

	Measurement
	Trend  Trend
	Excuse Excuse

	// FirstPartitions is how many the topic had at FirstSeenAt.
	FirstPartitions int32

	Use     Use
	Readers Readers
	HasRun  bool
	// Unassigned is set once the group's members have been seen to read only other topics.
	Unassigned bool
	// InTroubleByItself is set if it was far behind, or stopped with a backlog, when Kafka last let it work.
	InTroubleByItself bool
	// MayHaveMarkers is set where an offset need not be a record.
	MayHaveMarkers bool
}

// Measurement is what the last poll showed of a position's backlog.
type Measurement struct {
	// TimeLag is how long the oldest unread record had waited, and MinTimeLag the least that can be.
	TimeLag    maybe.Of[time.Duration]
	MinTimeLag time.Duration
	// RetentionMargin is how long retention.ms was yet to keep that record. It is known only while the group is behind.
	// MaxRetentionMargin is that of the oldest sure record, which may be a later one.
	RetentionMargin    maybe.Of[time.Duration]
	MaxRetentionMargin maybe.Of[time.Duration]
	// RetentionUsed is the largest share of the time from its arrival to its deletion that such a record has waited.
	RetentionUsed maybe.Of[float64]
	// OldestPartition is where the oldest sure record is.
	OldestPartition maybe.Of[int32]

	// OutOfRange counts the commits past the end of their log.
	OutOfRange int32
	// UnknownStarts counts the partitions without a commit that had records when we first saw them assigned.
	UnknownStarts int32
	// Suspect counts the unverified backlogs that grew too long after their commit for that to be a marker.
	Suspect int32
	// Draining is set if any commit is.
	Draining bool
	// Unresolved is set while the time lag needs look-ups by timestamp.
	Unresolved bool
	// Unverifiable is set if it needs a look at the batches.
	Unverifiable bool
	// HasQuestions is set while any look-up would tell more.
	HasQuestions bool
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

// followPositions has one for each topic that the group has committed or is assigned.
func (s *offsetsStep) followPositions(before []Position, read []cluster.TopicCommits, facts groupFacts) []Position {
	read = withUncommittedTopics(read, before, facts)
	positions := make([]Position, 0, len(read))
	for _, commits := range read {
		topic := s.draftOf(commits.Topic)
		if topic == nil || s.isNewerThanReading(topic.key) {
			continue
		}
		for len(before) > 0 && before[0].Topic.Name < commits.Topic {
			before = before[1:]
		}
		position := Position{Topic: topic.key, FirstSeenAt: s.now, FirstPartitions: int32(len(topic.Logs))}
		if len(before) > 0 && before[0].Topic == topic.key {
			position = before[0]
		}

		s.followPosition(&position, commits, topic, facts)
		if len(position.Commits) > 0 {
			positions = append(positions, position)
		}
	}
	return positions
}

// isNewerThanReading reports whether the metadata first showed a topic while the offsets
// were being read. Commits name no topic ID, so they may be those of a deleted namesake.
func (s *offsetsStep) isNewerThanReading(topic cluster.TopicKey) bool {
	if _, wasAsked := s.reading.Logs[topic]; wasAsked {
		return false
	}
	_, wasSeen := s.before.Topics[topic]
	return !wasSeen
}

// followPosition brings a copy of the last position up to date.
func (s *offsetsStep) followPosition(
	position *Position,
	read cluster.TopicCommits,
	topic *topicDraft,
	facts groupFacts,
) {
	before := position.Commits
	position.MayHaveMarkers = s.mayHaveMarkers && read.ShareLags == nil
	position.ShareLags = slices.Clone(read.ShareLags)

	position.Commits = s.commits[:0]
	lost := s.followCommits(position, before, read, topic, facts)
	s.followUse(position, facts)
	position.Skipped += lost
	if lost > 0 && position.Use != Idle {
		position.LostAt = s.now
	}

	s.gauge.measure(position, topic.Topic)
	topic.keepMarksFor(position, s.gauge)
	s.followTrouble(position, topic, facts)
	position.Excuse = s.followExcuse(position, topic, facts)

	// Most commits stand still, and need no new copy.
	s.commits = position.Commits
	position.Commits = before
	if !slices.Equal(s.commits, before) {
		position.Commits = slices.Clone(s.commits)
	}
}

// followTrouble takes a position that has just been measured.
func (s *offsetsStep) followTrouble(position *Position, topic *topicDraft, facts groupFacts) {
	if facts.heldUp || slices.ContainsFunc(position.Commits, topic.isUnreadable) {
		return
	}
	hasStopped := position.Use == Stopped && position.OldestPartition.Known
	position.InTroubleByItself = hasStopped || position.MinTimeLag >= s.settings.Moving
}

// withUncommittedTopics adds an empty entry for each topic that the members read and have not committed.
func withUncommittedTopics(read []cluster.TopicCommits, before []Position, facts groupFacts) []cluster.TopicCommits {
	if facts.share {
		return read // The broker sets a share group's start offsets itself.
	}
	var missing []cluster.TopicCommits
	add := func(topic string) {
		if _, found := slices.BinarySearchFunc(read, topic, compareCommits); !found {
			missing = append(missing, cluster.TopicCommits{Topic: topic})
		}
	}

	for _, assigned := range facts.assignment.Value {
		add(assigned.Topic)
	}
	if !facts.assignment.Known {
		for i := range before {
			if before[i].Readers == AssignedMember {
				add(before[i].Topic.Name)
			}
		}
	}
	if len(missing) == 0 {
		return read
	}

	all := slices.Concat(read, missing)
	slices.SortFunc(all, func(a, b cluster.TopicCommits) int { return compareCommits(a, b.Topic) })
	return all
}

func compareCommits(commits cluster.TopicCommits, topic string) int {
	return strings.Compare(commits.Topic, topic)
}
