package cluster

import "slices"

// NoLeader is the leader of an offline partition.
const NoLeader int32 = -1

// Partition is the placement of one partition.
type Partition struct {
	Leader   int32
	Replicas []int32
	// ISR holds only replicas that can serve. Kafka's own list may keep a dead one.
	ISR []int32
	// Missing is nil for most partitions, which keeps them small.
	Missing *MissingReplicas
}

// MissingReplicas says why replicas are not in the ISR.
type MissingReplicas struct {
	// Offline replicas are on a dead broker or a failed disk.
	Offline []int32
	// Adding replicas are still being copied by a reassignment.
	Adding      []int32
	Reassigning bool
}

// Offline reports whether the partition has no leader.
func (p Partition) Offline() bool { return p.Leader == NoLeader }

// Reassigning reports whether a reassignment is under way.
func (p Partition) Reassigning() bool { return p.missing().Reassigning }

// Adding returns the replicas that a reassignment has yet to fill.
func (p Partition) Adding() []int32 { return p.missing().Adding }

// ReplicationFactor leaves out the replicas that are being added.
func (p Partition) ReplicationFactor() int { return len(p.Replicas) - len(p.Adding()) }

// FullISR reports whether every replica is in sync, those being added included.
func (p Partition) FullISR() bool { return len(p.ISR) >= len(p.Replicas) }

// UnderReplicated reports whether there are fewer copies than there should be.
func (p Partition) UnderReplicated() bool {
	return p.Offline() || len(p.ISR) < p.ReplicationFactor()
}

// OutOfSync reports whether the broker holds a replica that should be in the ISR and is not.
func (p Partition) OutOfSync(broker int32) bool {
	return !slices.Contains(p.ISR, broker) &&
		slices.Contains(p.Replicas, broker) &&
		!slices.Contains(p.Adding(), broker)
}

// ReplicaOffline reports whether the broker's replica is known to be dead.
func (p Partition) ReplicaOffline(broker int32) bool {
	return slices.Contains(p.missing().Offline, broker)
}

// LiveOutsideISR reports whether the broker holds a replica that is neither in the ISR nor known to be dead.
func (p Partition) LiveOutsideISR(broker int32) bool {
	return slices.Contains(p.Replicas, broker) && !slices.Contains(p.ISR, broker) && !p.ReplicaOffline(broker)
}

// Preferred returns the first replica, or NoLeader if Kafka names none.
func (p Partition) Preferred() int32 {
	if len(p.Replicas) == 0 {
		return NoLeader
	}
	return p.Replicas[0]
}

// LeaderIsPreferred reports whether the first replica leads.
func (p Partition) LeaderIsPreferred() bool { return !p.Offline() && p.Leader == p.Preferred() }

// Equal reports whether both are placed alike, and in the same state.
func (p Partition) Equal(other Partition) bool {
	return p.Leader == other.Leader &&
		slices.Equal(p.Replicas, other.Replicas) &&
		slices.Equal(p.ISR, other.ISR) &&
		p.Reassigning() == other.Reassigning() &&
		slices.Equal(p.Adding(), other.Adding()) &&
		slices.Equal(p.missing().Offline, other.missing().Offline)
}

func (p Partition) missing() MissingReplicas {
	if p.Missing == nil {
		return MissingReplicas{}
	}
	return *p.Missing
}
