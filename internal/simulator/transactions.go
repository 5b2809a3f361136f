package simulator

import (
	"slices"
	"strconv"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Kafka's defaults for the topic of transaction states.
const (
	transactionsPartitions = 50
	transactionsReplicas   = 3
	transactionsMinISR     = 2
)

// Transaction is one producer's transaction on one partition.
type Transaction struct {
	cluster   *Cluster
	topic     *topic
	partition *partition
	producer  int16
	// firstOffset is known once the transaction holds back the last stable offset.
	firstOffset maybe.Of[int64]
}

type transactionIndex struct {
	open    []*Transaction
	aborted []abortedTransaction
}

type abortedTransaction struct {
	producer     int16
	firstOffset  int64
	markerOffset int64
}

// freeProducer returns the lowest ID without an open transaction, so that IDs recur as they do in a real log.
func (index *transactionIndex) freeProducer() int16 {
	var id int16
	for slices.ContainsFunc(index.open, func(tx *Transaction) bool { return tx.producer == id }) {
		id++
	}
	return id
}

// Begin opens a transaction, which may overlap others. As in Kafka, the first one creates __transaction_state.
func (c *Cluster) Begin(name string, number int32) *Transaction {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.begin(name, number)
}

// BeginTransaction holds the last stable offset at the present end, until commit adds the marker.
func (c *Cluster) BeginTransaction(name string, number int32) (commit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()

	tx := c.begin(name, number)
	tx.firstOffset = maybe.Known(tx.partition.end)
	return tx.Commit
}

func (c *Cluster) begin(name string, number int32) *Transaction {
	c.ensureTransactionsTopic()

	t := c.topics[name]
	p := t.partitions[number]
	if p.transactions == nil {
		p.transactions = &transactionIndex{}
	}

	tx := &Transaction{cluster: c, topic: t, partition: p, producer: p.transactions.freeProducer()}
	p.transactions.open = append(p.transactions.open, tx)
	return tx
}

func (c *Cluster) ensureTransactionsTopic() {
	if c.topics[cluster.TransactionsTopic] != nil {
		return
	}

	replicas := min(transactionsReplicas, len(c.brokers))
	c.createTopic(cluster.TransactionsTopic, Spread(transactionsPartitions, replicas, len(c.brokers), 0),
		map[string]string{
			"cleanup.policy":      "compact",
			"min.insync.replicas": strconv.Itoa(min(transactionsMinISR, replicas)),
		})
}

// Produce appends records, and reports whether they were accepted.
func (tx *Transaction) Produce(records int) bool {
	return tx.ProduceAt(records, time.Now())
}

// ProduceAt is Produce with the records' timestamp.
func (tx *Transaction) ProduceAt(records int, timestamp time.Time) bool {
	tx.cluster.mu.Lock()
	defer tx.cluster.mu.Unlock()

	p := tx.partition
	if !slices.Contains(p.transactions.open, tx) || !tx.cluster.writable(tx.topic, p) {
		return false
	}

	tx.firstOffset = maybe.Known(tx.firstOffset.Or(p.end))
	p.write(batch{kind: transactionalBatch, producer: tx.producer, timestamp: timestamp.UnixMilli()}, records)
	return true
}

// Commit ends the transaction with a commit marker.
func (tx *Transaction) Commit() {
	tx.finish(commitMarker)
}

// Abort ends the transaction with an abort marker.
func (tx *Transaction) Abort() {
	tx.finish(abortMarker)
}

// finish does nothing to a transaction that has ended.
func (tx *Transaction) finish(marker batchKind) {
	tx.cluster.mu.Lock()
	defer tx.cluster.mu.Unlock()

	p := tx.partition
	index := p.transactions
	position := slices.Index(index.open, tx)
	if position < 0 {
		return
	}
	index.open = slices.Delete(index.open, position, position+1)

	if marker == abortMarker && tx.firstOffset.Known {
		aborted := abortedTransaction{producer: tx.producer, firstOffset: tx.firstOffset.Value, markerOffset: p.end}
		index.aborted = append(index.aborted, aborted)
	}
	p.write(batch{kind: marker, producer: tx.producer, timestamp: time.Now().UnixMilli()}, 1)
}
