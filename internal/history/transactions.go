package history

import "example.com/kafka-lookout/internal/cluster"

// Transaction is an open transaction, which holds back read_committed consumers.
type Transaction struct {
	StableOffset int64
	// FirstSeenAt and LastSeenAt bound the time in which the last stable offset has had that value.
	FirstSeenAt Time
	LastSeenAt  Time
}

func advanceTransactions(
	before map[cluster.PartitionKey]Transaction, reading *cluster.Transactions, now Time,
) map[cluster.PartitionKey]Transaction {
	open := make(map[cluster.PartitionKey]Transaction, len(reading.StableOffsets))
	for key, stableOffset := range reading.StableOffsets {
		transaction, wasOpen := before[key]
		if !wasOpen || transaction.StableOffset != stableOffset {
			transaction = Transaction{StableOffset: stableOffset, FirstSeenAt: now}
		}
		transaction.LastSeenAt = now
		open[key] = transaction
	}

	// Only a leader can say that a transaction has ended.
	for _, key := range reading.Unanswered {
		if transaction, wasOpen := before[key]; wasOpen {
			open[key] = transaction
		}
	}
	return open
}
