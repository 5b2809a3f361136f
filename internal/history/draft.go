package history

import (
	"math"

	"example.com/kafka-lookout/internal/cluster"
)

// topicDraft is a topic that some group reads, while a step works out which of its marks to keep.
type topicDraft struct {
	key         cluster.TopicKey
	logs        []Log
	earlierLogs []Log
	// timelines are the step's own copies, if their log is known.
	timelines []Timeline
	needs     []markNeeds
}

// markNeeds says what the groups need of one timeline.
type markNeeds struct {
	// from is the lowest offset of a consumer on the move, which will pass every mark above it.
	from int64
	// pinned is set, by index, for the marks on either side of a backlog. It is nil if there is none.
	pinned []bool
}

// draftOf returns the named topic with its timelines brought up to this poll, or nil if there is no such topic.
func (s *offsetsStep) draftOf(name string) *topicDraft {
	if draft, exists := s.drafts[name]; exists {
		return draft
	}
	topic := s.topology.Topic(name)
	if topic == nil {
		return nil
	}

	before := s.before.Topics[topic.Key()]
	draft := &topicDraft{
		key:         topic.Key(),
		logs:        s.topics[topic.Key()].Logs,
		earlierLogs: before.Logs,
		timelines:   make([]Timeline, len(topic.Partitions)),
		needs:       make([]markNeeds, len(topic.Partitions)),
	}
	copy(draft.timelines, before.Timelines)
	for i, log := range draft.logs {
		draft.needs[i].from = math.MaxInt64
		if log.asOf(s.now).Known {
			draft.timelines[i] = draft.timelines[i].extended(log.Range.End, s.now)
		}
	}
	s.drafts[name] = draft
	return draft
}

// keepMarksFor notes the marks that a position rests on, and those that it is expected to pass.
func (d *topicDraft) keepMarksFor(position *Position, c clock) {
	for _, commit := range position.Commits {
		isMoving := c.now.Sub(commit.MovedAt) < c.settings.Moving
		if isMoving && int(commit.Partition) < len(d.needs) {
			needs := &d.needs[commit.Partition]
			needs.from = min(needs.from, commit.Offset)
		}
	}

	for partition, oldest := range position.backlogs(d.logs, c.now) {
		timeline := d.timelines[partition]
		needs := &d.needs[partition]
		if needs.pinned == nil {
			needs.pinned = make([]bool, len(timeline))
		}
		above := timeline.above(oldest)
		needs.pinned[above] = true
		needs.pinned[max(above-1, 0)] = true
	}
}

// finish returns the timelines without the marks that no group needs.
func (d *topicDraft) finish(now Time) []Timeline {
	for i, log := range d.logs {
		if log.asOf(now).Known {
			d.timelines[i] = thin(d.timelines[i], d.needs[i], now)
		}
	}
	return d.timelines
}

// thin works in place. The older the marks, the further apart they may be.
func thin(timeline Timeline, needs markNeeds, now Time) Timeline {
	kept := timeline[:0]
	for i, mark := range timeline {
		isLast := i == len(timeline)-1
		isPinned := needs.pinned != nil && needs.pinned[i]
		if isLast || isPinned {
			kept = append(kept, mark)
			continue
		}

		next := timeline[i+1]
		if next.Offset <= needs.from {
			continue // Every moving consumer is past it.
		}
		if len(kept) > 0 {
			gapWithoutIt := next.From - kept[len(kept)-1].Until
			if float64(gapWithoutIt) <= relativeError*float64(now-next.From) {
				continue
			}
		}
		kept = append(kept, mark)
	}
	return kept
}
