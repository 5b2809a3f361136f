package simulator

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const requestLimit = 100 << 20

var errBadRequest = errors.New("bad request")

type broker struct {
	id   int32
	rack *string
	// A dead broker keeps its port, so that nothing else can take it, and hangs up on every caller.
	listener             net.Listener
	conns                map[net.Conn]bool
	dead, frozen, fenced bool
}

func (b *broker) running() bool { return !b.dead && !b.frozen }

func (b *broker) hangUp() {
	for conn := range b.conns {
		_ = conn.Close()
	}
}

func (c *Cluster) listen(b *broker) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	b.listener, b.conns = listener, map[net.Conn]bool{}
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

func (c *Cluster) serve(b *broker, conn net.Conn) {
	defer conn.Close()
	c.mu.Lock()
	b.conns[conn] = true
	refused := b.dead || c.isClosed()
	c.mu.Unlock()
	for !refused && c.answer(b, conn) == nil { //nolint:revive // The condition does the work.
	}
	c.mu.Lock()
	delete(b.conns, conn)
	c.mu.Unlock()
}

func (c *Cluster) isClosed() bool {
	select {
	case <-c.closed:
		return true
	default:
		return false
	}
}

func (c *Cluster) answer(b *broker, conn net.Conn) error {
	request, correlation, err := readRequest(conn)
	if err != nil {
		return err
	}
	exchange := Exchange{Broker: b.id, Request: request}
	c.mu.Lock()
	c.requests[kmsg.Key(request.Key())]++
	if !b.frozen {
		exchange.Reply, err = c.handle(b, request)
	}
	intercept := c.intercept
	c.mu.Unlock()
	if exchange.Reply != nil && intercept != nil {
		intercept(&exchange)
	}
	if err != nil || exchange.Reply == nil {
		return err
	}

	frame := append(make([]byte, 4), correlation...)
	if exchange.Reply.IsFlexible() && request.Key() != kmsg.ApiVersions.Int16() {
		frame = append(frame, 0) // No tagged fields.
	}
	frame = exchange.Reply.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
	if exchange.Mangle != nil {
		frame = exchange.Mangle(frame)
	}
	time.Sleep(c.options.Latency)
	_, err = conn.Write(frame)
	return err
}

func readRequest(r io.Reader) (request kmsg.Request, correlation []byte, err error) {
	const fixedHeader = 10 // API key, version, correlation ID, and the client ID's length.
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, nil, err
	}
	if size < fixedHeader || size > requestLimit {
		return nil, nil, errBadRequest
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(r, frame); err != nil {
		return nil, nil, err
	}
	if request = kmsg.RequestForKey(int16(binary.BigEndian.Uint16(frame))); request == nil {
		return nil, nil, errBadRequest
	}
	request.SetVersion(int16(binary.BigEndian.Uint16(frame[2:])))
	body := fixedHeader + max(0, int(int16(binary.BigEndian.Uint16(frame[8:]))))
	if request.IsFlexible() {
		body++
	}
	if body > len(frame) {
		return nil, nil, errBadRequest
	}
	return request, frame[4:8], request.ReadFrom(frame[body:])
}
