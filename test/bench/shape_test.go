//go:build bench

package bench

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// shape describes a simulated cluster. Unless it is busy, nearly every group is stalled.
type shape struct {
	name              string
	brokers           int
	topics            int
	partitionsOfTopic int
	groups            int
	// A group has one topic and one member unless these say more.
	topicsOfGroup int
	members       int
	latency       time.Duration
	// A busy cluster has transactions, and every log and commit moves between two polls.
	busy bool
}

func (s shape) build(b *testing.B) *harness.Simulated {
	sim := harness.Simulate(b, simulator.Options{
		Brokers:        s.brokers,
		Racks:          []string{"a", "b", "c"},
		Latency:        s.latency,
		SessionTimeout: 9 * time.Second,
	})
	sim.CreateTopic("__consumer_offsets", simulator.Spread(50, 3, s.brokers, 0), nil)

	for topic := range s.topics {
		assignment := simulator.Spread(s.partitionsOfTopic, 3, s.brokers, topic*s.partitionsOfTopic)
		sim.CreateTopic(topicName(topic), assignment, map[string]string{"min.insync.replicas": "2"})
	}
	for group := range s.groups {
		var names []string
		for _, topic := range s.topicsReadBy(group) {
			names = append(names, topicName(topic))
		}
		sim.SetMembers(groupName(group), "classic", max(1, s.members), names...)
	}
	ends := s.skipAhead(sim)
	s.advance(sim, ends)

	if s.busy {
		sim.CreateTopic("__transaction_state", simulator.Spread(50, 3, s.brokers, 0), nil)
		var traffic sync.WaitGroup
		traffic.Go(func() { s.keepAdvancing(b.Context(), sim, ends) })
		b.Cleanup(traffic.Wait)
	}
	return sim
}

func (s shape) topicsReadBy(group int) []int {
	var numbers []int
	for i := range max(1, s.topicsOfGroup) {
		numbers = append(numbers, (group+i)%s.topics)
	}
	return numbers
}

// skipAhead gives offsets that are long and varied, as in production, so the page compresses no better.
// It returns the partitions' ends, topic by topic.
func (s shape) skipAhead(sim *harness.Simulated) []int64 {
	var ends []int64
	for topic := range s.topics {
		for partition := range s.partitionsOfTopic {
			end := int64(1000003 + 7919*topic + 104729*partition)
			sim.Skip(topicName(topic), int32(partition), end)
			ends = append(ends, end)
		}
	}
	return ends
}

// recordsPerRound is more than any lag, and fits a producer's default batch.
func recordsPerRound(topic, partition int) int {
	return distinctLags + (topic+partition)%100
}

// The groups take the lags from 0 up to, but not including, distinctLags in turn.
const distinctLags = 13

// lagOf is a group's lag on each of its partitions after a round.
func lagOf(group int) int {
	return group % distinctLags
}

// produce writes a batch to every partition. It keeps their ends, as a frozen leader takes nothing.
func (s shape) produce(sim *harness.Simulated, ends []int64) {
	for topic := range s.topics {
		name := topicName(topic)
		for partition := range s.partitionsOfTopic {
			records := recordsPerRound(topic, partition)
			accepted := sim.Cluster.Produce(name, int32(partition), records)
			if accepted {
				ends[topic*s.partitionsOfTopic+partition] += int64(records)
			}
		}
	}
}

// advance writes to every partition, and has each group commit a little short of the end.
func (s shape) advance(sim *harness.Simulated, ends []int64) {
	s.produce(sim, ends)

	for group := range s.groups {
		for _, topic := range s.topicsReadBy(group) {
			for partition := range s.partitionsOfTopic {
				end := ends[topic*s.partitionsOfTopic+partition]
				sim.Cluster.Commit(groupName(group), topicName(topic), int32(partition), end-int64(lagOf(group)))
			}
		}
	}
}

func (s shape) keepAdvancing(ctx context.Context, sim *harness.Simulated, ends []int64) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(quickCycle / 2):
			s.advance(sim, ends)
		}
	}
}

// verify checks every lag, or on a busy cluster that it is there.
func (s shape) verify(b *testing.B, page string) {
	lags := 0
	for line := range strings.Lines(page) {
		rest, found := strings.CutPrefix(line, `kafka_consumergroup_lag{consumergroup="service-group-`)
		if !found {
			continue
		}
		lags++

		number, _, _ := strings.Cut(rest, `"`)
		group, err := strconv.Atoi(number)
		if err != nil {
			b.Fatal("unknown group:", line)
		}
		if !s.busy && !strings.HasSuffix(line, fmt.Sprintf("} %d\n", lagOf(group))) {
			b.Fatal("wrong lag:", line)
		}
	}
	require.Equal(b, s.groups*max(1, s.topicsOfGroup)*s.partitionsOfTopic, lags)
}
