package kafka

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ask sends a request that is safe to repeat, with one of sarama's methods or
// exchangeRaw. In a patient pool, it waits for the broker's earlier request first.
func ask[Request, Reply any](
	ctx context.Context,
	p *Pool,
	address, api string,
	method func(*conn, Request) (Reply, error),
	request Request,
) (Reply, error) {
	send := func(ctx context.Context) (Reply, error) {
		var reply Reply
		err := p.read(ctx, address, api, func(c *conn) error {
			var err error
			reply, err = method(c, request)
			return err
		})
		return reply, err
	}

	if p.gate != nil {
		return sendThroughGate(ctx, p.gate, address, api, send)
	}
	return send(ctx)
}

// read runs an exchange that is safe to repeat. Brokers close idle connections,
// so after a failure on one of those it tries once more, on a new one.
func (p *Pool) read(ctx context.Context, address, api string, exchange func(*conn) error) error {
	if idle := p.take(address); idle != nil {
		err := p.exchangeOn(ctx, idle, address, api, exchange)
		if err == nil || Unsupported(err) || ctx.Err() != nil {
			return describe(api, address, err)
		}
	}

	fresh, err := p.client.connect(ctx, address)
	if err != nil {
		return describe(api, address, err)
	}
	err = p.exchangeOn(ctx, fresh, address, api, exchange)
	return describe(api, address, err)
}

// exchangeOn runs an exchange once. It then returns the connection to the pool, or closes it if it failed.
func (p *Pool) exchangeOn(ctx context.Context, c *conn, address, api string, exchange func(*conn) error) error {
	err := c.within(ctx, exchange)
	if Unsupported(err) {
		// The request was never sent, so the connection is still good.
		p.put(address, c)
		return err
	}

	p.client.countRequest(api)
	if err != nil {
		c.close()
		// The broker's idle connections are likely to be broken too.
		p.Retain(func(other string) bool { return other != address })
		return err
	}

	p.put(address, c)
	return nil
}

// maxVersion returns the newest version of an API that the broker speaks.
func (p *Pool) maxVersion(ctx context.Context, address string, api kmsg.Key) (int16, error) {
	c, err := p.takeOrConnect(ctx, address)
	if err != nil {
		return 0, describe("ApiVersions", address, err)
	}
	defer p.put(address, c)

	return c.maxVersions[api], nil
}
