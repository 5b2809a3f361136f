package model

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Failover is what decides whether a lost broker's partitions get other leaders.
// Its zero value stands for controllers that no loss of brokers can stop.
type Failover struct {
	// NoQuorum is set if there is no controller to elect a leader or change an ISR.
	NoQuorum bool
	// Silent holds, without a quorum, the brokers that Kafka still lists although they do not answer.
	Silent []int32
	// Voters holds the brokers that are following voters too, of which SpareVoters can be lost.
	Voters      []int32
	SpareVoters int

	elections *cluster.Elections
}

func newFailover(snapshot Snapshot) Failover {
	readings := snapshot.Readings
	if readings.Topology == nil {
		return Failover{}
	}
	quorum := NewQuorum(snapshot.Readings.Quorum, &snapshot.Memory)
	failover := Failover{NoQuorum: quorum.Lost(), elections: readings.Elections}

	if failover.NoQuorum {
		for _, broker := range readings.Topology.LiveBrokers() {
			if maybe.Is(readings.Pings.Reachable(broker), false) {
				failover.Silent = append(failover.Silent, broker.ID)
			}
		}
		return failover
	}

	spare := quorum.SpareVoters.Value
	for _, voter := range quorum.Voters {
		broker, isBroker := readings.Topology.Broker(voter.ID)
		switch {
		case !isBroker || !voter.Following:
		case maybe.Is(readings.Pings.Reachable(broker), false):
			spare-- // The leader takes some seconds to miss it.
		default:
			failover.Voters = append(failover.Voters, voter.ID)
		}
	}
	if len(failover.Voters) > 0 {
		failover.SpareVoters = spare
	}
	return failover
}

func (f Failover) equal(other Failover) bool {
	return f.NoQuorum == other.NoQuorum &&
		slices.Equal(f.Silent, other.Silent) &&
		slices.Equal(f.Voters, other.Voters) &&
		f.SpareVoters == other.SpareVoters &&
		f.elections == other.elections
}

// Survives reports whether a quorum would be left after a loss.
func (f Failover) Survives(isLost func(node int32) bool) bool {
	lost := 0
	for _, id := range f.Voters {
		if isLost(id) {
			lost++
		}
	}
	return !f.NoQuorum && (lost == 0 || lost <= f.SpareVoters)
}

// Eligible returns a partition's eligible leader replicas.
func (f Failover) Eligible(partition cluster.PartitionKey) []int32 {
	if f.elections == nil {
		return nil
	}
	return f.elections.Eligible[partition]
}

// Unclean says whether the controller that is active after a loss would hold an unclean election for a topic.
func (f Failover) Unclean(config cluster.TopicConfig, isLost func(node int32) bool) maybe.Of[bool] {
	if f.elections != nil && f.elections.NeverUnclean {
		return maybe.Known(false)
	}
	if !config.UncleanInherited {
		return maybe.Known(config.UncleanElection)
	}
	if f.elections == nil {
		return maybe.Of[bool]{}
	}

	var successors []maybe.Of[bool]
	for _, controller := range f.elections.Controllers {
		if isLost(controller.ID) {
			continue
		}
		if controller.Active {
			return controller.UncleanDefault
		}
		successors = append(successors, controller.UncleanDefault)
	}
	if distinct := slices.Compact(successors); len(distinct) == 1 {
		return distinct[0]
	}
	return maybe.Of[bool]{}
}
