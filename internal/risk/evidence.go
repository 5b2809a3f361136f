package risk

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/model"
)

const (
	// The leader holds a fetch for up to this long, and may credit it to a node that has died meanwhile.
	longestFetchWait = 500 * time.Millisecond

	// ReadingsApart is the pause between two readings in which every live node fetches past that wait,
	// and a broker that was told to stop leaves its ISRs.
	ReadingsApart = 3 * longestFetchWait

	// However long the first reading took, an older sign of life is none. Voters give up on a leader as soon.
	oldestEvidence = 2 * time.Second
)

// Agree reports whether two connected readings show the same active controller, brokers, replicas and ISRs.
// Partition leaders may differ, as they do for a while after any restart.
func Agree(first, second *model.Model) bool {
	samePartition := func(a, b cluster.Partition) bool {
		return slices.Equal(a.Replicas, b.Replicas) && slices.Equal(a.ISR, b.ISR)
	}
	sameTopic := func(a, b *cluster.Topic) bool {
		return a.Key() == b.Key() && slices.EqualFunc(a.Partitions, b.Partitions, samePartition)
	}
	sameVoter := func(a, b cluster.Voter) bool { return a.ID == b.ID && a.Following == b.Following }

	return first.Topology.ClusterID == second.Topology.ClusterID &&
		first.Quorum.Leader == second.Quorum.Leader &&
		slices.EqualFunc(first.Quorum.Voters, second.Quorum.Voters, sameVoter) &&
		slices.Equal(first.Topology.Brokers, second.Topology.Brokers) &&
		slices.EqualFunc(neededTopics(first), neededTopics(second), sameTopic)
}

// neededTopics leaves out the expendable ones, which may come and go all day.
func neededTopics(m *model.Model) []*cluster.Topic {
	var needed []*cluster.Topic
	for i := range m.Topics {
		if !m.Topics[i].Terms.Expendable {
			needed = append(needed, m.Topics[i].Topic)
		}
	}
	return needed
}

// NotCaughtUp returns the nodes that have not reached the end of the metadata log between two readings that agree.
// It is the only sign of life that a separate controller gives us.
// Under ZooKeeper and before Kafka 3.3 there is no such evidence, and it returns none.
func NotCaughtUp(first, second *model.Model, lost []int32) []int32 {
	caughtUpAt := second.Quorum.CaughtUpAt
	if caughtUpAt == nil {
		return nil
	}
	leader := second.Quorum.Leader.Value
	afterFirst := first.Quorum.CaughtUpAt[leader] + longestFetchWait.Milliseconds()
	since := max(afterFirst, caughtUpAt[leader]-oldestEvidence.Milliseconds())

	hasCaughtUp := func(id int32) bool { return caughtUpAt[id] > since }
	return slices.DeleteFunc(mustCatchUp(second, lost), hasCaughtUp)
}

// mustCatchUp returns the voters and KRaft brokers that would be left, and the broker whose ISRs we rely on.
func mustCatchUp(m *model.Model, lost []int32) []int32 {
	var nodes []int32
	for _, voter := range m.Quorum.Voters {
		if !slices.Contains(lost, voter.ID) {
			nodes = append(nodes, voter.ID)
		}
	}

	// The leader knows at least the broker that forwarded the question, unless a proxy has renumbered them.
	isKnown := func(b model.Broker) bool { return m.Quorum.CaughtUpAt[b.ID] != 0 }
	if !slices.ContainsFunc(m.Brokers, isKnown) {
		return nodes
	}
	for _, broker := range m.Brokers {
		isLeft := broker.Up && !slices.Contains(lost, broker.ID)
		matters := broker.GaveMetadata || isLeft
		if matters && !broker.UsesZooKeeper {
			nodes = append(nodes, broker.ID)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// LacksVoterEvidence reports whether a voter is to be stopped while nothing can show that another is alive.
// Before Kafka 3.3 that holds for every voter that is not a broker too.
func LacksVoterEvidence(m *model.Model, lost []int32) bool {
	isLost := func(voter cluster.Voter) bool { return slices.Contains(lost, voter.ID) }
	isUnseen := func(voter cluster.Voter) bool {
		_, isBroker := m.Topology.Broker(voter.ID)
		return !isBroker && !isLost(voter)
	}
	voters := m.Quorum.Voters
	return m.Quorum.CaughtUpAt == nil && slices.ContainsFunc(voters, isLost) && slices.ContainsFunc(voters, isUnseen)
}
