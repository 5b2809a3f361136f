package history

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Outages says when a topic has lately had a partition offline or under min ISR.
type Outages struct {
	// Starts holds when each recent one began.
	Starts  []Time
	Ongoing bool
}

// refusingTopics returns those with such a partition now.
func (r Replication) refusingTopics(topology *cluster.Topology, configs *cluster.Configs) map[cluster.TopicKey]bool {
	refusing := map[cluster.TopicKey]bool{}
	for key := range r.Incomplete {
		partition := topology.Partition(key.Topic.Name, key.Partition)
		if topology.RefusesWrites(partition, configs.Topic(key.Topic.Name)) {
			refusing[key.Topic] = true
		}
	}
	return refusing
}

func followOutages(
	before map[cluster.TopicKey]Outages, refusing map[cluster.TopicKey]bool, at clock,
) map[cluster.TopicKey]Outages {
	isOld := func(start Time) bool { return at.now.Sub(start) > at.settings.Outage }
	next := map[cluster.TopicKey]Outages{}
	for topic, outages := range before {
		starts := slices.DeleteFunc(slices.Clone(outages.Starts), isOld)
		if len(starts) > 0 {
			next[topic] = Outages{Starts: starts}
		}
	}

	for topic := range refusing {
		outages := next[topic]
		outages.Ongoing = true
		if !before[topic].Ongoing {
			outages.Starts = append(outages.Starts, at.now)
		}
		next[topic] = outages
	}
	return next
}
