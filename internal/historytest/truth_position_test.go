package historytest

import (
	"math"
	"slices"

	"example.com/kafka-lookout/internal/maybe"
)

// position is a group's use of a topic, as of the last poll.
type position struct {
	*consumer
	truth    *truth
	backlogs []*backlog

	existed     bool
	wasAssigned bool
	// These are the last polls that saw a member, and that saw one come back.
	assignedAt float64
	returnedAt maybe.Of[float64]
	// movedAloneAt is the last poll that saw a commit move without a member. The other two are the last at which
	// such a move had to count, and was allowed to count, as that of a consumer.
	movedAloneAt   maybe.Of[float64]
	mustRunAloneAt maybe.Of[float64]
	mayRunAloneAt  maybe.Of[float64]
	seenRunning    verdict
	// movedAloneTwice is set if the last of those moves came soon after another.
	movedAloneTwice bool
	// longestPause is the longest that a record has waited at a commit that then moved.
	longestPause float64

	// skipped spans the offsets that were lost under this daemon. deletedBefore were lost before it.
	skipped       span
	deletedBefore int
	// mayHaveLost counts the offsets that no poll could tell from lost ones.
	mayHaveLost int
	// These are the last polls at which the daemon had to, and was able to, see a loss.
	provenLossAt maybe.Of[float64]
	realLossAt   maybe.Of[float64]
}

func (p *position) poll() {
	now := p.truth.now
	for _, log := range p.topic.partitions[len(p.backlogs):] {
		place := &p.cursors[log.number]
		b := &backlog{truth: p.truth, log: log, cursor: place, retention: p.topic.retention, added: p.existed}
		p.backlogs = append(p.backlogs, b)
		p.deletedBefore += place.deletedOffsets
	}

	p.followPace()
	provenLoss := 0
	wasWatched := p.seenRunning.must
	for _, b := range p.backlogs {
		provenLoss += b.provenLoss()
		if offsets := b.looksOutrun(); offsets > 0 {
			p.mayHaveLost += offsets
			p.realLossAt = maybe.Known(now)
		}
		b.poll(p.assigned())
	}
	p.followState()
	p.followLosses(provenLoss, wasWatched)

	for _, b := range p.backlogs {
		b.provenSince = maybe.If(b.proof.Known && p.running().must, b.provenSince.Or(now))
		b.readableSince = maybe.If(b.hasReadableRecord() && p.running().must, b.readableSince.Or(now))

		// To bound its memory, the daemon keeps no arrivals for a group that nobody has run.
		if p.idle().may && passed(now-p.truth.startedAt, movingSeconds).may {
			b.followedSince = now
		}
		if !p.exists() {
			*b = backlog{truth: b.truth, log: b.log, cursor: b.cursor, retention: b.retention}
		}
	}
}

// followPace takes the backlogs as the last poll saw them.
func (p *position) followPace() {
	for _, b := range p.backlogs {
		p.longestPause = max(p.longestPause, b.pause())
	}
	for _, b := range p.backlogs {
		b.stallLimit = max(stallSeconds, min(2*p.longestPause, longestStallSeconds))
	}
}

func (p *position) followState() {
	now := p.truth.now
	if slices.ContainsFunc(p.backlogs, (*backlog).justMoved) && !p.wasAssigned && !p.assigned() {
		p.followMoveAlone()
	}
	if p.assigned() {
		p.movedAloneAt = maybe.Of[float64]{}
		p.mustRunAloneAt = maybe.Of[float64]{}
		p.mayRunAloneAt = maybe.Of[float64]{}
		p.assignedAt = now
	}
	if p.assigned() && !p.wasAssigned && p.seenRunning.may {
		p.returnedAt = maybe.Known(now)
	}
	p.wasAssigned = p.assigned()

	p.existed = p.exists()
	p.seenRunning = p.seenRunning.or(p.running()).and(exactly(p.exists()))
}

// followMoveAlone leaves it to the daemon whether two moves are a consumer's. A third one shows that they are.
func (p *position) followMoveAlone() {
	now := p.truth.now
	longAgo := passed(now-p.movedAloneAt.Value, 2*movingSeconds)
	if p.movedAloneAt.Known && longAgo.must {
		p.seenRunning = exactly(true)
	}
	movedLately := p.movedAloneAt.Known && !longAgo.may
	if movedLately && p.movedAloneTwice {
		p.mustRunAloneAt = maybe.Known(now)
	}
	p.movedAloneTwice = movedLately
	p.mayRunAloneAt = maybe.Known(now)
	p.movedAloneAt = maybe.Known(now)
}

