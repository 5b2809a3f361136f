package simulator

import (
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// batch stands for records that share a timestamp.
type batch struct {
	// end is the offset after its last record.
	end       int64
	timestamp int64
}

// Produce appends records with acks=all, and reports whether they were accepted.
func (c *Cluster) Produce(name string, number int32, records int) bool {
	return c.ProduceAt(name, number, records, time.Now())
}

// ProduceAt is Produce with the records' timestamp.
func (c *Cluster) ProduceAt(name string, number int32, records int, timestamp time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()

	t := c.topics[name]
	p := t.partitions[number]
	if !c.writable(t, p) {
		return false
	}

	p.end += int64(records)
	p.batches = append(p.batches, batch{end: p.end, timestamp: timestamp.UnixMilli()})
	return true
}

// writable reports whether a partition accepts acks=all.
func (c *Cluster) writable(t *topic, p *partition) bool {
	if p.leader == noLeader || !c.brokers[p.leader].running() {
		return false
	}

	// Kafka caps min ISR at the number of replicas.
	return len(p.isr) >= min(t.minISR, len(p.replicas))
}

// BeginTransaction holds the last stable offset at the present end, until commit adds the marker.
func (c *Cluster) BeginTransaction(name string, number int32) (commit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()

	p := c.partition(name, number)
	p.transactionStart = maybe.Known(p.end)

	return func() {
		c.Produce(name, number, 1)

		c.mu.Lock()
		defer c.mu.Unlock()
		p.transactionStart = maybe.Of[int64]{}
	}
}

// DeleteRecords moves a partition's log start.
func (c *Cluster) DeleteRecords(name string, number int32, before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].partitions[number].start = before
}
