package poll

import (
	"math/rand/v2"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

// Snapshot returns what is known now. It never waits for Kafka.
func (p *Poller) Snapshot() model.Snapshot { return p.snapshot(p.tasks, (*task).isRecent) }

// snapshot has the outcomes of these tasks, and the readings that are usable.
func (p *Poller) snapshot(tasks []*task, usable func(*task) bool) model.Snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()

	snapshot := model.Snapshot{
		Readings: p.state.Readings,
		Memory:   p.state.memory,
		Settings: p.options.Settings,
		Monitor: model.Monitor{
			Certificates: p.client.Certificates(p.state.memory.Replication.LastBrokers()),
			Requests:     p.client.Requests(),
		},
	}
	for _, t := range tasks {
		snapshot.Monitor.Sources = append(snapshot.Monitor.Sources, t.status)
	}
	for _, t := range p.tasks {
		if t.schedule.withdraw != nil && (!usable(t) || !usable(p.metadata)) {
			t.schedule.withdraw(&snapshot.Readings)
		}
	}
	return snapshot
}

// Topology returns the recent topology, or nil. It is cheaper than a model.
func (p *Poller) Topology() *cluster.Topology {
	if !p.hasRecentMetadata() {
		return nil
	}
	known := p.currentState()
	return known.memory.Replication.Complete(known.Topology)
}

// AnyBroker returns one of the last live brokers at random, one that answers if there is any.
func (p *Poller) AnyBroker() (broker cluster.Broker, found bool) {
	known := p.currentState()
	if known.Topology == nil {
		return cluster.Broker{}, false
	}
	isSilent := func(b cluster.Broker) bool { return !known.Pings.Reachable(b).Or(false) }
	brokers := slices.DeleteFunc(known.Topology.LiveBrokers(), isSilent)
	if len(brokers) == 0 {
		brokers = known.Topology.LiveBrokers()
	}
	return brokers[rand.IntN(len(brokers))], true //nolint:gosec // It only spreads load.
}

// isRecent also waits for a poll that takes longer than three short intervals, unless the last one failed.
func (t *task) isRecent() bool {
	limit := freshIntervals * t.schedule.interval
	if !t.missedReading {
		limit = max(limit, t.schedule.interval+t.schedule.deadline())
	}
	return time.Since(t.readAt) <= limit
}

func (p *Poller) hasRecentMetadata() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.metadata.isRecent()
}

func (p *Poller) currentState() *state {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.state
}

// forgetReadings makes the next polls read everything anew. The topology stays, to say whom to ask.
func (p *Poller) forgetReadings() {
	p.mu.Lock()
	defer p.mu.Unlock()
	next := *p.state
	for _, t := range p.tasks[1:] {
		if t.schedule.withdraw != nil {
			t.schedule.withdraw(&next.Readings)
		}
	}
	p.state = &next
}