func (p *position) followLosses(provenLoss int, wasWatched bool) {
	now := p.truth.now
	p.skipped.low += float64(provenLoss)
	if provenLoss > 0 && wasWatched && !p.discarded() {
		p.provenLossAt = maybe.Known(now - p.truth.interval)
	}

	deleted := 0
	unsettledSince := max(p.truth.startedAt, now-2*p.truth.interval)
	for _, b := range p.backlogs {
		deleted += b.cursor.deletedOffsets
		lostAt := b.cursor.lostRecordsAt.Or(0)
		// Without a look, only a later deletion may make the run long enough to prove the loss.
		if !b.seesRecords() && lostAt > p.truth.startedAt {
			lostAt = b.cursor.deletedAt
		}
		if p.seenRunning.may && lostAt > unsettledSince {
			p.realLossAt = maybe.Known(now)
		}
	}
	p.skipped.high = float64(deleted - p.deletedBefore + p.mayHaveLost)
}

func (p *position) exists() bool {
	return p.assigned() || p.hasCommit()
}

// discarded reports whether it belongs to a throw-away group without members.
func (p *position) discarded() bool {
	return p.group.name == throwAwayGroup && !slices.ContainsFunc(p.group.consumers, (*consumer).assigned)
}

func (p *position) running() verdict {
	if p.assigned() {
		return exactly(true)
	}
	if p.discarded() {
		return verdict{}
	}
	return verdict{
		must: p.mustRunAloneAt.Known && !passed(p.truth.now-p.mustRunAloneAt.Value, movingSeconds).may,
		may:  p.mayRunAloneAt.Known && !passed(p.truth.now-p.mayRunAloneAt.Value, movingSeconds).must,
	}
}

func (p *position) stopped() verdict {
	return p.seenRunning.and(exactly(!p.discarded())).and(p.running().not())
}

func (p *position) idle() verdict {
	return exactly(p.exists()).and(p.seenRunning.not().or(exactly(p.discarded())))
}

// lagIsUndefined reports whether no daemon could give a lag in seconds.
func (p *position) lagIsUndefined() bool {
	return !p.exists() || !hasCommitted(p.group) || p.count((*backlog).outOfRange) > 0 || p.hasUnknownStart()
}

func (p *position) hasUnknownStart() bool {
	return slices.ContainsFunc(p.backlogs, (*backlog).hasUnknownStart)
}

// unknownStarts must be reported for a running group that has commits, unless its trouble may have another alert.
func (p *position) unknownStarts() span {
	count := p.count((*backlog).hasUnknownStart)
	hasOtherAlert := p.stalls().above(0).or(p.transactionIsCause())
	due := p.running().and(hasOtherAlert.not())
	if !p.running().may {
		return point(0)
	}
	if due.must && hasCommitted(p.group) {
		return point(count)
	}
	return span{high: count}
}

// mayBeUnverified reports whether there are unread offsets that the daemon cannot look at.
func (p *position) mayBeUnverified() bool {
	return p.count(func(b *backlog) bool { return b.hasOffsets() && !b.seesRecords() }) > 0
}

func (p *position) count(holds func(*backlog) bool) float64 {
	total := 0.0
	for _, b := range p.backlogs {
		if holds(b) {
			total++
		}
	}
	return total
}

func (p *position) anyBacklog(holds func(*backlog) verdict) verdict {
	var result verdict
	for _, b := range p.backlogs {
		result = result.or(holds(b))
	}
	return result
}

func (p *position) largest(value func(*backlog) span) span {
	var result span
	for _, b := range p.backlogs {
		result = result.larger(value(b))
	}
	return result
}

func (p *position) stalls() span {
	var count span
	for _, b := range p.backlogs {
		count = count.counting(b.stalled().and(p.running().or(p.mayBeRestarting(b))))
	}
	return count
}

