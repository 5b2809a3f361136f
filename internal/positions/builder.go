package positions

import (
	"iter"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

// builder makes a sheet.
type builder struct {
	*sheet
	topicIndex map[cluster.TopicKey]int
}

func newBuilder(at history.Time) builder {
	return builder{sheet: &sheet{At: at}, topicIndex: map[cluster.TopicKey]int{}}
}

// indexOf adds a topic that is not there yet.
func (b builder) indexOf(topic cluster.TopicKey) int {
	index, exists := b.topicIndex[topic]
	if !exists {
		index = len(b.Topics)
		b.topicIndex[topic] = index
		b.Topics = append(b.Topics, sheetTopic{Name: topic.Name, ID: topic.ID})
	}
	return index
}

// add takes the groups in the order of their names, and their commits by topic and partition.
// It leaves out a group without commits.
func (b builder) add(group sheetGroup, commits []commit) {
	if len(commits) == 0 {
		return
	}
	group.Positions = nil
	for run := range runs(commits) {
		position := sheetPosition{
			Topic:      b.indexOf(run[0].topic),
			Age:        int64(b.At - run[0].readAt),
			Partitions: make([]int32, len(run)),
			Lags:       make([]int64, len(run)),
		}
		topic := &b.Topics[position.Topic]
		for i := range run {
			position.Partitions[i] = run[i].partition
			position.Lags[i] = topic.end(run[i].partition) - run[i].offset
		}
		group.Positions = append(group.Positions, position)
	}
	b.Groups = append(b.Groups, group)
}

// runs yields the neighbours that have one topic and were read together.
func runs(commits []commit) iter.Seq[[]commit] {
	return func(yield func([]commit) bool) {
		start := 0
		for i := range commits {
			next := i + 1
			if next < len(commits) && belongTogether(&commits[i], &commits[next]) {
				continue
			}
			if !yield(commits[start:next]) {
				return
			}
			start = next
		}
	}
}

func belongTogether(a, b *commit) bool { return a.topic == b.topic && a.readAt == b.readAt }
