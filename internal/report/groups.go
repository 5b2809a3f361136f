package report

import (
	"cmp"
	"slices"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

const groupsShown = 15

// Group is one group in brief. Unless it is idle, the topics where it is idle are left out.
type Group struct {
	Name  string `json:"name"`
	Owner string `json:"owner,omitempty"`
	State string `json:"state"`
	// Use is running, stopped or idle: the first of these that holds for any topic.
	Use        string            `json:"use"`
	Halted     bool              `json:"halted"`
	Members    Count             `json:"members"`
	Lag        Count             `json:"lag"`
	LagSeconds maybe.Of[float64] `json:"lag_seconds"`
	Stalled    int               `json:"stalled_partitions"`
	Blocked    int               `json:"transaction_blocked_partitions"`

	use model.Use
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
		Owner:   group.Terms.Owner,
		Halted:  group.Halted(),
		Members: toCount(group.MemberCount()),
		Lag:     countIf(group.Positions.Known, 0),
	}
	if group.Listing.Known {
		entry.State = group.Listing.Value.State
	}

	entry.use = group.Use()
	entry.Use = entry.use.String()

	allTimesKnown := group.Positions.Known
	for position := range selected.Positions(group) {
		if position.Use == model.Idle && entry.use != model.Idle {
			continue
		}
		entry.Lag = maybe.Sum(entry.Lag, position.Unread)
		entry.lagAtLeast += position.Unread.Or(0)
		entry.Stalled += position.Stalled.Or(0)
		entry.Blocked += position.Blocked

		entry.secondsAtLeast = max(entry.secondsAtLeast, position.MinTimeLag().Seconds())
		if !position.TimeLag().Known {
			allTimesKnown = false
		}
	}
	entry.LagSeconds = maybe.If(allTimesKnown, entry.secondsAtLeast)
	return entry
}

// worseFirst puts halted groups first, and then running ones before stopped and idle ones.
// Among equals come those that cannot be seen, and then the furthest behind.
func worseFirst(a, b Group) int {
	return cmp.Or(
		trueFirst(a.Halted, b.Halted),
		cmp.Compare(b.use, a.use),
		trueFirst(!a.Lag.Known, !b.Lag.Known),
		cmp.Compare(b.secondsAtLeast, a.secondsAtLeast),
		cmp.Compare(b.lagAtLeast, a.lagAtLeast),
		cmp.Compare(a.Name, b.Name),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
