package progress

import (
	"math"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// Looking up by time reads a broker's disk, so each poll has a budget. A round
// takes only part of it, which lets the first groups finish before others start.
const (
	lookupsPerPoll  = 5000
	lookupsPerRound = 1500
	roundsPerPoll   = 12
)

// The timestamp that finds a log's first record.
const dawn = 1

// Lookup asks for the first record with a timestamp of at least At.
type Lookup struct {
	cluster.TopicPartition
	At int64

	// Offset is cluster.Unknown if there is no such record.
	Offset, Timestamp int64
	Answered          bool

	timeline *timeline
	// wanted is the offset whose time is sought, and by is the latest that can be.
	wanted, by int64
}

// backlog yields each partition with records left to read, and when the first of them arrived.
func (at position) backlog(yield func(commit cluster.Commit, next int64, arrived bracket) bool) {
	for i, commit := range at.Commits {
		log, known := at.logs.Log(commit.Partition)
		if !known || commit.Waiting == 0 {
			continue
		}
		// A share group's start offset is stored late, so there its lag says more.
		lag, _ := at.logs.Lag(at.TopicCommits, i)
		if next := max(commit.Next(log), log.End-lag); next < log.End && !yield(commit, next, at.timelines[commit.Partition].arrival(next)) {
			return
		}
	}
}

// oldest brackets the arrival of the oldest unread record in any partition.
func (p *Poll) oldest(at position) bracket {
	oldest := bracket{p.now, p.now, p.now}
	at.backlog(func(_ cluster.Commit, _ int64, b bracket) bool {
		oldest = bracket{min(oldest.after, b.after), min(oldest.by, b.by), min(oldest.estimate, b.estimate)}
		return true
	})
	return oldest
}

// tolerance is the error allowed in the time of a record that had arrived by then.
func (p *Poll) tolerance(by int64) int64 { return max(p.interval, int64(precision*float64(p.now-by))) }

// earliestCredible is how much older the record may be with no need to ask. The
// middle of that bracket is within tolerance, and a late poll still fits in it.
func (p *Poll) earliestCredible(by int64) int64 { return by - p.tolerance(by)*3/2 }

// settle fills in the wait, and reports false if look-ups must narrow it first.
func (p *Poll) settle(at position) bool {
	if _, known := at.logs.LagSum(at.TopicCommits); !known {
		return true
	}
	oldest := p.oldest(at)
	if oldest.after < p.earliestCredible(oldest.by) {
		return false
	}
	arrived := min(max(oldest.estimate, oldest.by-p.tolerance(oldest.by)), oldest.after+p.tolerance(oldest.by))
	at.Waited, at.WaitKnown = time.Duration(max(0, p.now-arrived))*time.Millisecond, true
	// Between commits the wait grows, and at each it drops. Only a new low is a gain.
	at.Gaining, at.Lows = max(at.before.Gaining, 1)-1, at.before.Lows
	if !at.before.WaitKnown {
		at.Lows = [2]time.Duration{at.Waited, at.Waited}
	}
	if at.Waited < min(at.Lows[0], at.Lows[1]) {
		at.Gaining = gainingPolls
	}
	if at.Lows[0] = min(at.Lows[0], at.Waited); p.polls%lowPolls == 0 {
		at.Lows = [2]time.Duration{at.Waited, at.Lows[0]}
	}
	return true
}

// Narrow finds the age of backlogs that are older than our own history, by
// bisecting time. ask answers the look-ups in place, or returns false to give up.
// It returns how many waits are still unknown.
func (p *Poll) Narrow(ask func([]Lookup) bool) int {
	for round, budget := 0, lookupsPerPoll; round < roundsPerPoll && budget > 0 && len(p.vague) > 0; round++ {
		lookups, asked := p.nextLookups(min(budget, lookupsPerRound))
		carryOn := ask(lookups)
		for _, lookup := range lookups {
			if lookup.Answered {
				lookup.learn()
			}
		}
		// Those still vague after an error go to the back, or they would starve the rest.
		unsettled := slices.DeleteFunc(slices.Clone(p.vague[:asked]), p.settle)
		if slices.ContainsFunc(lookups, func(l Lookup) bool { return !l.Answered }) {
			p.vague = append(p.vague[asked:], unsettled...)
		} else {
			p.vague = append(unsettled, p.vague[asked:]...)
		}
		if budget -= len(lookups); !carryOn {
			break
		}
	}
	return len(slices.DeleteFunc(p.vague, p.settle)) // Others' answers may have settled them.
}

// nextLookups returns a round's look-ups, and for how many positions they are.
func (p *Poll) nextLookups(limit int) (lookups []Lookup, positions int) {
	p.round++
	for ; positions < len(p.vague) && len(lookups) < limit; positions++ {
		at := p.vague[positions]
		by := p.oldest(at).by
		at.backlog(func(commit cluster.Commit, next int64, b bracket) bool {
			timeline := &at.timelines[commit.Partition]
			if b.after < p.earliestCredible(by) && timeline.askedIn != p.round {
				timeline.askedIn = p.round
				lookups = append(lookups, Lookup{
					TopicPartition: cluster.TopicPartition{Topic: at.Topic, Partition: commit.Partition},
					At:             p.midpoint(b.after, by), timeline: timeline, wanted: next, by: b.by,
				})
			}
			return len(lookups) < limit
		})
	}
	return lookups, positions
}

// midpoint halves the ratio of two ages, as precision is relative.
func (p *Poll) midpoint(after, by int64) int64 {
	if after == 0 {
		return dawn
	}
	age := func(at int64) float64 { return float64(p.now-at) + float64(p.interval)/precision }
	return p.now + int64(float64(p.interval)/precision-math.Sqrt(age(after)*age(by)))
}

// learn narrows the wanted record's bracket, whatever order the timestamps are in.
func (l Lookup) learn() {
	found := l.Offset != cluster.Unknown
	switch {
	case found && l.Offset < l.wanted:
		l.timeline.narrow(l.wanted, max(l.Timestamp, l.At), l.by)
	case found && (l.Offset == l.wanted || l.At == dawn):
		// If the wanted record was compacted away, the next one stands in for it.
		l.timeline.narrow(l.wanted, max(l.Timestamp, l.At), max(l.Timestamp, l.At))
	case l.At == dawn:
		l.timeline.narrow(l.wanted, l.by, l.by) // Without timestamps, the wait counts from when we first saw it.
	default:
		// Everything before the record that was found is as old, which the consumer will need next.
		end := l.timeline.marks[len(l.timeline.marks)-1].offset
		if found && l.Offset < end {
			l.timeline.narrow(l.Offset, l.Timestamp, l.Timestamp)
			end = l.Offset
		}
		l.timeline.narrow(end-1, 0, l.At)
		l.timeline.narrow(l.wanted, 0, l.At)
	}
}
