package history

import (
	"math"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// topicDraft is a topic that some group reads, while a step works out which marks and stamps to keep.
type topicDraft struct {
	// Topic has the step's own copy of each timeline whose log is known.
	Topic
	key         cluster.TopicKey
	placement   *cluster.Topic
	earlierLogs []Log
	needs       []needs
}

// needs says what the groups need of one partition.
type needs struct {
	// from is the lowest offset of a consumer that may move on, and so pass all that is above it.
	from int64
	// marks and stamps are set, by index, on either side of a backlog. They are nil if there is none.
	marks  []bool
	stamps []bool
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
		Topic:       s.topics[topic.Key()],
		key:         topic.Key(),
		placement:   topic,
		earlierLogs: before.Logs,
		needs:       make([]needs, len(topic.Partitions)),
	}
	draft.Timelines = make([]Timeline, len(topic.Partitions))
	draft.Stamps = make([]Stamps, len(topic.Partitions))
	copy(draft.Timelines, before.Timelines)
	copy(draft.Stamps, before.Stamps)

	for i, log := range draft.Logs {
		draft.needs[i].from = math.MaxInt64
		if len(before.Logs) > 0 && i >= len(before.Logs) {
			// A partition that was added since the last poll had no records then.
			draft.Timelines[i] = Timeline{{Offset: 0, From: s.before.ReadAt, Until: s.before.ReadAt}}
		}
		if log.asOf(s.now).Known {
			draft.Timelines[i] = draft.Timelines[i].extended(log.Range.End, s.now)
			draft.Stamps[i] = draft.Stamps[i].stillTrue(log.Range, logOf(before.Logs, int32(i)).Range)
		}
	}
	s.drafts[name] = draft
	return draft
}

// stillTrue drops the stamps of deleted records, and all of a log that was truncated.
func (s Stamps) stillTrue(log, earlier cluster.Log) Stamps {
	if log.End < earlier.End {
		return nil
	}
	isDeleted := func(stamp Stamp) bool { return stamp.Offset < log.Start }
	if !slices.ContainsFunc(s, isDeleted) {
		return s
	}
	return slices.DeleteFunc(slices.Clone(s), isDeleted)
}

func (d *topicDraft) isOffline(number int32) bool {
	partition := d.placement.Partition(number)
	return partition != nil && partition.Offline()
}

// keepMarksFor notes what a position that was just measured rests on, and what it is expected to pass.
func (d *topicDraft) keepMarksFor(position *Position, g *gauge) {
	for i := range position.Commits {
		commit := &position.Commits[i]
		// One that stands still may move again, or retention may move its backlog's start.
		mayMove := position.Use != Idle || g.now.Sub(commit.MovedAt) < g.settings.Moving
		if mayMove && int(commit.Partition) < len(d.needs) {
			needs := &d.needs[commit.Partition]
			needs.from = min(needs.from, commit.Next)
		}
	}

	for i := range g.backlogs {
		backlog := &g.backlogs[i]
		d.pin(backlog.commit.Partition, backlog.First)
		if backlog.Sure.Known && !backlog.Verified() {
			d.pin(backlog.commit.Partition, backlog.Sure.Value)
		}
	}
}

func (d *topicDraft) pin(partition int32, offset int64) {
	timeline := d.Timelines[partition]
	stamps := d.Stamps[partition]
	needs := &d.needs[partition]
	if needs.marks == nil {
		pins := make([]bool, len(timeline)+len(stamps))
		needs.marks = pins[:len(timeline)]
		needs.stamps = pins[len(timeline):]
	}

	above := timeline.above(offset)
	needs.marks[above] = true
	needs.marks[max(above-1, 0)] = true

	low, high := stamps.around(offset)
	if low >= 0 {
		needs.stamps[low] = true
	}
	if high >= 0 {
		needs.stamps[high] = true
	}
}

// finish returns the topic without the marks and stamps that no group needs.
func (d *topicDraft) finish(now Time) Topic {
	for i, log := range d.Logs {
		if log.asOf(now).Known {
			d.Timelines[i] = d.needs[i].thinMarks(d.Timelines[i], now)
			d.Stamps[i] = d.needs[i].thinStamps(d.Stamps[i])
		}
	}
	return d.Topic
}

// thinMarks works in place. The older the marks, the further apart they may be.
func (n needs) thinMarks(timeline Timeline, now Time) Timeline {
	kept := timeline[:0]
	for i, mark := range timeline {
		isLast := i == len(timeline)-1
		isPinned := n.marks != nil && n.marks[i]
		if isLast || isPinned {
			kept = append(kept, mark)
			continue
		}

		next := timeline[i+1]
		if next.Offset <= n.from {
			continue // Every consumer that may move is past it.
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

// thinStamps also keeps the newest, which shows for hours that later records are not about to expire.
func (n needs) thinStamps(stamps Stamps) Stamps {
	newest, _ := stamps.around(math.MaxInt64)
	isNeeded := func(i int) bool {
		return i == newest || stamps[i].Offset >= n.from || n.stamps != nil && n.stamps[i]
	}

	needed := 0
	for i := range stamps {
		if isNeeded(i) {
			needed++
		}
	}
	if needed == len(stamps) {
		return stamps
	}

	kept := make(Stamps, 0, needed)
	for i, stamp := range stamps {
		if isNeeded(i) {
			kept = append(kept, stamp)
		}
	}
	return kept
}
