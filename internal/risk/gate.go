package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/model"
)

// Gate says what stands against stopping some brokers now.
type Gate struct {
	Impact *Impact
	// Broken lists topics with partitions already offline or under min ISR.
	Broken []string
	// StopsQuorum is set if the brokers are controllers too, and too few would be left.
	StopsQuorum bool
}

// NewGate predicts the loss of the brokers. The model must be connected.
func NewGate(m *model.Model, brokers []int32) Gate {
	gate := Gate{Impact: Without(m.Inventory, brokers), StopsQuorum: stopsQuorum(m.Quorum, brokers)}
	for i := range m.Topics {
		topic := &m.Topics[i]
		isBroken := topic.Offline > 0 || topic.UnderMinISR.Or(0) > 0
		if isBroken && !topic.Probe() {
			gate.Broken = append(gate.Broken, topic.Name)
		}
	}
	return gate
}

// Unsafe reports whether harm is certain, or the cluster has an outage already.
func (g Gate) Unsafe() bool { return g.Impact.Harmful() || len(g.Broken) > 0 || g.StopsQuorum }

func stopsQuorum(quorum model.Quorum, brokers []int32) bool {
	lost := 0
	for _, voter := range quorum.Voters {
		if voter.Following && slices.Contains(brokers, voter.ID) {
			lost++
		}
	}
	return lost > 0 && lost > quorum.SpareVoters.Value
}
