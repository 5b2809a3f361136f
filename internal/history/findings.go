package history

import (
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// findings holds the answers to look-ups, apart from the memory that raised the questions.
type findings struct {
	gauge  *gauge
	topics map[cluster.TopicKey]Topic
	// stamped holds a copy of each topic that has new stamps.
	stamped map[cluster.TopicKey]Topic
	batches map[cluster.PartitionKey][]cluster.BatchAnswer
}

func newFindings(c Consumption, settings Settings) *findings {
	return &findings{
		gauge:   &gauge{clock: clock{now: c.ReadAt, settings: settings}},
		topics:  c.Topics,
		stamped: map[cluster.TopicKey]Topic{},
		batches: map[cluster.PartitionKey][]cluster.BatchAnswer{},
	}
}

// refine measures the positions that had questions again, with the answers.
func (c Consumption) refine(reading *cluster.Lookups, settings Settings) Consumption {
	c.SearchUnfinished = reading.Unfinished
	c.OffsetsTopic = c.OffsetsTopic.learn(reading.Times)
	if len(reading.Times) == 0 && len(reading.Batches) == 0 {
		return c
	}
	f := newFindings(c, settings)
	f.learn(*reading)
	c.Topics = maps.Clone(c.Topics)
	maps.Copy(c.Topics, f.stamped)

	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		group := &c.Groups[i]
		if !slices.ContainsFunc(group.Positions, func(p Position) bool { return p.HasQuestions }) {
			continue
		}
		group.Positions = slices.Clone(group.Positions)
		for p := range group.Positions {
			if position := &group.Positions[p]; position.HasQuestions {
				position.Commits = slices.Clone(position.Commits)
				f.measure(position)
			}
		}
	}
	return c
}

func (f *findings) learn(answers cluster.Lookups) {
	for _, answer := range answers.Times {
		f.addStamp(answer)
	}
	for _, answer := range answers.Batches {
		key := answer.Query.PartitionKey
		f.batches[key] = append(f.batches[key], answer)
	}
}

func (f *findings) addStamp(answer cluster.TimeAnswer) {
	key := answer.Query.PartitionKey
	topic, isCopied := f.stamped[key.Topic]
	if !isCopied {
		topic = f.topics[key.Topic]
		topic.Stamps = slices.Clone(topic.Stamps)
	}
	if int(key.Partition) >= len(topic.Stamps) {
		return // The topic was deleted during the search.
	}

	stamp := newStamp(answer, topic.Logs[key.Partition].Range, f.gauge.now)
	topic.Stamps[key.Partition] = slices.Concat(topic.Stamps[key.Partition], Stamps{stamp})
	f.stamped[key.Topic] = topic
}

// measure changes the position and its commits, which must be copies.
func (f *findings) measure(position *Position) {
	if len(f.batches) > 0 {
		for i := range position.Commits {
			commit := &position.Commits[i]
			commit.skipWhatIsNoRecord(
				f.batches[cluster.PartitionKey{Topic: position.Topic, Partition: commit.Partition}],
			)
		}
	}
	topic, isCopied := f.stamped[position.Topic]
	if !isCopied {
		topic = f.topics[position.Topic]
	}
	f.gauge.measure(position, topic)
}

// skipWhatIsNoRecord uses every answer that covers Next, whichever group it was fetched for.
func (c *Commit) skipWhatIsNoRecord(answers []cluster.BatchAnswer) {
	for c.Content == cluster.Unverified {
		i := slices.IndexFunc(answers, func(answer cluster.BatchAnswer) bool {
			saysMore := answer.Next > c.Next || answer.Next == c.Next && answer.Content != cluster.Unverified
			return answer.Query.Offset <= c.Next && saysMore
		})
		if i < 0 {
			return
		}
		c.Next = answers[i].Next
		c.Content = answers[i].Content
		c.Doubtful = 0
	}
}
