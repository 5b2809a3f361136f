package kafka

import (
	"context"
	"fmt"
)

// NewPatientPool returns a pool for requests that can block one of a broker's few
// handler threads, as DescribeConfigs does while ZooKeeper is down. Hanging up does
// not free the thread, so asking again and again would stop the broker. This pool
// keeps one request at most with each broker, and goes on waiting for it unseen.
func (c *Client) NewPatientPool() *Pool {
	p := c.NewPool()
	p.turns = map[string]chan struct{}{}
	p.lifetime, p.end = context.WithCancel(context.Background())
	return p
}

func inTurn[Reply any](ctx context.Context, p *Pool, address, api string, send func(context.Context) (Reply, error)) (none Reply, err error) {
	p.mu.Lock()
	if p.turns[address] == nil {
		p.turns[address] = make(chan struct{}, 1)
	}
	turn := p.turns[address]
	p.mu.Unlock()
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		return none, describe(api, address, fmt.Errorf("an earlier request is still unanswered: %w", context.Cause(ctx)))
	}

	var reply Reply
	done := make(chan error, 1)
	go func() {
		defer func() { <-turn }()
		var err error
		reply, err = send(p.lifetime)
		done <- err
	}()
	select {
	case err := <-done:
		return reply, err
	case <-ctx.Done():
		return none, describe(api, address, context.Cause(ctx))
	}
}
