// Package positions keeps the groups' past commits, and finds where a group stood.
// docs/offsets.md describes the files.
package positions

import (
	"cmp"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

// unknownEnd stands for a log that could not be read.
const unknownEnd = -1

// sheet is the content of one file: a snapshot, the departed commits or the pinned ones.
// It is never changed once it is made. The names of its fields are part of the format.
type sheet struct {
	At history.Time
	// Undated is set if the clock was behind the last snapshot. At is then just after that one, and too early.
	Undated bool
	// Kept has the times of the earlier snapshots that should exist beside this one.
	Kept   []history.Time
	Topics []sheetTopic
	// Groups is sorted by name.
	Groups []sheetGroup
}

type sheetTopic struct {
	Name string
	ID   [16]byte
	// Ends and Lengths are by partition number. Only a snapshot has them.
	Ends    []int64
	Lengths []int64
	// ShrunkAt is by partition too: when a log's end last went back, for the few where it has.
	ShrunkAt map[int32]history.Time
}

type sheetGroup struct {
	Name      string
	Share     bool
	Positions []sheetPosition

	// These are set for a pinned group.
	Cause  history.LossCause
	LostAt history.Time
	Back   bool
}

// sheetPosition has the commits in one topic that were read together.
type sheetPosition struct {
	// Topic indexes the sheet's Topics.
	Topic int
	// Age is how many milliseconds before the sheet's time they were read.
	Age        int64
	Partitions []int32
	// Lags are counted back from the log's end, which makes them far shorter than offsets.
	Lags []int64
}

// commit is one of a group's commits, apart from any sheet.
type commit struct {
	topic     cluster.TopicKey
	partition int32
	offset    int64
	readAt    history.Time
	// end is where the log ended when the sheet was made.
	end maybe.Of[int64]
}

func (t *sheetTopic) key() cluster.TopicKey { return cluster.TopicKey{ID: t.ID, Name: t.Name} }

// end returns unknownEnd also for a partition that the sheet does not have.
func (t *sheetTopic) end(partition int32) int64 {
	if partition < 0 || int(partition) >= len(t.Ends) {
		return unknownEnd
	}
	return t.Ends[partition]
}

func (t *sheetTopic) log(partition int32) maybe.Of[cluster.Log] {
	end := t.end(partition)
	if end == unknownEnd {
		return maybe.Of[cluster.Log]{}
	}
	return maybe.Known(cluster.Log{Start: end - t.Lengths[partition], End: end})
}

func (s *sheet) topicsByName() map[string]*sheetTopic {
	topics := make(map[string]*sheetTopic, len(s.Topics))
	for i := range s.Topics {
		topics[s.Topics[i].Name] = &s.Topics[i]
	}
	return topics
}

// group returns nil if the sheet does not have it.
func (s *sheet) group(name string) *sheetGroup {
	byName := func(g sheetGroup, name string) int { return strings.Compare(g.Name, name) }
	i, found := slices.BinarySearchFunc(s.Groups, name, byName)
	if !found {
		return nil
	}
	return &s.Groups[i]
}

// commits returns those of one of the sheet's groups, which may be nil, by topic and partition.
func (s *sheet) commits(group *sheetGroup) []commit {
	if group == nil {
		return nil
	}
	var commits []commit
	for _, position := range group.Positions {
		topic := &s.Topics[position.Topic]
		commits = slices.Grow(commits, len(position.Partitions))
		for i, partition := range position.Partitions {
			end := topic.end(partition)
			commits = append(commits, commit{
				topic:     topic.key(),
				partition: partition,
				offset:    end - position.Lags[i],
				readAt:    s.At - history.Time(position.Age),
				end:       maybe.If(end != unknownEnd, end),
			})
		}
	}
	return commits
}

func compareCommits(a, b commit) int {
	return cmp.Or(strings.Compare(a.topic.Name, b.topic.Name), cmp.Compare(a.partition, b.partition))
}

// newest keeps the last read commit of each partition, and the first of equals. It works in place.
func newest(commits []commit) []commit {
	slices.SortStableFunc(commits, func(a, b commit) int {
		return cmp.Or(compareCommits(a, b), cmp.Compare(b.readAt, a.readAt))
	})
	return slices.CompactFunc(commits, func(a, b commit) bool { return compareCommits(a, b) == 0 })
}
