// Package model derives each broker, topic and group with its facts, once and
// unfiltered, from the readings and the memory. A fact that could not be read is
// an unknown maybe.Of. A Model is never changed.
package model

import (
	"cmp"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Model is one cluster at one moment.
type Model struct {
	Monitor
	*Inventory
	// Brokers is sorted by ID. While the model is not Connected they are the
	// last ones seen, and only Reachable is current.
	Brokers []Broker
	Quorum  Quorum
	// OffsetsRetention is how long an empty group keeps its commits.
	OffsetsRetention maybe.Of[time.Duration]
	RecentOutages    []TopicOutages
	// RecentSilences counts the separate times that no broker has lately answered.
	RecentSilences int
}

// New derives a model.
func New(snapshot Snapshot) *Model {
	return newModel(snapshot, newInventory(snapshot, &Inventory{}))
}

func newModel(snapshot Snapshot, inventory *Inventory) *Model {
	m := &Model{Monitor: snapshot.Monitor, Inventory: inventory, Brokers: newBrokers(snapshot, inventory)}
	m.RecentSilences = len(snapshot.Memory.Silences.Lasting.Starts)
	if !m.Connected() {
		return m
	}
	m.RecentOutages = recentOutages(snapshot, inventory)
	m.Quorum = NewQuorum(snapshot.Readings.Quorum, &snapshot.Memory)
	if configs := snapshot.Readings.BrokerConfigs; configs != nil {
		m.OffsetsRetention = configs.OffsetsRetention
	}
	return m
}

// Live follows one cluster. Its models share an Inventory for as long as the readings behind that are the same.
type Live struct {
	snapshot func() Snapshot

	mu        sync.Mutex
	readings  cluster.Readings
	inventory *Inventory
}

// NewLive returns a Live that takes its snapshots from this function.
func NewLive(snapshot func() Snapshot) *Live { return &Live{snapshot: snapshot} }

// Model returns the present model. It never waits for Kafka.
func (l *Live) Model() *Model {
	l.mu.Lock()
	defer l.mu.Unlock()
	snapshot := l.snapshot()

	// These are new with every poll, and the inventory has of them only what is in its Failover.
	readings := snapshot.Readings
	readings.Pings = nil
	readings.Quorum = nil
	readings.BrokerConfigs = nil

	isCurrent := l.inventory != nil && readings == l.readings && snapshot.Policy == l.inventory.Policy
	if !isCurrent || !l.inventory.Failover.equal(newFailover(snapshot)) {
		l.readings = readings
		l.inventory = newInventory(snapshot, cmp.Or(l.inventory, &Inventory{}))
	}
	return newModel(snapshot, l.inventory)
}
