package risk

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// Gate says what stands against stopping some nodes now, as far as one reading can tell.
type Gate struct {
	Impact *Impact
	// Broken lists topics with partitions already offline or under min ISR.
	Broken []string
	// BrokenExpendable lists those that the policy can do without, which stand against nothing.
	BrokenExpendable []string
	// NoQuorum is set if there is none as it is, and StopsQuorum if too few controllers would be left.
	NoQuorum    bool
	StopsQuorum bool

	// These hold other nodes than those to be stopped.
	DownBrokers      []int32
	OutOfSyncBrokers []int32
	MissingVoters    []int32

	// ShortTopics and TooFewVoters would stand against it even with every node up and in sync.
	ShortTopics  []*model.Topic
	TooFewVoters bool
}

// NewGate predicts the loss of the nodes, which are brokers or controllers. The model must be connected.
func NewGate(m *model.Model, nodes []int32) Gate {
	gate := Gate{Impact: Without(m.Inventory, nodes), NoQuorum: m.Quorum.Lost()}
	gate.judgeTopics(m, nodes)
	gate.judgeBrokers(m, nodes)
	gate.judgeVoters(m, nodes)
	return gate
}

// Unsafe reports whether harm is certain, or the cluster is not whole.
func (g Gate) Unsafe() bool {
	notReady := len(g.DownBrokers) + len(g.OutOfSyncBrokers) + len(g.MissingVoters)
	return g.Impact.Harmful() || len(g.Broken) > 0 || g.NoQuorum || g.StopsQuorum || notReady > 0
}

func (g *Gate) judgeTopics(m *model.Model, nodes []int32) {
	for i := range m.Topics {
		topic := &m.Topics[i]
		if topic.Probe() {
			continue
		}
		if topic.Terms.Expendable {
			if topic.HasOutage() {
				g.BrokenExpendable = append(g.BrokenExpendable, topic.Name)
			}
			continue
		}
		if topic.HasOutage() {
			g.Broken = append(g.Broken, topic.Name)
		}

		isShort := func(p cluster.Partition) bool {
			mayBeMoving := p.Reassigning() || m.Topology.ReassignmentsUnanswered && !p.FullISR()
			return !mayBeMoving && !EnoughReplicas(m.Topology, p.Replicas, topic.Config.Value.MinISR, nodes)
		}
		if slices.ContainsFunc(topic.Partitions, isShort) {
			g.ShortTopics = append(g.ShortTopics, topic)
		}
	}
}

// EnoughReplicas reports whether a partition with these replicas, all in sync, would take acks=all after a loss.
func EnoughReplicas(topology *cluster.Topology, replicas []int32, minISR int, lost []int32) bool {
	left := 0
	for _, id := range replicas {
		if !slices.Contains(lost, id) {
			left++
		}
	}
	needed := topology.MinISR(&cluster.Partition{Replicas: replicas}, cluster.TopicConfig{MinISR: minISR})
	return left >= max(needed, 1)
}

func (g *Gate) judgeBrokers(m *model.Model, nodes []int32) {
	for _, broker := range m.Brokers {
		switch {
		case slices.Contains(nodes, broker.ID):
		case !broker.Up && broker.Load.IsExpendable():
		case !broker.Up:
			g.DownBrokers = append(g.DownBrokers, broker.ID)
		case broker.Load.OutOfSync > broker.Load.ExpendableOutOfSync:
			g.OutOfSyncBrokers = append(g.OutOfSyncBrokers, broker.ID)
		}
	}
}

func (g *Gate) judgeVoters(m *model.Model, nodes []int32) {
	others := 0
	for _, voter := range m.Quorum.Voters {
		if slices.Contains(nodes, voter.ID) {
			continue
		}
		others++
		if !voter.Following || isSilentBroker(m, voter.ID) {
			g.MissingVoters = append(g.MissingVoters, voter.ID)
		}
	}

	if stopsVoter := others < len(m.Quorum.Voters); stopsVoter {
		g.StopsQuorum = others-len(g.MissingVoters) < m.Quorum.Majority()
		g.TooFewVoters = others < m.Quorum.Majority()
	}
}

// isSilentBroker tells of a stopped voter before the leader has missed it, if it is a broker too.
func isSilentBroker(m *model.Model, id int32) bool {
	return slices.ContainsFunc(m.Brokers, func(b model.Broker) bool {
		return b.ID == id && maybe.Is(b.Reachable, false)
	})
}
