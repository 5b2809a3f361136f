package poll

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

const pingTimeout = 4 * time.Second

// reach knows which addresses answer, and whom each of them lists.
type reach struct {
	mu       sync.Mutex
	contacts map[string]*contact
}

type contact struct {
	pinged bool
	lists  []cluster.Broker
	// alive ends when a ping fails, and with it every request to the broker.
	alive context.Context
	lose  context.CancelCauseFunc
}

func newReach() *reach { return &reach{contacts: map[string]*contact{}} }

func newContact() *contact {
	alive, lose := context.WithCancelCause(context.Background())
	return &contact{alive: alive, lose: lose}
}

// pollBrokers pings every broker. With the controller down, Kafka goes on
// listing a dead broker as in sync, and only this shows the truth.
func (p *Poller) pollBrokers(ctx context.Context) error {
	known, _ := p.recall()
	if known.Topology == nil {
		return errNoMetadata
	}
	ctx, cancel := context.WithTimeoutCause(ctx, pingTimeout, fmt.Errorf("no answer within %s", pingTimeout))
	defer cancel()
	var wg sync.WaitGroup
	for _, broker := range known.Topology.Brokers {
		if broker.Address != "" {
			wg.Go(func() {
				reply, err := p.ping(ctx, p.brokers, broker.Address, known.Topology)
				p.reach.record(broker.Address, reply, err)
			})
		}
	}
	wg.Wait()
	if !slices.Contains(slices.Collect(maps.Values(p.reach.of(known.Topology.Brokers))), true) {
		return fmt.Errorf("no broker answers at its advertised address; check advertised.listeners, and that this host can reach them: %w",
			context.Cause(p.reach.alive(known.Topology.LiveBrokers()[0].Address)))
	}
	return nil
}

// ping returns the brokers that an address lists. Given a topology, it refuses
// an answer from another cluster, which may have taken over the address.
func (p *Poller) ping(ctx context.Context, s *source, address string, expected *cluster.Topology) ([]cluster.Broker, error) {
	reply, err := s.pool.Ping(ctx, address)
	if err != nil {
		return nil, err
	}
	if expected != nil && reply.ClusterID != expected.ClusterID {
		return nil, fmt.Errorf("%s now belongs to another cluster", address)
	}
	return reply.Brokers, nil
}

// eachBroker runs ask for every broker at once, and returns the first error.
// It gives up on a broker as soon as that one fails a ping.
func (p *Poller) eachBroker(ctx context.Context, brokers []cluster.Broker, ask func(context.Context, cluster.Broker) error) error {
	var group errgroup.Group
	for _, broker := range brokers {
		group.Go(func() error {
			ctx, cancel := context.WithCancelCause(ctx)
			defer cancel(nil)
			alive := p.reach.alive(broker.Address)
			giveUp := func() { cancel(context.Cause(alive)) }
			if alive.Err() != nil {
				giveUp()
			}
			defer context.AfterFunc(alive, giveUp)()
			return ask(ctx, broker)
		})
	}
	return group.Wait()
}

// askAnyBroker tries a second broker if the first fails, as that may be its own fault.
func (p *Poller) askAnyBroker(ctx context.Context, topology *cluster.Topology, ask func(context.Context, cluster.Broker) error) (err error) {
	brokers := p.answering(topology)
	for i := range min(2, len(brokers)) {
		if err = p.eachBroker(ctx, brokers[i:i+1], ask); err == nil || kafka.Denied(err) || kafka.Unsupported(err) {
			break
		}
	}
	return err
}

func (r *reach) alive(address string) context.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.contact(address).alive
}

func (r *reach) contact(address string) *contact {
	if r.contacts[address] == nil {
		r.contacts[address] = newContact()
	}
	return r.contacts[address]
}

func (r *reach) record(address string, lists []cluster.Broker, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil && r.contact(address).alive.Err() != nil {
		delete(r.contacts, address)
	}
	c := r.contact(address)
	c.pinged, c.lists = true, lists
	if err != nil {
		c.lose(fmt.Errorf("the broker failed its last ping (%w)", err))
	}
}

// of says which brokers answer. One that was not pinged yet is left out.
func (r *reach) of(brokers []cluster.Broker) map[int32]bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	reachable := make(map[int32]bool, len(brokers))
	for _, broker := range brokers {
		if c := r.contacts[broker.Address]; c != nil && c.pinged {
			reachable[broker.ID] = c.alive.Err() == nil
		} else if !broker.Up {
			reachable[broker.ID] = false
		}
	}
	return reachable
}

// votes counts, for each address, the answering brokers that list it.
func (r *reach) votes() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	votes := map[string]int{}
	for _, c := range r.contacts {
		for _, broker := range c.lists {
			votes[broker.Address]++
		}
	}
	return votes
}

func (r *reach) retain(keep func(address string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.contacts, func(address string, _ *contact) bool { return !keep(address) })
}
