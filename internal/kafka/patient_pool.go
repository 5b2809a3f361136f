package kafka

import (
	"context"
	"fmt"
	"maps"
	"sync"
)

// NewPatientPool returns a pool for requests that can block one of a broker's few
// handler threads, as DescribeConfigs does while ZooKeeper is down. Hanging up does
// not free the thread, so asking again and again would stop the broker. This pool
// has at most one request outstanding on each broker. When the caller gives up, the
// pool goes on waiting for the reply in the background.
func (c *Client) NewPatientPool() *Pool {
	lifetime, abortAll := context.WithCancel(context.Background())

	pool := c.NewPool()
	pool.gate = &requestGate{
		lifetime: lifetime,
		abortAll: abortAll,
		slots:    map[string]chan struct{}{},
	}
	return pool
}

// requestGate lets one request at a time through to each address.
type requestGate struct {
	// Requests run until lifetime ends, whatever their callers' deadlines.
	lifetime context.Context
	abortAll context.CancelFunc

	mu sync.Mutex
	// An address's channel is full while a request to it is outstanding.
	slots map[string]chan struct{}
}

func (g *requestGate) slot(address string) chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()

	if g.slots[address] == nil {
		g.slots[address] = make(chan struct{}, 1)
	}
	return g.slots[address]
}

// retain forgets the addresses that keep rejects, unless a request to them is outstanding.
func (g *requestGate) retain(keep func(address string) bool) {
	g.mu.Lock()
	defer g.mu.Unlock()

	maps.DeleteFunc(g.slots, func(address string, slot chan struct{}) bool {
		return len(slot) == 0 && !keep(address)
	})
}

// sendThroughGate waits until no request to the address is outstanding, and then calls
// send. It returns when the context ends, even though send may still be running.
func sendThroughGate[Reply any](
	ctx context.Context,
	gate *requestGate,
	address, api string,
	send func(context.Context) (Reply, error),
) (Reply, error) {
	var none Reply

	slot := gate.slot(address)
	select {
	case slot <- struct{}{}:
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
		reply, err := send(gate.lifetime)
		<-slot
		done <- outcome{reply: reply, err: err}
	}()

	select {
	case result := <-done:
		return result.reply, result.err
	case <-ctx.Done():
		return none, describe(api, address, context.Cause(ctx))
	}
}
