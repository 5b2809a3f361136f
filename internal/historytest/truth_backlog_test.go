package historytest

import "example.com/kafka-lookout/internal/maybe"

// backlog is what a consumer has not committed in one partition, as of the last poll.
type backlog struct {
	*truth
	log       *partition
	cursor    *cursor
	retention float64

	// commit and logStart are as the last poll saw them.
	commit   maybe.Of[int]
	logStart int
	// seenMovingAt is the last poll that saw the commit change its value.
	seenMovingAt maybe.Of[float64]
	// from is the commit or, without one, the log's end when a poll first saw the partition assigned.
	// It is the log's start if the partition was added while the group was watched.
	from  maybe.Of[int]
	added bool
	// stallLimit is the longest that the daemon may wait before it calls a stall.
	stallLimit float64
	// mayBeQueued is set if the last poll may have seen the member drain another partition, and busyAt is the one after.
	mayBeQueued bool
	busyAt      maybe.Of[float64]

	// followedSince is from when the daemon must remember the arrival of the backlog's records.
	followedSince float64
	// overtaken holds the unread offsets that the last poll found deleted, if one of them was a sure record.
	overtaken offsetRange
	// lastStep is how far the commit went when it last moved.
	lastStep int

	// oldest is the oldest unread record.
	oldest maybe.Of[int]
	// proof is an offset at or before which the daemon can be sure of a record that a consumer can read.
	proof maybe.Of[int]
	// provenSince is the first of the polls in a row that had a proof at this commit, while the consumer was running.
	provenSince maybe.Of[float64]
	// readableSince is the same for a record that a consumer can read, whether or not the daemon can be sure of it.
	readableSince maybe.Of[float64]
}

type offsetRange struct {
	from int
	to   int
}

func (b *backlog) poll(assigned bool) {
	b.overtaken = b.findOvertaken()
	if b.mayBeQueued {
		b.busyAt = maybe.Known(b.now)
	}
	if !b.from.Known {
		b.followedSince = b.now
	}

	commit := b.cursor.commit
	if commit != b.commit {
		b.provenSince = maybe.Of[float64]{}
		b.readableSince = maybe.Of[float64]{}
	}
	if b.from.Known && commit != b.commit {
		b.lastStep = commit.Value - b.from.Value
		b.seenMovingAt = maybe.Known(b.now)
	}
	b.commit = commit
	b.logStart = b.log.start

	switch {
	case commit.Known && commit.Value < b.from.Value:
		// A first commit may lie before the backlog that was followed.
		b.followedSince = b.now
		b.from = commit
	case commit.Known:
		b.from = commit
	case assigned && !b.from.Known && b.added:
		b.from = maybe.Known(b.log.start)
	case assigned && !b.from.Known:
		b.from = maybe.Known(b.log.end())
	}

	b.oldest = b.log.firstRecord(b.first(), b.log.end())
	b.proof = b.findProof(b.log.stableEnd())
}

// first is the first unread offset that is still in the log.
func (b *backlog) first() int {
	return max(b.from.Or(b.log.end()), b.log.start)
}

func (b *backlog) hasOffsets() bool {
	return b.first() < b.log.end()
}

// hasUnknownStart holds where the consumer could have begun at a record that the daemon does not count.
func (b *backlog) hasUnknownStart() bool {
	return !b.commit.Known && b.from.Known && b.log.start < b.from.Value
}

func (b *backlog) outOfRange() bool {
	return b.first() > b.log.end()
}

// seesRecords reports whether the daemon can tell the records here from markers and aborted records. Even with Read,
// Kafka does not show what lies beyond the start of an open transaction.
func (b *backlog) seesRecords() bool {
	return !b.transactional || b.mayRead && !b.beyondTransaction()
}

func (b *backlog) beyondTransaction() bool {
	return b.first() > b.log.stableEnd()
}

// justMoved holds for the one poll in which a short backlog need not be looked at, as the consumer is at work.
func (b *backlog) justMoved() bool {
	return maybe.Is(b.seenMovingAt, b.now)
}

func (b *backlog) findProof(end int) maybe.Of[int] {
	if b.seesRecords() {
		return b.log.firstRecord(b.first(), end)
	}
	beyondGap := b.first() + longestGap
	return maybe.If(beyondGap < end, beyondGap)
}

// holdsRecord leaves it to the daemon whether records are sure while a transaction holds them back.
func (b *backlog) holdsRecord() verdict {
	mayBePassedOver := b.transactional && b.justMoved()
	return verdict{must: b.proof.Known && !mayBePassedOver, may: b.oldest.Known}
}

// waited is the time since an offset arrived. For one that is older than the daemon, only timestamps can tell.
// They may also stand in where the daemon had no backlog to remember the arrival for.
func (b *backlog) waited(offset int) span {
	arrival := b.log.entries[offset].arrival
	if arrival > b.followedSince {
		return point(b.now - arrival)
	}

	byTimestamp := point(b.now - b.log.largestTimestamp(offset))
	if arrival < b.startedAt {
		return byTimestamp
	}
	return byTimestamp.union(point(b.now - arrival))
}

func (b *backlog) lag() span {
	if !b.oldest.Known && b.hasOffsets() {
		return b.around(0)
	}
	if !b.oldest.Known {
		return point(0)
	}
	waited := b.waited(b.oldest.Value)
	return b.around(waited.low).union(b.around(waited.high))
}

