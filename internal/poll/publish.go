package poll

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// poll reads one source, publishes its reading and records the outcome.
func (p *Poller) poll(ctx context.Context, t *task) {
	select {
	case t.polling <- struct{}{}:
		defer func() { <-t.polling }()
	case <-ctx.Done():
		return
	}
	pollCtx, cancel := withTimeout(ctx, t.schedule.deadline())
	defer cancel()

	start := time.Now()
	err := p.readAndPublish(pollCtx, t)
	if ctx.Err() == nil {
		p.recordOutcome(t, p.options.Explain(err), start)
	}
}

func (p *Poller) readAndPublish(ctx context.Context, t *task) error {
	hasMetadata := p.hasRecentMetadata()
	if !hasMetadata && !t.schedule.withoutMetadata {
		return errNoMetadata
	}
	known := p.currentState()
	reading, readErr := t.source.read(ctx, *known)
	if reading == nil {
		return readErr
	}

	recalled := p.recallFor(reading, known)

	// The step is pure, so it can run on a draft while other sources go on.
	at := time.Now()
	base := p.currentState()
	draft := p.advance(cmp.Or(recalled, base), at, reading)
	readings := []cluster.Reading{reading}

	var followUpErr error
	if source, hasFollowUp := t.source.(followUpSource); hasFollowUp {
		var answers cluster.Reading
		answers, followUpErr = source.followUp(ctx, *draft)
		draft = p.advance(draft, at, answers)
		readings = append(readings, answers)
	}

	p.advancing.Lock()
	defer p.advancing.Unlock()
	latest := p.currentState()
	if t != p.metadata && latest.memory.ClusterID != known.memory.ClusterID {
		return errNoMetadata // It read a cluster that is no longer there.
	}
	if latest != base {
		draft = p.advance(cmp.Or(recalled, latest), at, readings...)
	}

	p.publish(t, draft)
	if t == p.metadata {
		p.followMetadata(latest, draft, hasMetadata)
	}
	p.wakeThoseDue(latest, draft)
	if latest.Topology != draft.Topology || quorumSeemsLost(*latest) != quorumSeemsLost(*draft) {
		p.changed.Raise()
	}
	return cmp.Or(readErr, followUpErr)
}

// advance returns the state after these readings.
func (p *Poller) advance(before *state, at time.Time, readings ...cluster.Reading) *state {
	next := *before
	for _, reading := range readings {
		step := history.Step{Reading: reading, At: at, Earlier: next.Readings, Settings: p.options.Settings}
		next.memory = history.Advance(next.memory, step)
		if next.memory.ClusterID != before.memory.ClusterID {
			next.Readings = cluster.Readings{}
		}
		reading.StoreIn(&next.Readings)
	}
	return &next
}

func (p *Poller) publish(t *task, next *state) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = next
	t.readAt = time.Now()
	t.missedReading = false
}

func (p *Poller) wakeThoseDue(before, after *state) {
	for _, t := range p.tasks {
		if t.schedule.dueEarly != nil && t.schedule.dueEarly(before.Readings, after.Readings) {
			t.wakeUp.Raise()
		}
	}
}

// followMetadata drops what belongs to brokers that are gone, and wakes the sources that were waiting for metadata.
func (p *Poller) followMetadata(before, after *state, hadMetadata bool) {
	brokers := after.memory.Replication.LastBrokers()
	if !slices.Equal(brokers, before.memory.Replication.LastBrokers()) {
		inUse := func(address string) bool {
			isBroker := slices.ContainsFunc(brokers, func(b cluster.Broker) bool { return b.Address == address })
			return isBroker || slices.Contains(p.options.Bootstrap, address)
		}
		for _, pool := range p.pools {
			pool.Retain(inUse)
		}
		p.liveness.retain(inUse)
	}

	afterGap := !hadMetadata || before.memory.ClusterID != after.memory.ClusterID
	if afterGap {
		// Pings that failed in the gap would otherwise cancel the first polls after it.
		p.liveness.retain(func(string) bool { return false })
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for _, t := range p.tasks[1:] {
		failed := t.status.Err != nil && !kafka.Denied(t.status.Err)
		if afterGap || failed && t.schedule.retrySoon {
			t.wakeUp.Raise()
		}
	}
}

func (p *Poller) recordOutcome(t *task, err error, start time.Time) {
	unsupported := kafka.Unsupported(err) && !t.schedule.essential
	if unsupported {
		err = nil
	}
	if !errors.Is(err, errNoMetadata) { // The metadata source has logged why.
		t.log.Record(err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	t.status.Tried = true
	t.status.Unsupported = unsupported
	t.status.Err = err
	t.status.Duration = time.Since(start)
	t.missedReading = t.readAt.Before(start)
	if err == nil && !unsupported {
		t.status.LastSuccess = maybe.Known(time.Now())
	}
	p.polled.Raise()
}

// refreshTopology polls the metadata out of turn, for a source that has found it outdated.
func (p *Poller) refreshTopology(ctx context.Context) *cluster.Topology {
	p.poll(ctx, p.metadata)
	return p.currentState().Topology
}
