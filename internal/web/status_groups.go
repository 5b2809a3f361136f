package web

import (
	"cmp"
	"slices"
	"time"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
)

// Group is one row of the worst groups.
type Group struct {
	Name       string   `json:"name"`
	State      string   `json:"state"`
	Halted     bool     `json:"halted"`
	Members    *int64   `json:"members"`
	Lag        *int64   `json:"lag"`
	LagSeconds *float64 `json:"lag_seconds"`
	Stalled    int      `json:"stalled_partitions"`
	Blocked    int      `json:"transaction_blocked_partitions"`
}

// rankedGroup is light enough to make for each of tens of thousands of groups.
type rankedGroup struct {
	*collector.GroupRollup
	halted, lagKnown, waitUnknown bool
	lag                           int64
	waited                        time.Duration
	stalled, blocked              int
}

func rankGroup(view *collector.View, group *collector.GroupRollup) rankedGroup {
	ranked := rankedGroup{
		GroupRollup: group, halted: group.AvailabilityKnown && !group.Available,
		lagKnown: group.Current || view.Commits(group.Group) != nil,
	}
	for _, position := range group.Positions {
		if position.Left {
			continue
		}
		ranked.waited, ranked.waitUnknown = max(ranked.waited, position.Waited), ranked.waitUnknown || !position.WaitKnown
		ranked.stalled, ranked.blocked = ranked.stalled+position.Stalled, ranked.blocked+position.Blocked
		ranked.lag, ranked.lagKnown = ranked.lag+position.Lag, ranked.lagKnown && position.LagKnown
	}
	return ranked
}

// worse puts halted groups first, then those that cannot be seen, then the furthest behind.
func worse(a, b rankedGroup) int {
	trouble := func(g rankedGroup) (level int) {
		if g.halted {
			return 2
		} else if !g.lagKnown {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(trouble(b), trouble(a)), cmp.Compare(b.waited, a.waited), cmp.Compare(b.lag, a.lag), cmp.Compare(a.Name, b.Name))
}

func worstGroups(view *collector.View) []Group {
	var worst []rankedGroup
	for i := range view.Groups {
		ranked := rankGroup(view, &view.Groups[i])
		if len(worst) < groupsShown || worse(ranked, worst[groupsShown-1]) < 0 {
			at, _ := slices.BinarySearchFunc(worst, ranked, worse)
			worst = slices.Insert(worst[:min(len(worst), groupsShown-1)], at, ranked)
		}
	}
	groups := make([]Group, len(worst))
	for i, g := range worst {
		groups[i] = Group{
			Name: g.Label, State: g.State, Halted: g.halted,
			Members: count(g.Members, g.Members != cluster.Unknown), Lag: count(int(g.lag), g.lagKnown),
			Stalled: g.stalled, Blocked: g.blocked,
		}
		if g.lagKnown && !g.waitUnknown {
			groups[i].LagSeconds = new(g.waited.Seconds())
		}
	}
	return groups
}