// provenLag reaches from what the daemon can be sure of to the real lag.
func (b *backlog) provenLag() span {
	if b.seesRecords() {
		return b.lag()
	}

	proven := span{high: b.lag().high}
	if b.proof.Known {
		// A lower bound is the far side of an estimate, which has a tolerance of its own.
		estimate := b.around(b.waited(b.proof.Value).low).low
		proven.low = b.around(estimate).low
	}
	return proven
}

// stalled must hold once polls have shown it for the threshold. It may hold from when it is really so, give or take
// the interval within which the record's arrival is known.
func (b *backlog) stalled() verdict {
	// A consumer that an open transaction holds back is not stuck. One that is beyond it does not wait for it.
	mayReadOn := b.hasReadableRecord() || b.oldest.Known && b.beyondTransaction()
	if !mayReadOn {
		return verdict{}
	}

	standing := b.now - b.log.entries[b.oldest.Value].arrival + b.interval
	if b.commit.Known {
		standing = min(standing, b.now-b.cursor.movedAt)
	}

	return verdict{must: b.shownWaiting(b.proof, b.provenSince), may: standing >= stallSeconds}
}

// reallyStalled is what a daemon with Read would have to say.
func (b *backlog) reallyStalled() bool {
	return b.shownWaiting(b.oldest, b.readableSince)
}

func (b *backlog) shownWaiting(offset maybe.Of[int], since maybe.Of[float64]) bool {
	if !since.Known {
		return false
	}
	seenAt := b.firstPollAfter(b.log.entries[offset.Value].arrival)
	return passed(b.now-max(since.Value, seenAt, b.busyAt.Or(0)), b.stallLimit).must
}

// mayBeDraining holds if the commit has lately moved to an offset that had waited for the threshold.
func (b *backlog) mayBeDraining() bool {
	if !b.hasOffsets() || !b.seenMovingWithin(b.stallLimit).may {
		return false
	}
	return b.seenMovingAt.Value-b.log.entries[b.first()].arrival >= stallSeconds
}

// pause returns how long the last poll had seen a record wait, if the commit has moved since.
func (b *backlog) pause() float64 {
	if b.cursor.commit == b.commit || !b.oldest.Known {
		return 0
	}
	waitingSince := max(b.log.entries[b.oldest.Value].arrival, b.seenMovingAt.Or(b.startedAt))
	return max(0, b.now-b.interval-waitingSince)
}

func (b *backlog) hasReadableRecord() bool {
	return b.oldest.Known && b.oldest.Value < b.log.stableEnd()
}

func (b *backlog) seenMovingWithin(seconds float64) verdict {
	if !b.seenMovingAt.Known {
		return verdict{}
	}
	return passed(b.now-b.seenMovingAt.Value, seconds).not()
}

// latelyInterrupted holds if the commit has lately moved, and may hold if its member was busy elsewhere.
func (b *backlog) latelyInterrupted() verdict {
	wasBusy := b.busyAt.Known && !passed(b.now-b.busyAt.Value, movingSeconds).must
	return b.seenMovingWithin(movingSeconds).or(verdict{may: wasBusy})
}

// timeLeft is how long until retention may delete the oldest unread record, which must exist.
func (b *backlog) timeLeft() span {
	age := b.now - b.log.largestTimestamp(b.oldest.Value)
	return b.around(max(0, b.retention-age))
}

// riskOfLoss takes a backlog with a record.
func (b *backlog) riskOfLoss() span {
	lag := b.provenLag()
	left := b.timeLeft()
	risk := span{high: lag.high / (lag.high + left.low)}
	if b.behind().must {
		risk.low = lag.low / (lag.low + left.high)
	}
	return risk
}

// behind must hold for the risk of loss to be due. The daemon may work it out for any unread record.
func (b *backlog) behind() verdict {
	return verdict{must: b.seesRecords() && b.lag().low > b.interval, may: b.oldest.Known}
}

// findOvertaken compares the log start with what the last poll saw. Where there are transactions, polls cannot
// show what an offset held that was deleted before the daemon had a reason to look at it.
func (b *backlog) findOvertaken() offsetRange {
	if !b.commit.Known {
		return offsetRange{}
	}

	deleted := offsetRange{from: max(b.cursor.commit.Value, b.logStart), to: b.log.start}
	if !b.transactional {
		return deleted
	}

	wasLookedAt := b.mayRead && b.proof.Known && b.cursor.movedAt < b.now-2*b.interval
	if wasLookedAt && b.proof.Value < deleted.to {
		return offsetRange{from: b.proof.Value, to: b.proof.Value + 1}
	}
	if deleted.to-deleted.from > longestGap {
		return offsetRange{from: deleted.from, to: deleted.from + 1}
	}
	return offsetRange{}
}

// looksOutrun returns the offsets deleted after the last commit, if the consumer has more than
// doubled its pace. At the end of retention, polls cannot tell that from a reset.
func (b *backlog) looksOutrun() int {
	deleted := b.log.start - b.from.Value
	wasExpiring := b.from.Value < b.logStart || b.oldest.Known && b.timeLeft().low <= 2*b.interval
	step := b.cursor.commit.Value - b.from.Value
	if !b.from.Known || !wasExpiring || step <= 2*b.lastStep {
		return 0
	}
	return max(0, deleted)
}

// provenLoss returns the least number of offsets that this poll must have counted as lost. A poll reads commits and
// logs at different moments, so it takes the next one to show that a commit really was overtaken.
func (b *backlog) provenLoss() int {
	return max(0, b.overtaken.to-max(b.overtaken.from, b.cursor.commit.Value))
}
