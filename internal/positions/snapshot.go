package positions

import (
	"maps"
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

// newSnapshot has every log and commit of the memory. It is later than the last, whatever the clock says.
func newSnapshot(consumption history.Consumption, last *sheet) *sheet {
	b := newBuilder(consumption.ReadAt)
	at := max(consumption.ReadAt, last.At+1)
	lastTopics := last.topicsByName()
	byName := func(a, b cluster.TopicKey) int { return strings.Compare(a.Name, b.Name) }
	for _, key := range slices.SortedFunc(maps.Keys(consumption.Topics), byName) {
		index := b.indexOf(key)
		b.Topics[index].setLogs(consumption.Topics[key].Logs)
		if earlier := lastTopics[key.Name]; earlier != nil && earlier.ID == key.ID {
			b.Topics[index].followShrinking(earlier, at)
		}
	}

	b.Groups = make([]sheetGroup, 0, len(consumption.Groups))
	var commits []commit
	for i := range consumption.Groups {
		group := &consumption.Groups[i]
		if cluster.IsProbeGroup(group.Name) {
			continue
		}
		isShare := len(group.Positions) > 0 && group.Positions[0].ShareLags != nil
		commits = appendCommits(commits[:0], group)
		b.add(sheetGroup{Name: group.Name, Share: isShare}, commits)
	}
	b.Undated = at != b.At
	b.At = at
	return b.sheet
}

// setLogs takes no range that was carried over from an earlier poll, as a commit may have passed its end since.
func (t *sheetTopic) setLogs(logs []history.Log) {
	t.Ends = make([]int64, len(logs))
	t.Lengths = make([]int64, len(logs))
	for i := range logs {
		t.noteShrinking(int32(i), logs[i].ShrunkAt)
		t.Ends[i] = unknownEnd
		if logs[i].EndRead {
			t.Ends[i] = logs[i].Range.End
			t.Lengths[i] = logs[i].Range.End - logs[i].Range.Start
		}
	}
}

// followShrinking knows it also after a restart without the memory.
func (t *sheetTopic) followShrinking(earlier *sheetTopic, now history.Time) {
	for i, end := range t.Ends {
		partition := int32(i)
		t.noteShrinking(partition, earlier.ShrunkAt[partition])
		if end != unknownEnd && end < earlier.end(partition) {
			t.noteShrinking(partition, now)
		}
	}
}

func (t *sheetTopic) noteShrinking(partition int32, at history.Time) {
	if at <= t.ShrunkAt[partition] {
		return
	}
	if t.ShrunkAt == nil {
		t.ShrunkAt = map[int32]history.Time{}
	}
	t.ShrunkAt[partition] = at
}

func appendCommits(commits []commit, group *history.Group) []commit {
	for i := range group.Positions {
		position := &group.Positions[i]
		for j := range position.Commits {
			if c := &position.Commits[j]; !c.Uncommitted {
				commits = append(commits, commit{
					topic:     position.Topic,
					partition: c.Partition,
					offset:    c.Offset,
					readAt:    group.ReadAt,
				})
			}
		}
	}
	return commits
}
