package cluster

import "example.com/kafka-lookout/internal/maybe"

// Transactions says where a transaction has been open since the end offsets were read.
type Transactions struct {
	// StableOffsets holds the last stable offsets that are below those end offsets.
	StableOffsets map[PartitionKey]int64
	// Unanswered lists the partitions that could not be read.
	Unanswered []PartitionKey
}

// StoreIn implements Reading.
func (t *Transactions) StoreIn(readings *Readings) { readings.Transactions = t }

// Followers lists the replicas on live brokers that are outside their ISR.
type Followers struct {
	Behind []Follower
}

// StoreIn implements Reading.
func (f *Followers) StoreIn(readings *Readings) { readings.Followers = f }

// Replica is one broker's copy of a partition.
type Replica struct {
	PartitionKey
	Broker int32
}

// Follower is a replica with the end of its own log.
type Follower struct {
	Replica
	End maybe.Of[int64]
}
