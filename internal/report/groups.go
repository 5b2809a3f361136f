package report

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

const groupsShown = 15

// Group is one group in brief, over the topics that it still reads.
type Group struct {
	Name       string            `json:"name"`
	State      string            `json:"state"`
	Halted     bool              `json:"halted"`
	Members    Count             `json:"members"`
	Lag        Count             `json:"lag"`
	LagSeconds maybe.Of[float64] `json:"lag_seconds"`
	Stalled    int               `json:"stalled_partitions"`
	Blocked    int               `json:"transaction_blocked_partitions"`

	// These cover the topics where they are known, to rank the group by.
	lagAtLeast     int64
	secondsAtLeast float64
}

// worstGroups keeps only the worst as it goes, as there can be tens of thousands.
func worstGroups(selected *collector.Selection) []Group {
	worst := []Group{}
	for _, group := range selected.Groups {
		entry := newGroup(selected, group)
		if len(worst) == groupsShown && worseFirst(entry, worst[groupsShown-1]) >= 0 {
			continue
		}
		place, _ := slices.BinarySearchFunc(worst, entry, worseFirst)
		worst = slices.Insert(worst, place, entry)
		worst = worst[:min(len(worst), groupsShown)]
	}
	return worst
}

func newGroup(selected *collector.Selection, group *model.Group) Group {
	entry := Group{
		Name:    group.Label,
		Halted:  group.Halted(),
		Members: toCount(group.MemberCount()),
		Lag:     countIf(group.Positions.Known, 0),
	}
	if group.Listing.Known {
		entry.State = group.Listing.Value.State
	}

	allTimesKnown := group.Positions.Known
	for position := range selected.Positions(group) {
		if position.Unassigned() {
			continue
		}
		entry.Lag = maybe.Sum(entry.Lag, position.Lag)
		entry.lagAtLeast += position.Lag.Or(0)
		entry.Stalled += position.Stalled.Or(0)
		entry.Blocked += position.Blocked

		timeLag := position.TimeLag()
		entry.secondsAtLeast = max(entry.secondsAtLeast, timeLag.Or(0).Seconds())
		if !timeLag.Known {
			allTimesKnown = false
		}
	}
	entry.LagSeconds = maybe.If(allTimesKnown, entry.secondsAtLeast)
	return entry
}

// worseFirst puts halted groups first, then those that cannot be seen, then the furthest behind.
func worseFirst(a, b Group) int {
	return cmp.Or(
		cmp.Compare(b.urgency(), a.urgency()),
		cmp.Compare(b.secondsAtLeast, a.secondsAtLeast),
		cmp.Compare(b.lagAtLeast, a.lagAtLeast),
		cmp.Compare(a.Name, b.Name),
	)
}

func (g *Group) urgency() int {
	switch {
	case g.Halted:
		return 2
	case !g.Lag.Known:
		return 1
	default:
		return 0
	}
}
