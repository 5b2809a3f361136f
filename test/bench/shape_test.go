//go:build bench

package bench

import (
	"context"
	"iter"
	"sync"
	"testing"
	"time"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/internal/wait"
	"example.com/kafka-lookout/test/harness"
)

// shape describes a simulated cluster. Unless it is busy, nearly every group is stalled.
type shape struct {
	name                                       string
	brokers, topics, partitionsOfTopic, groups int
	// A group has one topic and one member unless these say more.
	topicsOfGroup, members int
	latency                time.Duration
	// busy has transactions, and every log and commit moves between two polls.
	busy bool
}

func (s shape) build(b *testing.B) *harness.Simulated {
	sim := harness.Simulate(b, simulator.Options{Brokers: s.brokers, Racks: []string{"a", "b", "c"}, Latency: s.latency, SessionTimeout: 9 * time.Second})
	sim.CreateTopic("__consumer_offsets", simulator.Spread(50, 3, s.brokers, 0), nil)
	for topic := range s.topics {
		sim.CreateTopic(topicName(topic), simulator.Spread(s.partitionsOfTopic, 3, s.brokers, topic*s.partitionsOfTopic), map[string]string{"min.insync.replicas": "2"})
	}
	for group := range s.groups {
		var names []string
		for topic := range s.topicsReadBy(group) {
			names = append(names, topicName(topic))
		}
		sim.SetMembers(groupName(group), "classic", max(1, s.members), names...)
	}
	s.advance(sim, 1)
	if s.busy {
		sim.CreateTopic("__transaction_state", simulator.Spread(50, 3, s.brokers, 0), nil)
		var traffic sync.WaitGroup
		traffic.Go(func() { s.keepAdvancing(b.Context(), sim) })
		b.Cleanup(traffic.Wait)
	}
	return sim
}

func (s shape) topicsReadBy(group int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < max(1, s.topicsOfGroup) && yield((group+i)%s.topics); {
			i++
		}
	}
}

// advance writes to every partition, and has each group commit a little short of the end.
func (s shape) advance(sim *harness.Simulated, round int) {
	written := func(topic, partition int) int { return 1000003 + 7919*topic + 104729*partition }
	for topic := range s.topics {
		for partition := range s.partitionsOfTopic {
			sim.Cluster.Produce(topicName(topic), int32(partition), written(topic, partition))
		}
	}
	for group := range s.groups {
		for topic := range s.topicsReadBy(group) {
			for partition := range s.partitionsOfTopic {
				sim.Cluster.Commit(groupName(group), topicName(topic), int32(partition), int64(round*written(topic, partition)-group%13))
			}
		}
	}
}

func (s shape) keepAdvancing(ctx context.Context, sim *harness.Simulated) {
	for round := 2; wait.For(ctx, quickCycle/2); round++ {
		s.advance(sim, round)
	}
}
