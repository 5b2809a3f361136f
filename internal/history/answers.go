package history

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// search holds the timelines as answers narrow them, apart from the memory that they came from.
type search struct {
	clock
	topics   map[cluster.TopicKey]Topic
	narrowed map[cluster.TopicKey]Topic
}

func newSearch(c Consumption, settings Settings) *search {
	return &search{
		clock:    clock{now: c.ReadAt, settings: settings},
		topics:   c.Topics,
		narrowed: map[cluster.TopicKey]Topic{},
	}
}

func (s *search) topic(key cluster.TopicKey) Topic {
	if topic, isNarrowed := s.narrowed[key]; isNarrowed {
		return topic
	}
	return s.topics[key]
}

// refine measures the unresolved positions again, with what a search has found.
func (c Consumption) refine(reading *cluster.RecordTimes, settings Settings) Consumption {
	if len(reading.Answers) == 0 {
		return c
	}
	s := newSearch(c, settings)
	for _, answer := range reading.Answers {
		s.learn(answer)
	}
	c.Topics = maps.Clone(c.Topics)
	maps.Copy(c.Topics, s.narrowed)

	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		group := &c.Groups[i]
		if !slices.ContainsFunc(group.Positions, func(p Position) bool { return p.Unresolved }) {
			continue
		}
		group.Positions = slices.Clone(group.Positions)
		for p := range group.Positions {
			position := &group.Positions[p]
			if position.Unresolved {
				topic := c.Topics[position.Topic]
				s.measure(position, topic.Logs, topic.Timelines)
			}
		}
	}
	return c
}

func (s *search) learn(answer cluster.TimeAnswer) {
	query := answer.Query
	topic, isNarrowed := s.narrowed[query.Topic]
	if !isNarrowed {
		topic = s.topics[query.Topic]
		topic.Timelines = slices.Clone(topic.Timelines)
	}
	if int(query.Partition) >= len(topic.Timelines) {
		return // The topic was deleted during the search.
	}

	timeline := topic.Timelines[query.Partition]
	if timeline.above(query.Offset) < len(timeline) {
		topic.Timelines[query.Partition] = timeline.with(answer)
		s.narrowed[query.Topic] = topic
	}
}

// with narrows the arrival of the record that was sought, whatever order the timestamps are in.
func (t Timeline) with(answer cluster.TimeAnswer) Timeline {
	sought := answer.Query.Offset
	asked := Time(answer.Query.From)
	stamped := Time(answer.Timestamp)
	by := t.arrivalOf(sought).by

	switch {
	case answer.Found && answer.Offset < sought:
		// The record comes after the one that was found.
		return t.narrowed(sought, max(stamped, asked), by)
	case answer.Found && (answer.Offset == sought || asked == earliestTimestamp):
		// If the record was compacted away, the next one stands in for it.
		exactly := max(stamped, asked)
		return t.narrowed(sought, exactly, exactly)
	case asked == earliestTimestamp:
		// The records have no timestamps, so the lag counts from when we first saw them.
		return t.narrowed(sought, by, by)
	}

	// Every record up to the one that was found is older than asked. The consumer will need those next.
	firstNewer := t.end()
	if answer.Found && answer.Offset < firstNewer {
		firstNewer = answer.Offset
		t = t.narrowed(firstNewer, stamped, stamped)
	}
	t = t.narrowed(firstNewer-1, Never, asked)
	return t.narrowed(sought, Never, asked)
}
