package kafka

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Pool keeps one source's connections, so that a slow source never holds up another.
type Pool struct {
	client *Client
	mu     sync.Mutex
	idle   map[string][]*conn

	// These are set in a patient pool.
	turns    map[string]chan struct{}
	lifetime context.Context
	end      func()
}

// NewPool returns an empty pool.
func (c *Client) NewPool() *Pool { return &Pool{client: c, idle: map[string][]*conn{}} }

// Retain closes the idle connections to every address that keep rejects.
func (p *Pool) Retain(keep func(address string) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.turns, func(address string, turn chan struct{}) bool { return len(turn) == 0 && !keep(address) })
	for address, conns := range p.idle {
		if !keep(address) {
			for _, c := range conns {
				c.close()
			}
			delete(p.idle, address)
		}
	}
}

// Close closes every idle connection.
func (p *Pool) Close() {
	if p.end != nil {
		p.end()
	}
	p.Retain(func(string) bool { return false })
}

// read runs an exchange that is safe to repeat. Brokers close idle connections,
// so a failure on an old one earns a second try on a new one.
func (p *Pool) read(ctx context.Context, address, api string, exchange func(*conn) error) error {
	old := p.take(address)
	err := p.exchange(ctx, old, address, api, exchange)
	if err != nil && old != nil && ctx.Err() == nil && !Unsupported(err) {
		err = p.exchange(ctx, nil, address, api, exchange)
	}
	return describe(api, address, err)
}

// exchange uses the given connection, or a new one, and keeps it if all went well.
func (p *Pool) exchange(ctx context.Context, c *conn, address, api string, exchange func(*conn) error) (err error) {
	if c == nil {
		if c, err = p.client.connect(ctx, address); err != nil {
			return err
		}
	}
	err = c.within(ctx, exchange)
	if !Unsupported(err) { // Such a request is never sent, and harms no connection.
		p.client.count(api)
	}
	if err != nil && !Unsupported(err) {
		c.close()
		p.Retain(func(other string) bool { return other != address })
		return err
	}
	p.put(address, c)
	return err
}

// maxVersion returns the newest version of an API that the broker speaks.
func (p *Pool) maxVersion(ctx context.Context, address string, api kmsg.Key) (version int16, err error) {
	c := p.take(address)
	if c == nil {
		if c, err = p.client.connect(ctx, address); err != nil {
			return 0, describe("ApiVersions", address, err)
		}
	}
	defer p.put(address, c)
	return c.maxVersions[api], nil
}

func (p *Pool) put(address string, c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle[address] = append(p.idle[address], c)
}

func (p *Pool) take(address string) *conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	conns := slices.DeleteFunc(p.idle[address], func(c *conn) bool {
		old := time.Since(c.openedAt) > connectionLifetime
		if old {
			c.close()
		}
		return old
	})
	p.idle[address] = conns
	if len(conns) == 0 {
		return nil
	}
	p.idle[address] = conns[:len(conns)-1]
	return conns[len(conns)-1]
}

func describe(api, address string, err error) error {
	if err == nil {
		return nil
	}
	if Denied(err) {
		return explain(api+" to "+address, err, missingRight(api, err))
	}
	return explain(api+" to "+address, err, "")
}

// ask sends a request that is safe to repeat, with one of sarama's methods.
func ask[Request, Reply any](ctx context.Context, p *Pool, address, api string, method func(*conn, Request) (Reply, error), request Request) (reply Reply, err error) {
	send := func(ctx context.Context) (reply Reply, err error) {
		err = p.read(ctx, address, api, func(c *conn) (err error) {
			reply, err = method(c, request)
			return err
		})
		return reply, err
	}
	if p.turns != nil {
		return inTurn(ctx, p, address, api, send)
	}
	return send(ctx)
}
