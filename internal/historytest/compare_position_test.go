package historytest

import (
	"strconv"

	"example.com/kafka-lookout/internal/maybe"
)

func (c *comparison) comparePosition(p *position) {
	about := p.subject()
	state := c.reported.label(groupPrefix+"topic_info", about, "state")
	c.compareVerdict("running", about, p.running(), state == "running")
	c.compareVerdict("stopped", about, p.stopped(), state == "stopped")
	c.compareVerdict("idle", about, p.idle(), state == "idle")

	uncommitted := p.count(func(b *backlog) bool { return b.from.Known && !b.commit.Known })
	assigned := point(uncommitted)
	if !p.running().must {
		assigned.low = 0
	}
	if !p.running().may {
		assigned.high = 0
	}
	c.compareCount(groupPrefix+"uncommitted_partitions", about, assigned)
	c.compareCount(groupPrefix+"unknown_start_partitions", about, p.unknownStarts())
	c.compareCount(groupPrefix+"out_of_range_partitions", about, point(p.outOfRange()))

	c.compareLag(p)
	c.compareStalls(p)
	c.compareOldestUnread(p)
	c.compareRisk(p)
	c.compareLosses(p)
}

func (c *comparison) compareLag(p *position) {
	about := p.subject()
	defined := !p.lagIsUndefined()
	exported := verdict{must: defined && !p.mayBeUnverified(), may: defined}
	c.compareValue(groupPrefix+"lag_seconds", about, p.largest((*backlog).lag), exported)

	bound := p.largest((*backlog).provenLag)
	leftOut := !c.reported.value(groupPrefix+"lag_seconds", about).Known
	boundExported := verdict{must: leftOut && defined && bound.low > 0, may: leftOut && bound.high > 0}
	if !defined {
		bound.low = 0
	}
	c.compareValue(groupPrefix+"min_lag_seconds", about, bound, boundExported)

	unverified := c.reported.value(groupPrefix+"unverified_partitions", about).Known
	c.compareOnlyIf(unverifiedTally, about, p.mayBeUnverified() && p.running().may, unverified)
}

func (c *comparison) compareStalls(p *position) {
	about := p.subject()
	canTell := p.exists() && hasCommitted(p.group) && !p.mayBeUnverified() && !p.hasUnknownStart()
	exported := verdict{must: canTell || p.stalled().must, may: p.exists() && hasCommitted(p.group)}
	c.compareValue(groupPrefix+"stalled_partitions", about, p.stalls(), exported)

	// Where the daemon cannot be sure of a stall, it may leave the count out, but not deny it.
	denied := maybe.Is(c.reported.value(groupPrefix+"stalled_partitions", about), 0)
	if denied && p.count((*backlog).reallyStalled) > 0 {
		c.fail(about, "stalled_partitions is 0, but the consumer is stuck")
	}

	cause := c.reported.label(groupPrefix+"lag_cause_info", about, "cause")
	c.compareOnlyIf("cause is a transaction", about, p.transactionIsCause().may, cause == "transaction")
	c.compareVerdict("cause is a stall", about, p.stallIsCause().and(exactly(cause != "transaction")), cause == "stall")

	catchingUp := c.reported.value(groupPrefix+"catching_up", about).Known
	c.compareOnlyIf("catching up", about, p.catchingUp().may, catchingUp)
}

// compareOldestUnread checks the partition and the offset that an alert would name.
func (c *comparison) compareOldestUnread(p *position) {
	const name = groupPrefix + "oldest_unread_offset"
	about := p.subject()
	offset := c.reported.value(name, about)

	behind := p.largest((*backlog).provenLag).above(stallSeconds).and(p.running())
	if p.lagIsUndefined() {
		behind.must = false
	}
	c.compareVerdict("an offset is named", about, behind.or(p.stalled()).or(p.stoppedWithBacklog()), offset.Known)

	number, err := strconv.Atoi(c.reported.label(name, about, "partition"))
	if err != nil {
		return
	}
	named := p.backlogs[number]
	expected := span{low: float64(named.from.Value), high: float64(named.oldest.Or(-1))}
	if named.hasUnknownStart() {
		expected = point(float64(named.log.start))
	}
	c.compareNumber(name, about, expected, offset)
	if p.stalled().must && !named.stalled().may {
		c.fail(about, "%s names partition %d, which is not the stalled one", name, number)
	}

	hasClient := c.reported.label(name, about, "client_id") != ""
	c.compareVerdict("a client is named", about, exactly(p.assigned()), hasClient)
}

func (c *comparison) compareRisk(p *position) {
	about := p.subject()
	behind := p.anyBacklog((*backlog).behind)
	exported := verdict{must: behind.must && p.riskIsDue() && !p.mayBeUnverified(), may: behind.may}
	c.compareValue(groupPrefix+"retention_margin_seconds", about, p.retentionMargin(), exported)
	c.compareCount(groupPrefix+"retention_used_ratio", about, p.riskOfLoss())
}

func (c *comparison) compareLosses(p *position) {
	about := p.subject()
	c.compareCount(groupPrefix+"skipped_offsets_total", about, p.skipped)

	origin := float64(c.origin.Unix())
	lastLoss := span{low: origin + p.provenLossAt.Or(c.startedAt), high: origin + p.realLossAt.Value + instant}
	exported := verdict{must: p.provenLossAt.Known && !p.discarded(), may: p.realLossAt.Known}
	c.compareValue(groupPrefix+"last_loss_timestamp_seconds", about, lastLoss, exported)
}
