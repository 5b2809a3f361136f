package poll

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// SourceBrokers names the pings.
const SourceBrokers = "brokers"

const (
	pingTimeout = 4 * time.Second
	// Kafka gives up on a broker after 9 seconds, or after 18 with ZooKeeper. A controller's failover adds to that.
	longestSession = 30 * time.Second
)

type pinger interface {
	Ping(ctx context.Context, address string) (kafka.Metadata, error)
}

// pingSource pings every broker. With the controller down, Kafka goes on
// listing a dead broker as in sync, and only this shows the truth.
type pingSource struct {
	kafka    pinger
	interval time.Duration
	brokers  *liveness
}

func (s *pingSource) schedule() schedule {
	return schedule{
		name:            SourceBrokers,
		interval:        s.interval,
		dueEarly:        brokersChanged,
		withoutMetadata: true,
		essential:       true,
	}
}

func brokersChanged(before, after cluster.Readings) bool {
	return before.Topology != nil && !slices.Equal(before.Topology.Brokers, after.Topology.Brokers)
}

func brokerFellSilent(before, after cluster.Readings) bool {
	if after.Topology == nil || before.Pings == after.Pings {
		return false
	}
	return slices.ContainsFunc(after.Topology.Brokers, func(broker cluster.Broker) bool {
		return before.Pings.Reachable(broker).Or(false) && !after.Pings.Reachable(broker).Or(true)
	})
}

// expectsFencing reports whether Kafka still lists a broker that has lately stopped answering.
func expectsFencing(known state) bool {
	now := history.TimeOf(time.Now())
	return slices.ContainsFunc(known.memory.Replication.Brokers, func(broker history.Broker) bool {
		return broker.Up && now.Sub(broker.SilentSince) < longestSession
	})
}

func (s *pingSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	if known.Topology == nil {
		return nil, errNoMetadata
	}
	ctx, cancel := withTimeout(ctx, pingTimeout)
	defer cancel()

	pings := &cluster.Pings{Replies: map[string]cluster.Ping{}}
	brokers := known.memory.Replication.Brokers
	errs := make([]error, len(brokers))
	var mu sync.Mutex
	var wg sync.WaitGroup
	for i, broker := range brokers {
		if broker.Address == "" {
			continue // It was down before we started.
		}
		wg.Go(func() {
			reply, err := ping(ctx, s.kafka, broker.Address, maybe.Known(known.Topology.ClusterID))
			s.brokers.recordPing(broker.Address, err)
			mu.Lock()
			defer mu.Unlock()
			pings.Replies[broker.Address] = reply
			errs[i] = err
		})
	}
	wg.Wait()

	if pings.AnyAnswered() {
		return pings, nil
	}
	const advice = "check advertised.listeners, and that this host can reach them"
	return pings, fmt.Errorf("no broker answers at its advertised address; %s: %w", advice, cmp.Or(errs...))
}

// ping refuses an answer from another cluster than the expected one, which may have taken over the address.
func ping(ctx context.Context, k pinger, address string, clusterID maybe.Of[string]) (cluster.Ping, error) {
	reply, err := k.Ping(ctx, address)
	if err != nil {
		return cluster.Ping{}, err
	}
	if clusterID.Known && reply.ClusterID != clusterID.Value {
		return cluster.Ping{}, fmt.Errorf("%s now belongs to another cluster", address)
	}
	return cluster.Ping{Answered: true, Lists: reply.Brokers, UsesZooKeeper: reply.UsesZooKeeper}, nil
}