// mayBeRestarting may hold for 6 minutes after members left that had come back, unless the commit has moved since.
func (p *position) mayBeRestarting(b *backlog) verdict {
	cameBack := p.returnedAt.Known && b.cursor.movedAt < p.returnedAt.Value
	return verdict{may: cameBack && !passed(p.truth.now-p.assignedAt, 360).must}
}

// stalled never holds for a group without commits, which has an alert of its own.
func (p *position) stalled() verdict {
	return p.stalls().above(0).and(exactly(hasCommitted(p.group)))
}

// stallIsCause holds if the stalled commit has not been seen to move lately. Of several, any may be the one.
func (p *position) stallIsCause() verdict {
	standing := p.anyBacklog(func(b *backlog) verdict {
		return b.stalled().and(b.latelyInterrupted().not())
	})
	crawling := p.anyBacklog(func(b *backlog) verdict { return b.stalled().and(b.latelyInterrupted()) })
	standing.must = standing.must && !crawling.may
	return standing.and(p.stalled())
}

// transactionIsCause may hold while a transaction is open in the backlog.
func (p *position) transactionIsCause() verdict {
	return p.anyBacklog(func(b *backlog) verdict {
		return verdict{may: b.hasOffsets() && b.log.stableEnd() < b.log.end()}
	})
}

func (p *position) lagging() verdict {
	behind := p.largest((*backlog).provenLag).above(laggingSeconds)
	if p.lagIsUndefined() {
		behind.must = false
	}
	return behind.and(p.running()).and(p.stallIsCause().or(p.transactionIsCause()).not())
}

// catchingUp may hold only while commits move.
func (p *position) catchingUp() verdict {
	window := longestWindow + 2*p.truth.interval
	moving := p.anyBacklog(func(b *backlog) verdict { return b.seenMovingWithin(window) })
	return verdict{may: moving.and(p.running()).and(p.stalled().not()).may}
}

// retentionMargin is the least time left in any partition. Where there are transactions, a partition may be passed
// over while its consumer is at work, or if nobody runs it.
func (p *position) retentionMargin() span {
	possible := nothing
	high := math.Inf(1)
	for _, b := range p.backlogs {
		if !b.behind().may {
			continue
		}
		possible = possible.union(b.timeLeft())
		if b.behind().must {
			high = min(high, b.timeLeft().high)
		}
	}
	return span{low: possible.low, high: min(high, possible.high)}
}

// riskIsDue reports whether the daemon has all that it needs to give the risk of loss. Its first poll of the offsets
// may end before it has read the topic's retention.
func (p *position) riskIsDue() bool {
	return !p.lagIsUndefined() && !p.discarded() && p.truth.now > p.truth.startedAt
}

// riskOfLoss may be that of any partition, and is at least that of the one with the longest lag.
func (p *position) riskOfLoss() span {
	longest := p.largest((*backlog).provenLag)
	risk := span{low: math.Inf(1)}
	for _, b := range p.backlogs {
		if !b.behind().may {
			continue
		}
		own := b.riskOfLoss()
		risk.high = max(risk.high, own.high)
		if b.provenLag().high >= longest.low {
			risk.low = min(risk.low, own.low)
		}
	}
	if !p.anyBacklog((*backlog).behind).must || !p.riskIsDue() {
		risk.low = 0
	}
	return risk
}

func (p *position) nearDataLoss() verdict {
	return p.riskOfLoss().above(nearLossRatio).and(p.catchingUp().not())
}

func (p *position) lostLately() verdict {
	now := p.truth.now
	return verdict{
		must: p.provenLossAt.Known && !passed(now-p.provenLossAt.Value, lossSeconds).may,
		may:  p.realLossAt.Known && !passed(now-p.realLossAt.Value, lossSeconds).must,
	}
}

func (p *position) stoppedWithBacklog() verdict {
	return p.stopped().and(p.anyBacklog((*backlog).holdsRecord))
}

func (p *position) idleWithOldBacklog() verdict {
	old := p.anyBacklog(func(b *backlog) verdict { return b.holdsRecord().and(b.provenLag().above(movingSeconds)) })
	return p.idle().and(old).and(exactly(!p.discarded()))
}

func (p *position) outOfRange() float64 {
	if p.discarded() {
		return 0
	}
	return p.count((*backlog).outOfRange)
}
