package positions

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/history"
)

// departedKept keeps groups with made-up names from filling the disk over the years.
const departedKept = 90 * 24 * time.Hour

// departures returns the commits of one snapshot that the next no longer has.
func departures(before, after *sheet) *sheet {
	b := newBuilder(after.At)
	for i := range before.Groups {
		group := &before.Groups[i]
		remaining := after.group(group.Name)
		if remaining != nil && haveSamePartitions(before, group, after, remaining) || history.IsThrowAway(group.Name) {
			continue
		}

		left := after.commits(remaining)
		b.add(*group, slices.DeleteFunc(before.commits(group), func(c commit) bool {
			_, isLeft := slices.BinarySearchFunc(left, c, compareCommits)
			return isLeft
		}))
	}
	return b.sheet
}

func haveSamePartitions(a *sheet, inA *sheetGroup, b *sheet, inB *sheetGroup) bool {
	return slices.EqualFunc(inA.Positions, inB.Positions, func(p, q sheetPosition) bool {
		return a.Topics[p.Topic].Name == b.Topics[q.Topic].Name && slices.Equal(p.Partitions, q.Partitions)
	})
}

// withDepartures returns the same sheet if there is nothing to add.
func withDepartures(departed, added *sheet) *sheet {
	if len(added.Groups) == 0 {
		return departed
	}
	b := newBuilder(max(departed.At, added.At))
	isForgotten := func(c commit) bool { return b.At.Sub(c.readAt) > departedKept }
	for _, name := range groupNames(departed, added) {
		group := departed.group(name)
		commits := slices.DeleteFunc(departed.commits(group), isForgotten)
		if newer := added.group(name); newer != nil {
			group = newer
			commits = newest(append(commits, added.commits(newer)...))
		}
		b.add(*group, commits)
	}
	return b.sheet
}

// groupNames returns those of all the sheets, sorted.
func groupNames(sheets ...*sheet) []string {
	var names []string
	for _, s := range sheets {
		for i := range s.Groups {
			names = append(names, s.Groups[i].Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
