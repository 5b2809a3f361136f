package simulator

import "time"

// Produce appends records with acks=all, and reports whether they were accepted. They form one batch of 100 bytes
// a record, so ten do not fit in 1 KiB.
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

	p.write(batch{kind: plainBatch, producer: noProducer, timestamp: timestamp.UnixMilli()}, records)
	return true
}

// Skip moves a partition's end on without any record, as if compaction had removed them all.
func (c *Cluster) Skip(name string, number int32, offsets int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].partitions[number].end += offsets
}

// writable reports whether a partition accepts acks=all.
func (c *Cluster) writable(t *topic, p *partition) bool {
	if p.leader == noLeader || !c.brokers[p.leader].running() {
		return false
	}

	// Kafka caps min ISR at the number of replicas.
	return len(p.isr) >= min(t.minISR, len(p.replicas))
}

// DeleteRecords moves a partition's log start.
func (c *Cluster) DeleteRecords(name string, number int32, before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].partitions[number].start = before
}

// Offload moves a partition's local log start: the offsets before it are left in remote storage only. The topic
// should have remote.storage.enable=true.
func (c *Cluster) Offload(name string, number int32, before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].partitions[number].offloaded = before
}

// RemoteReads returns how many look-ups by timestamp and fetches reached below a local log start.
func (c *Cluster) RemoteReads() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.remoteReads
}
