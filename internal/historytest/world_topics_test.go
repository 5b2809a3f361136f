package historytest

import (
	"slices"
	"strconv"

	"example.com/kafka-lookout/internal/simulator"
)

type pace string

const (
	steady  pace = "steady"
	trickle pace = "a trickle"
	bursts  pace = "bursts"
	silence pace = "silence"
)

const (
	week             = 7 * 24 * 3600
	mostPartitions   = 3
	mostTransactions = 3
)

type topic struct {
	name       string
	partitions []*partition
	retention  float64
	// transactionShare is the part of the writes that are made in transactions.
	transactionShare float64
	mirrored         bool

	pace pace
	// timestampAge is how old a record's timestamp is when it arrives.
	timestampAge float64
}

func (w *world) newTopic(name string) *topic {
	t := &topic{name: name, retention: oneOf(w.random, 600.0, 1200, week, week), mirrored: w.chance(0.25)}
	if w.transactional {
		t.transactionShare = oneOf(w.random, 0, 0.5, 1, 1)
	}
	for number := range oneOf[int32](w.random, 1, 2) {
		t.partitions = append(t.partitions, &partition{number: number})
	}

	settings := map[string]string{"retention.ms": strconv.Itoa(int(t.retention) * 1000)}
	w.cluster.CreateTopic(name, simulator.Spread(len(t.partitions), 2, brokers, 0), settings)
	w.note(name, "%s is created with retention %.0f s", name, t.retention)
	w.changePace(t)
	return t
}

func (w *world) perhapsAddPartition() {
	t := oneOf(w.random, w.topics...)
	if len(t.partitions) == mostPartitions || !w.chance(0.01) {
		return
	}

	number := len(t.partitions)
	t.partitions = append(t.partitions, &partition{number: int32(number)})
	w.cluster.AddPartitions(t.name, simulator.Spread(1, 2, brokers, number))
	w.note(t.name, "%s/%d is added", t.name, number)
}

func (w *world) changePace(t *topic) {
	t.pace = oneOf(w.random, steady, trickle, bursts, silence)
	if t.mirrored {
		t.timestampAge = t.retention * oneOf(w.random, 0, 0.5, 0.9)
	}
	w.note(t.name, "%s gets %s, stamped %.0f s ago", t.name, t.pace, t.timestampAge)
}

func (w *world) produce(t *topic) {
	if w.aboutEvery(600) {
		w.changePace(t)
	}

	for _, p := range t.partitions {
		w.endTransactions(p)

		count := w.drawRecords(t.pace)
		if count == 0 {
			continue
		}
		written := entry{kind: plain, arrival: w.now, timestamp: w.now - t.timestampAge}
		if w.chance(t.transactionShare) && hasRoomForTransaction(p, count) {
			w.produceInTransaction(t, p, written, count)
			continue
		}
		w.cluster.ProduceAt(t.name, p.number, count, w.timeAt(written.timestamp))
		p.write(written, count)
	}
}

// drawRecords returns the size of this step's batch. From 10 records on, a batch does not fit in 1 KiB.
func (w *world) drawRecords(current pace) int {
	switch {
	case current == steady:
		return 1 + w.random.IntN(12)
	case current == trickle && w.aboutEvery(120):
		return 1 + w.random.IntN(2)
	case current == bursts && w.aboutEvery(120):
		return oneOf(w.random, 15, 60, 90, 300)
	default:
		return 0
	}
}

// hasRoomForTransaction keeps to the documented limit on markers and aborted records in a row, even if every open
// transaction aborts.
func hasRoomForTransaction(p *partition, count int) bool {
	return p.doubtfulTail()+count+len(p.transactions)+1 <= longestGap
}

func (w *world) produceInTransaction(t *topic, p *partition, written entry, count int) {
	wantsAnother := len(p.transactions) < mostTransactions && w.chance(0.5)
	if len(p.transactions) == 0 || wantsAnother {
		length := oneOf(w.random, 0.0, 0, 5, 20)
		if w.chance(0.03) {
			length = oneOf(w.random, 90.0, 300, 800)
			w.note(t.name, "%s/%d has a transaction open for %.0f s from %d", t.name, p.number, length, p.end())
		}
		begun := &transaction{simulated: w.cluster.Begin(t.name, p.number), endsAt: w.now + length}
		p.transactions = append(p.transactions, begun)
	}

	tx := p.transactions[len(p.transactions)-1]
	for i := range count {
		tx.offsets = append(tx.offsets, p.end()+i)
	}
	tx.simulated.ProduceAt(count, w.timeAt(written.timestamp))
	written.kind = open
	p.write(written, count)
}

func (w *world) endTransactions(p *partition) {
	isDue := func(tx *transaction) bool { return tx.endsAt <= w.now }
	for _, tx := range p.transactions {
		if !isDue(tx) {
			continue
		}

		outcome := oneOf(w.random, committed, committed, aborted)
		if outcome == committed {
			tx.simulated.Commit()
		} else {
			tx.simulated.Abort()
		}
		for _, offset := range tx.offsets {
			p.entries[offset].kind = outcome
		}
		p.write(entry{kind: marker, arrival: w.now, timestamp: w.now}, 1)
	}
	p.transactions = slices.DeleteFunc(p.transactions, isDue)
}

// enforceRetention deletes by timestamp, as Kafka does, and only from time to time.
func (w *world) enforceRetention(t *topic) {
	if !w.aboutEvery(150) {
		return
	}

	for _, p := range t.partitions {
		start := p.start
		for start < p.stableEnd() && p.entries[start].timestamp < w.now-t.retention {
			start++
		}
		if start == p.start {
			continue
		}

		w.note(t.name, "%s/%d is deleted up to %d", t.name, p.number, start)
		w.recordLosses(t, p, start)
		w.cluster.DeleteRecords(t.name, p.number, int64(start))
		p.start = start
	}
}
