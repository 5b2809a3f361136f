package simulator

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"syscall"
)

// firstMemoryPort is where the made-up ports of a cluster in memory start.
const firstMemoryPort = 9092

func (b *broker) address() string {
	return net.JoinHostPort(b.host, strconv.Itoa(int(b.port)))
}

// listen gives a broker a new address.
func (c *Cluster) listen(b *broker) error {
	if c.options.InMemory {
		// No name under .invalid resolves, so a client that does not use Dial reaches nothing.
		b.host = fmt.Sprintf("broker-%d.invalid", b.id)
		b.port = max(firstMemoryPort, b.port+1)
		return nil
	}

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	b.listener = listener
	if address, ok := listener.Addr().(*net.TCPAddr); ok {
		b.host = address.IP.String()
		b.port = int32(address.Port)
	}

	c.serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			c.serving.Go(func() { c.serve(b, conn) })
		}
	})
	return nil
}

func (b *broker) stopListening() {
	if b.listener != nil {
		_ = b.listener.Close()
	}
	b.hangUp()
}

// Dial connects to one of the cluster's brokers through a pipe in memory. It refuses every other address.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	c.mu.Lock()
	defer c.mu.Unlock()

	for _, b := range c.brokers {
		if b.address() != address || b.dead || c.closed {
			continue
		}
		client, server := net.Pipe()
		c.serving.Go(func() { c.serve(b, server) })
		return client, nil
	}
	return nil, &net.OpError{Op: "dial", Net: network, Err: syscall.ECONNREFUSED}
}
