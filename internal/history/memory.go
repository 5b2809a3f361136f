// Package history holds all that outlasts a poll, in one Memory, and the pure
// step that advances it with each reading.
package history

import (
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// Memory is what earlier readings of one cluster have shown. It is plain data
// that can be saved: its times are timestamps, and it points into no reading.
// A Memory is never changed, so successive ones share their unchanged parts.
type Memory struct {
	ClusterID   string
	Replication Replication
	Consumption Consumption
	// Transactions holds the partitions where one is open.
	Transactions map[cluster.PartitionKey]Transaction
	// Followers holds the live replicas that are outside their ISR.
	Followers map[cluster.Replica]Follower
	// Silences is when no broker has answered us.
	Silences Silences
	// QuorumAnsweredAt is when an active controller last answered.
	QuorumAnsweredAt Time
	// Resumed is set while Consumption is as an earlier process left it.
	Resumed bool
}

// Step is one reading, with all else that is needed to learn from it.
type Step struct {
	Reading cluster.Reading
	At      time.Time
	// Earlier holds the readings before this one. It must have a topology, unless Reading is the metadata.
	Earlier  cluster.Readings
	Settings Settings
}

// Advance returns the memory after a reading. It changes neither argument.
func Advance(memory Memory, step Step) Memory {
	now := TimeOf(step.At)
	at := clock{now: now, settings: step.Settings}
	switch reading := step.Reading.(type) {
	case cluster.Metadata:
		if reading.Topology.ClusterID != memory.ClusterID {
			memory = Memory{ClusterID: reading.Topology.ClusterID}
		}
		memory.Replication = memory.Replication.advance(reading, step.Earlier, at)
	case *cluster.Pings:
		memory.Replication = memory.Replication.followPings(reading, now)
		memory.Silences = memory.Silences.advance(reading, at)
	case *cluster.Offsets:
		advance := memory.Consumption.advance
		if memory.Resumed {
			advance = memory.Consumption.advanceAfterRestart
		}
		memory.Consumption = advance(reading, step.Earlier, at)
		memory.Resumed = false
	case *cluster.Lookups:
		memory.Consumption = memory.Consumption.refine(reading, step.Settings)
	case cluster.ACLs:
		memory.Consumption.OffsetsTopic = memory.Consumption.OffsetsTopic.afterACLCheck(reading)
	case *cluster.Transactions:
		memory.Transactions = advanceTransactions(memory.Transactions, reading, now)
	case *cluster.Followers:
		memory.Followers = advanceFollowers(memory, reading, step.Earlier.Topology, now)
	case *cluster.Quorum:
		if reading.Leader.Known {
			memory.QuorumAnsweredAt = now
		}
	}
	return memory
}
