package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const clientID = "kafka-lookout"

// Contexts set the real deadlines. sarama only insists on having one too.
const saramaTimeout = time.Hour

// A connection shows certificates only when it opens, so none is kept for ever.
const connectionLifetime = 15 * time.Minute

// conn is one connection, used by one request at a time. After any error it
// must be closed: a time-out spoils a sarama.Broker for good.
type conn struct {
	*sarama.Broker
	socket        net.Conn
	maxVersions   map[kmsg.Key]int16
	authenticated bool
	openedAt      time.Time
}

// dialed hands sarama a socket that we keep, as closing it is the only way to
// abort a request.
type dialed struct{ socket net.Conn }

func (d dialed) Dial(string, string) (net.Conn, error) { return d.socket, nil }

func (c *Client) connect(ctx context.Context, address string) (*conn, error) {
	config := sarama.NewConfig()
	config.ClientID = clientID
	config.Version = sarama.MaxVersion // A ceiling: each request is lowered to what the broker has.
	config.Net.ReadTimeout, config.Net.WriteTimeout = saramaTimeout, saramaTimeout
	if c.security.SASL != nil {
		if err := configureSASL(config, c.security.SASL); err != nil {
			return nil, err
		}
	}
	socket, err := c.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	config.Net.Proxy.Enable, config.Net.Proxy.Dialer = true, dialed{socket}

	opened := &conn{Broker: sarama.NewBroker(address), socket: socket, authenticated: c.security.SASL != nil, openedAt: time.Now()}
	if err = opened.Open(config); err == nil {
		c.count("ApiVersions") // Open sends one, and keeps the answer to itself.
		err = opened.within(ctx, (*conn).awaitOpen)
	}
	diagnose := c.diagnoseGreeting
	if err == nil {
		c.count("ApiVersions")
		err, diagnose = opened.within(ctx, (*conn).learnVersions), c.diagnoseSecondRequest
	}
	if err == nil {
		return opened, nil
	}
	if opened.close(); ctx.Err() != nil {
		return nil, err
	}
	return nil, diagnose(err)
}

func (c *conn) awaitOpen() error {
	_, err := c.Connected()
	return err
}

// dial does TLS itself, so that requests which sarama lacks can share the socket.
func (c *Client) dial(ctx context.Context, address string) (net.Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	if c.security.TLS == nil {
		return socket, nil
	}
	host, _, _ := net.SplitHostPort(address)
	config, err := c.security.TLS.Config(host)
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, diagnoseHandshake(cmp.Or(context.Cause(ctx), err))
	}
	chain := secured.ConnectionState().PeerCertificates[:1]
	if verified := secured.ConnectionState().VerifiedChains; len(verified) > 0 {
		chain = verified[0]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.certificates[address] = validity(chain)
	return secured, nil
}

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
func (c *conn) within(ctx context.Context, exchange func(*conn) error) (err error) {
	stop := context.AfterFunc(ctx, c.close)
	defer func() {
		if recovered := recover(); recovered != nil {
			err = fmt.Errorf("malformed reply: %v", recovered)
		}
		if !stop() {
			err = context.Cause(ctx)
		}
	}()
	return exchange(c)
}

func (c *conn) close() {
	_ = c.socket.Close() // Ends a wait for a reply.
	_ = c.Close()        // Ends a wait for a quota.
}

// closedByPeer looks, without sending anything, for the end of an idle connection.
func (c *conn) closedByPeer() bool {
	_ = c.socket.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, err := c.socket.Read(make([]byte, 1))
	return !errors.Is(err, os.ErrDeadlineExceeded)
}
