package simulator

import (
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

type broker struct {
	id int32
	// rack is nil for a broker without one, as on the wire.
	rack *string
	host string
	port int32
	// listener is nil for a cluster in memory.
	listener net.Listener
	conns    map[net.Conn]bool

	// A dead broker hangs up on every caller. It keeps its port, so that nothing else can take it.
	dead bool
	// A frozen broker reads requests and answers none.
	frozen bool
	// A broker is fenced once the controller has noticed that it is dead or frozen.
	fenced bool
}

func (b *broker) running() bool {
	return !b.dead && !b.frozen
}

func (b *broker) hangUp() {
	for conn := range b.conns {
		_ = conn.Close()
	}
}

func (c *Cluster) serve(b *broker, conn net.Conn) {
	defer conn.Close()

	admitted := c.admit(b, conn)
	if !admitted {
		return
	}
	defer c.release(b, conn)

	for {
		err := c.answer(b, conn)
		if err != nil {
			return
		}
	}
}

// admit records a connection so that the broker can hang up on it later, or refuses it.
func (c *Cluster) admit(b *broker, conn net.Conn) bool {
	c.mu.Lock()
	defer c.mu.Unlock()

	if b.dead || c.closed {
		return false
	}
	b.conns[conn] = true
	return true
}

func (c *Cluster) release(b *broker, conn net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(b.conns, conn)
}

// answer serves one request. An error ends the connection.
func (c *Cluster) answer(b *broker, conn net.Conn) error {
	request, correlationID, err := readRequest(conn)
	if err != nil {
		return err
	}

	reply, err := c.replyTo(b, request)
	if err != nil {
		return err
	}
	if reply == nil {
		return nil
	}

	// The interceptor runs without the lock, so it may block or call the cluster.
	exchange := Exchange{Broker: b.id, Request: request, Reply: reply}
	if intercept := c.interceptor(); intercept != nil {
		intercept(&exchange)
	}
	if exchange.Reply == nil {
		return nil
	}

	frame := encodeReply(exchange.Reply, correlationID)
	if exchange.Mangle != nil {
		frame = exchange.Mangle(frame)
	}

	time.Sleep(c.options.Latency)
	_, err = conn.Write(frame)
	return err
}

// replyTo counts a request and handles it. The reply is nil if the request goes unanswered.
func (c *Cluster) replyTo(b *broker, request kmsg.Request) (kmsg.Response, error) {
	c.mu.Lock()
	defer c.mu.Unlock()

	c.requests[kmsg.Key(request.Key())]++
	if b.frozen {
		return nil, nil
	}
	return c.handle(b, request)
}

func (c *Cluster) interceptor() func(*Exchange) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.intercept
}
