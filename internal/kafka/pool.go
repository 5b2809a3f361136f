package kafka

import (
	"context"
	"sync"
)

// Pool keeps one source's connections, so that a slow source never holds up another.
type Pool struct {
	client *Client
	// gate is nil except in a patient pool.
	gate *requestGate

	mu   sync.Mutex
	idle map[string][]*conn
}

// NewPool returns an empty pool.
func (c *Client) NewPool() *Pool {
	return &Pool{client: c, idle: map[string][]*conn{}}
}

// Retain closes the idle connections to every address that keep rejects.
func (p *Pool) Retain(keep func(address string) bool) {
	if p.gate != nil {
		p.gate.retain(keep)
	}

	p.mu.Lock()
	defer p.mu.Unlock()

	for address, conns := range p.idle {
		if keep(address) {
			continue
		}
		for _, c := range conns {
			c.close()
		}
		delete(p.idle, address)
	}
}

// Close closes every idle connection, and aborts the requests that a patient pool still waits for.
func (p *Pool) Close() {
	if p.gate != nil {
		p.gate.abortAll()
	}
	p.Retain(func(string) bool { return false })
}

// takeOrConnect returns an idle connection, or else a new one.
func (p *Pool) takeOrConnect(ctx context.Context, address string) (*conn, error) {
	if c := p.take(address); c != nil {
		return c, nil
	}
	return p.client.connect(ctx, address)
}

// take returns the idle connection that was used last, or nil. It closes those that are too old.
func (p *Pool) take(address string) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()

	var usable []*conn
	for _, c := range p.idle[address] {
		if c.tooOld() {
			c.close()
			continue
		}
		usable = append(usable, c)
	}
	if len(usable) == 0 {
		delete(p.idle, address)
		return nil
	}

	last := len(usable) - 1
	p.idle[address] = usable[:last]
	return usable[last]
}

// put keeps a connection for the next request.
func (p *Pool) put(address string, c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[address] = append(p.idle[address], c)
}
