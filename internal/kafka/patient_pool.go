package kafka

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"
)

// A request that has gone unanswered for so long may have been lost.
const overdueAfter = 3 * time.Minute

// NewPatientPool returns a pool for requests that can block one of a broker's few
// handler threads, as DescribeConfigs does while ZooKeeper is down. Hanging up does
// not free the thread, so asking again and again would stop the broker. This pool
// sends each broker one request at a time. When the caller gives up, the pool goes on
// waiting for the reply in the background. One overdue request may be overtaken, so
// a broker never has more than two.
func (c *Client) NewPatientPool() *Pool {
	lifetime, abortAll := context.WithCancel(context.Background())

	pool := c.NewPool()
	pool.gate = &requestGate{
		lifetime: lifetime,
		abortAll: abortAll,
		slots:    map[string]requestSlots{},
	}
	return pool
}

// requestGate lets one request at a time through to each address.
type requestGate struct {
	// Requests run until lifetime ends, whatever their callers' deadlines.
	lifetime context.Context
	abortAll context.CancelFunc

	mu    sync.Mutex
	slots map[string]requestSlots
}

// requestSlots belong to one address. Each is full while a request holds it.
type requestSlots struct {
	current chan struct{}
	overdue chan struct{}
}

func (g *requestGate) slotsOf(address string) requestSlots {
	g.mu.Lock()
	defer g.mu.Unlock()

	if _, known := g.slots[address]; !known {
		g.slots[address] = requestSlots{current: make(chan struct{}, 1), overdue: make(chan struct{}, 1)}
	}
	return g.slots[address]
}

// hold keeps the current slot until the request has ended, or is overdue and can move to the other.
func (s requestSlots) hold(ended <-chan struct{}) {
	select {
	case <-ended:
		<-s.current
		return
	case <-time.After(overdueAfter):
	}

	select {
	case <-ended:
		<-s.current
	case s.overdue <- struct{}{}:
		<-s.current
		<-ended
		<-s.overdue
	}
}

// retain forgets the addresses that keep rejects, unless a request to them is outstanding.
func (g *requestGate) retain(keep func(address string) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()

	maps.DeleteFunc(g.slots, func(address string, slots requestSlots) bool {
		return len(slots.current) == 0 && len(slots.overdue) == 0 && !keep(address)
	})
}

// sendThroughGate waits for its turn at the address, and then calls
// send. It returns when the context ends, even though send may still be running.
func sendThroughGate[Reply any](
	ctx context.Context,
	gate *requestGate,
	address, api string,
	send func(context.Context) (Reply, error),
) (Reply, error) {
	var none Reply

	slots := gate.slotsOf(address)
	select {
	case slots.current <- struct{}{}:
	case <-ctx.Done():
		err := fmt.Errorf("an earlier request is still unanswered: %w", context.Cause(ctx))
		return none, describe(api, address, err)
	}

	type outcome struct {
		reply Reply
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		ended := make(chan struct{})
		var holding sync.WaitGroup
		holding.Go(func() { slots.hold(ended) })

		reply, err := send(gate.lifetime)
		close(ended)
		holding.Wait()
		done <- outcome{reply: reply, err: err}
	}()

	select {
	case result := <-done:
		return result.reply, result.err
	case <-ctx.Done():
		return none, describe(api, address, context.Cause(ctx))
	}
}
