package cluster

import "example.com/kafka-lookout/internal/maybe"

// Elections is what decides whether a replica outside the ISR can become the leader.
// It is empty while no live replica is outside its ISR.
type Elections struct {
	// Eligible holds the eligible leader replicas of partitions under min ISR. They have every committed record.
	Eligible map[PartitionKey][]int32
	// NeverUnclean is set for KRaft before 3.9, which ignores unclean.leader.election.enable.
	NeverUnclean bool
	// Controllers holds the nodes that can be the active controller.
	Controllers []Controller
}

// StoreIn implements Reading.
func (e *Elections) StoreIn(readings *Readings) { readings.Elections = e }

// Controller is a node that can be the active controller.
type Controller struct {
	ID     int32
	Active bool
	// UncleanDefault is unknown for one that is not a broker too, as only brokers answer clients.
	UncleanDefault maybe.Of[bool]
}
