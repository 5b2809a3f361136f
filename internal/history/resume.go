package history

import (
	"reflect"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// LongAbsence is the time after which the troubles that an earlier process saw say nothing of the present.
const LongAbsence = time.Hour

// Resume readies a memory that an earlier process saved. Waits stand still for the time between,
// while what happened keeps its date. It changes the memory, which nothing else may share.
func Resume(memory *Memory, savedAt, now time.Time, settings Settings) {
	at := clock{now: TimeOf(now), settings: settings}
	away := at.now.Sub(max(TimeOf(savedAt), memory.Consumption.ReadAt))
	if away < 0 {
		memory.followClockBack(away)
		away = 0
	}

	memory.Resumed = memory.Consumption.ReadAt != Never
	memory.Silences.Lasting.Starts = recentStarts(memory.Silences.Lasting.Starts, at)
	for topic, outages := range memory.Replication.Outages {
		if outages.Ongoing && topic.Name == cluster.OffsetsTopic {
			memory.markHalted(topic)
		}
		outages.Presumed = outages.Ongoing
		memory.Replication.Outages[topic] = outages
	}
	for i := range memory.Replication.Brokers {
		// Prometheus may have scraped higher counts since, and would take a small fall for a restart from 0.
		memory.Replication.Brokers[i].Churn.Shrinks = 0
		memory.Replication.Brokers[i].Churn.Expands = 0
	}

	if away > LongAbsence {
		memory.endWaits()
		return
	}
	memory.postponeWaits(away)
}

// markHalted allows for a save after the metadata showed an outage, and before the offsets were next read.
func (m *Memory) markHalted(offsetsTopic cluster.TopicKey) {
	partitions := len(m.Replication.ISRs[offsetsTopic])
	for i := range m.Consumption.Groups {
		group := &m.Consumption.Groups[i]
		number := cluster.CoordinatorPartition(group.Name, partitions)
		home := cluster.PartitionKey{Topic: offsetsTopic, Partition: number}
		if _, isIncomplete := m.Replication.Incomplete[home]; isIncomplete {
			group.Current = false
		}
	}
}

func (m *Memory) postponeWaits(away time.Duration) {
	postpone(&m.Silences.Since, away)
	for i := range m.Replication.Brokers {
		postpone(&m.Replication.Brokers[i].SilentSince, away)
		postpone(&m.Replication.Brokers[i].SilentAt, away)
	}
	for key, transaction := range m.Transactions {
		postpone(&transaction.FirstSeenAt, away)
		postpone(&transaction.LastSeenAt, away)
		m.Transactions[key] = transaction
	}
	for key, follower := range m.Followers {
		postpone(&follower.GainedAt, away)
		postpone(&follower.LastSeenAt, away)
		m.Followers[key] = follower
	}
}

func (m *Memory) endWaits() {
	m.Silences = Silences{}
	m.Transactions = nil
	m.Followers = nil
	// Without the ISRs, nothing counts as having changed.
	m.Replication.ISRs = nil
	m.Replication.Incomplete = nil
	m.Replication.Outages = nil
	for i, broker := range m.Replication.Brokers {
		m.Replication.Brokers[i] = Broker{Broker: broker.Broker}
	}
}

func postpone(t *Time, by time.Duration) {
	if *t != Never {
		*t = t.Add(by)
	}
}

// followClockBack keeps all ages as they were. Stamps are by the producers' clocks, and are looked up again.
func (m *Memory) followClockBack(by time.Duration) {
	for _, topic := range m.Consumption.Topics {
		clear(topic.Stamps)
	}
	// These times are set against the brokers' clocks, and shown to people.
	offsetsTopic := m.Consumption.OffsetsTopic
	pins := m.Consumption.Pins
	m.Consumption.OffsetsTopic = OffsetsTopic{}
	m.Consumption.Pins = nil

	moveTimes(reflect.ValueOf(m).Elem(), by)
	m.Consumption.OffsetsTopic = offsetsTopic
	m.Consumption.Pins = pins
}

// moveTimes finds every Time by its type, so that a new field cannot be forgotten.
func moveTimes(value reflect.Value, by time.Duration) {
	switch value.Kind() {
	case reflect.Int64:
		if t, isTime := value.Addr().Interface().(*Time); isTime {
			postpone(t, by)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			moveTimes(value.Field(i), by)
		}
	case reflect.Slice:
		for i := range value.Len() {
			moveTimes(value.Index(i), by)
		}
	case reflect.Map:
		for key, element := range value.Seq2() {
			moved := reflect.New(element.Type()).Elem()
			moved.Set(element)
			moveTimes(moved, by)
			value.SetMapIndex(key, moved)
		}
	}
}
