package history

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// How long falling out of sync counts towards flapping.
const episodeWindow = 30 * time.Minute

// Churn counts how a broker's replicas have left and rejoined ISRs.
type Churn struct {
	Shrinks int64
	Expands int64
	// An episode lasts from a first shrink until the broker is wholly in sync again.
	InEpisode bool
	// Episodes holds when each recent one began.
	Episodes []Time
}

// isrChanges holds, by broker, what changed between two readings.
type isrChanges map[int32]isrChange

type isrChange struct {
	shrinks int64
	expands int64
}

func (c Churn) advance(change isrChange, outOfSync bool, now Time) Churn {
	c.Shrinks += change.shrinks
	c.Expands += change.expands

	expired := func(start Time) bool { return now.Sub(start) > episodeWindow }
	c.Episodes = slices.DeleteFunc(slices.Clone(c.Episodes), expired)
	if change.shrinks > 0 && !c.InEpisode {
		c.InEpisode = true
		c.Episodes = append(c.Episodes, now)
	}
	if !outOfSync {
		c.InEpisode = false
	}
	return c
}

// comparableWith reports whether a difference from the last metadata is a real
// change. Brokers learn at different times, so two of them can disagree although
// nothing changed. The death of the broker that gave the last one is real.
func (r Replication) comparableWith(from string, topology *cluster.Topology) bool {
	diedSince := func(b cluster.Broker) bool { return b.Address == r.MetadataFrom && !b.Up }
	return from == r.MetadataFrom || slices.ContainsFunc(topology.Brokers, diedSince)
}

// changesIn counts the replicas that left or rejoined an ISR. One that a
// reassignment adds or removes does neither.
func (r Replication) changesIn(topology *cluster.Topology) isrChanges {
	changes := isrChanges{}
	for _, topic := range topology.Topics {
		isrs := r.ISRs[topic.Key()]
		for number := range min(len(isrs), len(topic.Partitions)) {
			for _, id := range isrs[number] {
				if topic.Partitions[number].OutOfSync(id) {
					change := changes[id]
					change.shrinks++
					changes[id] = change
				}
			}
		}
	}

	for key, last := range r.Incomplete {
		topic := topology.Topic(key.Topic.Name)
		partition := topic.Partition(key.Partition)
		if partition == nil || topic.Key() != key.Topic {
			continue
		}
		for _, id := range last.OutOfSync {
			if slices.Contains(partition.ISR, id) {
				change := changes[id]
				change.expands++
				changes[id] = change
			}
		}
	}
	return changes
}

func (r Replication) brokersOutOfSync() map[int32]bool {
	outOfSync := map[int32]bool{}
	for _, partition := range r.Incomplete {
		for _, id := range partition.OutOfSync {
			outOfSync[id] = true
		}
	}
	return outOfSync
}
