package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Gate answers whether some brokers may be stopped now. It errs toward no.
type Gate struct {
	Impact *Impact
	// Broken lists topics with partitions already offline or under min ISR.
	Broken []string
	// StopsQuorum is set if the brokers are controllers too, and too few would be left.
	StopsQuorum bool
	// Doubts says what could not be seen.
	Doubts []string
}

// Unsafe reports whether harm is certain, or the cluster is hurt already.
func (g Gate) Unsafe() bool {
	return len(g.Impact.Topics)+len(g.Impact.HaltedGroups)+len(g.Broken) > 0 || g.StopsQuorum
}

// Judge predicts the loss of the brokers, on a snapshot that has a topology.
func Judge(snapshot *cluster.Snapshot, brokers []int32) Gate {
	gate := Gate{Impact: Without(snapshot.State, brokers), Doubts: snapshot.Blindness()}
	for i := range snapshot.Topology.Topics {
		topic := &snapshot.Topology.Topics[i]
		if health := snapshot.Health(topic); health.Offline+health.UnderMinISR > 0 && !topic.Probe() {
			gate.Broken = append(gate.Broken, topic.Name)
		}
	}
	if quorum := snapshot.Quorum; quorum != nil {
		spare := quorum.Spare()
		for _, voter := range quorum.Voters {
			if voter.Following && slices.Contains(brokers, voter.ID) {
				spare--
				gate.StopsQuorum = spare < 0
			}
		}
	}
	if len(gate.Doubts) == 0 && gate.Impact.Unknown() {
		gate.Doubts = append(gate.Doubts, "some topics changed while they were being read")
	}
	return gate
}

// GateSources names the sources that Judge relies on.
func GateSources() []string {
	return []string{cluster.SourceBrokers, cluster.SourceConfigs, cluster.SourceOffsets, cluster.SourceRights, cluster.SourceQuorum}
}
