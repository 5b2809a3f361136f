package historytest

import (
	"math"
	"slices"
)

// The documented thresholds, in seconds. They are repeated here so that a change in the product's is noticed.
const (
	stallSeconds   = 45
	movingSeconds  = 600
	laggingSeconds = 600
	lossSeconds    = 900
	shortestWindow = 150
	longestWindow  = 300

	// longestStallSeconds is the threshold for a consumer that commits seldom.
	longestStallSeconds = 300

	nearLossRatio = 0.75
	// Lag in seconds may be off by this share, or by one interval if that is more.
	lagTolerance = 0.05
	// longestGap is the most markers and aborted records in a row that a daemon without Read allows for.
	longestGap = 100
)

// truth says what one run of the daemon must and may report. It knows all that happened, and when the daemon polled.
type truth struct {
	*world
	startedAt float64
	positions []*position
	// written holds each topic's number of offsets at every poll.
	written map[*topic][]int
	// counterOffsets holds how far each counter of written offsets began from that number.
	counterOffsets map[*topic]float64
	alerts         map[alertKey]*expectedAlert
}

func newTruth(w *world) *truth {
	t := &truth{
		world:          w,
		startedAt:      w.now,
		written:        map[*topic][]int{},
		counterOffsets: map[*topic]float64{},
		alerts:         map[alertKey]*expectedAlert{},
	}
	for _, g := range w.groups {
		for _, c := range g.consumers {
			t.positions = append(t.positions, &position{consumer: c, truth: t})
		}
	}
	return t
}

// poll notes that the daemon has just looked at the cluster.
func (t *truth) poll() {
	for _, topic := range t.topics {
		total := 0
		for _, p := range topic.partitions {
			total += p.end()
		}
		t.written[topic] = append(t.written[topic], total)
	}

	for _, p := range t.positions {
		p.poll()
	}
	t.followAlerts()
	t.followBusyMembers()
}

// followBusyMembers notes which partitions the next poll may take to be waiting for their turn.
func (t *truth) followBusyMembers() {
	var draining []*backlog
	groupOf := map[*backlog]*group{}
	for _, p := range t.positions {
		for _, b := range p.backlogs {
			groupOf[b] = p.group
			if b.mayBeDraining() {
				draining = append(draining, b)
			}
		}
	}

	for b, g := range groupOf {
		isSibling := func(other *backlog) bool { return other != b && groupOf[other] == g }
		b.mayBeQueued = slices.ContainsFunc(draining, isSibling)
	}
}

// around allows for the precision of a time that comes from polls.
func (t *truth) around(seconds float64) span {
	tolerance := max(t.interval, lagTolerance*seconds) + instant
	return span{low: max(0, seconds-tolerance), high: seconds + tolerance}
}

// firstPollAfter returns when the daemon could first see something.
func (t *truth) firstPollAfter(at float64) float64 {
	polls := max(0, math.Ceil((at-t.startedAt)/t.interval))
	return t.startedAt + polls*t.interval
}

// writeRate spans the mean rates over every window that the daemon may use.
func (t *truth) writeRate(topic *topic) span {
	totals := t.written[topic]
	last := len(totals) - 1

	rates := nothing
	for back := 1; back <= last; back++ {
		window := float64(back) * t.interval
		tooShort := window < shortestWindow && back < last
		// A window begins at a poll, which may be up to an interval too early at each of its two halves.
		if tooShort || window > longestWindow+2*t.interval {
			continue
		}
		rate := float64(totals[last]-totals[last-back]) / window
		rates = rates.union(span{low: rate * 0.999, high: rate * 1.001})
	}
	return rates
}

// idleGroups counts the groups with an idle position whose backlog is old.
func (t *truth) idleGroups() span {
	var count span
	for _, g := range t.groups {
		count = count.counting(t.anyPosition(g, (*position).idleWithOldBacklog))
	}
	return count
}

func (t *truth) stoppedTopics(g *group) span {
	var count span
	for _, p := range t.positions {
		if p.group == g {
			count = count.counting(p.stoppedWithBacklog())
		}
	}
	return count
}

func (t *truth) notCommitting(g *group) verdict {
	if g.name == throwAwayGroup || hasCommitted(g) {
		return verdict{}
	}
	return t.anyPosition(g, func(p *position) verdict { return p.stalls().above(0).and(p.transactionIsCause().not()) })
}

func (t *truth) anyPosition(g *group, holds func(*position) verdict) verdict {
	var result verdict
	for _, p := range t.positions {
		if p.group == g {
			result = result.or(holds(p))
		}
	}
	return result
}

func hasCommitted(g *group) bool {
	for _, c := range g.consumers {
		if c.hasCommit() {
			return true
		}
	}
	return false
}
