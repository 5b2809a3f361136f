package poll

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// liveness sends requests to brokers, and gives up on a broker as soon as it fails a ping.
type liveness struct {
	mu    sync.Mutex
	links map[string]link
}

// link is our contact with one address. Its context ends when a ping fails.
type link struct {
	alive context.Context
	lose  context.CancelCauseFunc
}

// request is what a source asks of one broker.
type request func(context.Context, cluster.Broker) error

func newLiveness() *liveness { return &liveness{links: map[string]link{}} }

// askEach runs a request for every broker at once, and returns the first error.
func (l *liveness) askEach(ctx context.Context, brokers []cluster.Broker, ask request) error {
	var group errgroup.Group
	for _, broker := range brokers {
		group.Go(func() error { return l.ask(ctx, broker, ask) })
	}
	return group.Wait()
}

// askAny tries a second broker if the first fails, as that may be its own fault.
func (l *liveness) askAny(ctx context.Context, topology *cluster.Topology, ask request) error {
	brokers := l.answering(topology)
	err := l.ask(ctx, brokers[0], ask)
	if err == nil || kafka.Denied(err) || kafka.Unsupported(err) || len(brokers) == 1 {
		return err
	}
	return l.ask(ctx, brokers[1], ask)
}

func (l *liveness) ask(ctx context.Context, broker cluster.Broker, ask request) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	alive := l.link(broker.Address).alive
	giveUp := func() { cancel(context.Cause(alive)) }
	if alive.Err() != nil {
		giveUp()
	}
	stop := context.AfterFunc(alive, giveUp)
	defer stop()

	return ask(ctx, broker)
}

// answering returns the live brokers that did not fail their last ping, or all
// live ones if that leaves none.
func (l *liveness) answering(topology *cluster.Topology) []cluster.Broker {
	failed := func(b cluster.Broker) bool { return l.failure(b.Address) != nil }
	brokers := slices.DeleteFunc(topology.LiveBrokers(), failed)
	if len(brokers) == 0 {
		return topology.LiveBrokers()
	}
	return brokers
}

// failure returns why an address is given up on, or nil.
func (l *liveness) failure(address string) error { return context.Cause(l.link(address).alive) }

// recordPing cancels the requests to an address that failed, or lets them through again.
func (l *liveness) recordPing(address string, err error) {
	if err != nil {
		l.link(address).lose(fmt.Errorf("the broker failed its last ping (%w)", err))
		return
	}
	if l.failure(address) != nil {
		l.retain(func(other string) bool { return other != address })
	}
}

func (l *liveness) link(address string) link {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, exists := l.links[address]; !exists {
		alive, lose := context.WithCancelCause(context.Background())
		l.links[address] = link{alive: alive, lose: lose}
	}
	return l.links[address]
}

// retain forgets every address that keep rejects.
func (l *liveness) retain(keep func(address string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.links, func(address string, _ link) bool { return !keep(address) })
}
