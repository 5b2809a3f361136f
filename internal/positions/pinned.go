package positions

import (
	"slices"

	"example.com/kafka-lookout/internal/history"
)

// newPinned has the pins of the memory.
func newPinned(consumption history.Consumption) *sheet {
	b := newBuilder(consumption.ReadAt)
	for _, pin := range consumption.Pins {
		commits := make([]commit, len(pin.Commits))
		for i, c := range pin.Commits {
			commits[i] = commit{topic: c.Topic, partition: c.Partition, offset: c.Offset, readAt: c.ReadAt}
		}
		b.add(sheetGroup{Name: pin.Group, Cause: pin.Cause, LostAt: pin.LostAt, Back: pin.IsBack()}, commits)
	}
	return b.sheet
}

// withEarlierPins adds the groups that only the earlier sheet has, so that the pins outlast a memory that is lost.
func withEarlierPins(pinned, earlier *sheet) *sheet {
	b := newBuilder(pinned.At)
	for _, name := range groupNames(pinned, earlier) {
		if group := pinned.group(name); group != nil {
			b.add(*group, pinned.commits(group))
		} else if group := earlier.group(name); b.At.Sub(group.LostAt) <= history.PinsKept {
			b.add(*group, earlier.commits(group))
		}
	}
	return b.sheet
}

func hasExpiredPins(pinned *sheet, now history.Time) bool {
	return slices.ContainsFunc(pinned.Groups, func(g sheetGroup) bool { return now.Sub(g.LostAt) > history.PinsKept })
}
