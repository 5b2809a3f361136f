package kafka

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// A broker shows its certificate only when a connection opens. Reconnecting
// this often lets us see a renewed one.
const connectionLifetime = 15 * time.Minute

// conn is one connection, used by one request at a time. After any error it
// must be closed, because a sarama.Broker does not recover from a time-out.
type conn struct {
	*sarama.Broker
	socket net.Conn
	// maxVersions holds the newest version that the broker speaks of each API that it has.
	maxVersions map[kmsg.Key]int16
	usesSASL    bool
	openedAt    time.Time
}

// awaitOpen waits for the exchanges that Open starts in the background: ApiVersions and SASL.
func (c *conn) awaitOpen() error {
	_, err := c.Connected()
	return err
}

// learnVersions fills in maxVersions.
func (c *conn) learnVersions() error {
	reply, err := c.ApiVersions(&sarama.ApiVersionsRequest{Version: 2})
	if err != nil {
		return err
	}

	c.maxVersions = make(map[kmsg.Key]int16, len(reply.ApiKeys))
	for _, api := range reply.ApiKeys {
		c.maxVersions[kmsg.Key(api.ApiKey)] = api.MaxVersion
	}
	return asError(sarama.KError(reply.ErrorCode))
}

// within runs an exchange, and aborts it when the context ends.
func (c *conn) within(ctx context.Context, exchange func(*conn) error) error {
	cancelAbort := context.AfterFunc(ctx, c.close)
	err := c.catchPanic(exchange)

	finishedInTime := cancelAbort()
	if !finishedInTime {
		return context.Cause(ctx)
	}
	return err
}

// catchPanic keeps a reply that makes a decoder panic from ending the process.
func (c *conn) catchPanic(exchange func(*conn) error) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("malformed reply: %v", recovered)
		}
	}()
	return exchange(c)
}

func (c *conn) close() {
	_ = c.socket.Close() // Interrupts a request that awaits its reply.
	_ = c.Close()        // Interrupts a request that a quota throttles.
}

func (c *conn) tooOld() bool {
	return time.Since(c.openedAt) > connectionLifetime
}

// closedByPeer reports whether the broker has closed an idle connection. It sends nothing.
func (c *conn) closedByPeer() bool {
	_ = c.socket.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := c.socket.Read(make([]byte, 1))
	return !errors.Is(err, os.ErrDeadlineExceeded)
}
