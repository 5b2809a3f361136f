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
)

// Agree reports whether two connected readings show the same active controller, brokers, replicas and ISRs.
// Partition leaders may differ, as they do for a while after any restart.
func Agree(first, second *model.Model) bool {
	samePartition := func(a, b cluster.Partition) bool {
		return slices.Equal(a.Replicas, b.Replicas) && slices.Equal(a.ISR, b.ISR)
	}
	sameTopic := func(a, b cluster.Topic) bool {
		return a.Key() == b.Key() && slices.EqualFunc(a.Partitions, b.Partitions, samePartition)
	}
	sameVoter := func(a, b cluster.Voter) bool { return a.ID == b.ID && a.Following == b.Following }

	return first.Topology.ClusterID == second.Topology.ClusterID &&
		first.Quorum.Leader == second.Quorum.Leader &&
		slices.EqualFunc(first.Quorum.Voters, second.Quorum.Voters, sameVoter) &&
		slices.Equal(first.Topology.Brokers, second.Topology.Brokers) &&
		slices.EqualFunc(first.Topology.Topics, second.Topology.Topics, sameTopic)
}

// NotCaughtUp returns the voters and brokers, other than the lost ones, that have not reached the end of the metadata
// log between two readings that agree. It is the only sign of life that a separate controller gives us.
// Under ZooKeeper and before Kafka 3.3 there is no such evidence, and it returns none.
func NotCaughtUp(first, second *model.Model, lost []int32) []int32 {
	caughtUpAt := second.Quorum.CaughtUpAt
	if caughtUpAt == nil {
		return nil
	}
	since := first.Quorum.CaughtUpAt[first.Quorum.Leader.Value] + longestFetchWait.Milliseconds()

	var nodes []int32
	for _, voter := range second.Quorum.Voters {
		nodes = append(nodes, voter.ID)
	}
	// The leader knows at least the broker that forwarded the question, unless a proxy has renumbered them.
	isKnown := func(b model.Broker) bool { return caughtUpAt[b.ID] != 0 }
	if slices.ContainsFunc(second.Brokers, isKnown) {
		for _, broker := range second.Brokers {
			nodes = append(nodes, broker.ID)
		}
	}
	slices.Sort(nodes)

	return slices.DeleteFunc(slices.Compact(nodes), func(id int32) bool {
		return slices.Contains(lost, id) || caughtUpAt[id] > since
	})
}
