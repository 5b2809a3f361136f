package poll

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// churnTracker counts replicas leaving and rejoining ISRs. Its zero value is ready.
type churnTracker struct {
	brokers map[int32]*brokerChurn
}

type brokerChurn struct {
	shrinks, expands uint64
	// An episode lasts from a first shrink until the broker is wholly in sync again.
	inEpisode bool
	episodes  []time.Time
}

func (c *churnTracker) of(broker int32) *brokerChurn {
	if c.brokers == nil {
		c.brokers = map[int32]*brokerChurn{}
	}
	if c.brokers[broker] == nil {
		c.brokers[broker] = &brokerChurn{}
	}
	return c.brokers[broker]
}

func (c *churnTracker) compare(before, now *cluster.Topology, at time.Time) {
	if before == now {
		return
	}
	for id, load := range before.Load(before.Topics...) {
		if load.OutOfSync == 0 {
			c.of(id).inEpisode = false
		}
	}
	for _, topic := range now.Topics {
		old := before.Topic(topic.Name)
		if old == nil || old.ID != topic.ID {
			continue
		}
		for i := range min(len(old.Partitions), len(topic.Partitions)) {
			c.comparePartition(old.Partitions[i], topic.Partitions[i], at)
		}
	}
}

// A replica that a reassignment adds or removes is neither a shrink nor an expansion.
func (c *churnTracker) comparePartition(before, now cluster.Partition, at time.Time) {
	for _, id := range before.ISR {
		if now.OutOfSync(id) {
			churn := c.of(id)
			churn.shrinks++
			if !churn.inEpisode {
				churn.inEpisode, churn.episodes = true, append(churn.episodes, at)
			}
		}
	}
	for _, id := range now.ISR {
		if before.OutOfSync(id) {
			c.of(id).expands++
		}
	}
}

// report gives the counts for these brokers, and forgets all others.
func (c *churnTracker) report(brokers []cluster.Broker, at time.Time) map[int32]cluster.Churn {
	kept := make(map[int32]*brokerChurn, len(brokers))
	report := make(map[int32]cluster.Churn, len(brokers))
	for _, broker := range brokers {
		churn := c.of(broker.ID)
		churn.episodes = slices.DeleteFunc(churn.episodes, func(start time.Time) bool { return at.Sub(start) > cluster.EpisodeWindow })
		kept[broker.ID] = churn
		report[broker.ID] = cluster.Churn{Shrinks: churn.shrinks, Expands: churn.expands, Episodes: len(churn.episodes)}
	}
	c.brokers = kept
	return report
}
