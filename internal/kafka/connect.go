package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"time"

	"github.com/IBM/sarama"
)

const (
	clientID = "kafka-lookout"
	// Contexts set the real deadlines, but sarama insists on a time-out of its own.
	saramaTimeout = time.Hour
)

// connect opens a connection, authenticates, and learns which APIs the broker has.
func (c *Client) connect(ctx context.Context, address string) (*conn, error) {
	config, err := c.saramaConfig()
	if err != nil {
		return nil, err
	}

	socket, err := c.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	config.Net.Proxy.Enable = true
	config.Net.Proxy.Dialer = existingSocket{socket: socket}

	connection := &conn{
		Broker:   sarama.NewBroker(address),
		socket:   socket,
		usesSASL: c.security.SASL != nil,
		openedAt: time.Now(),
	}
	if err := c.open(ctx, connection, config); err != nil {
		connection.close()
		return nil, err
	}
	return connection, nil
}

func (c *Client) saramaConfig() (*sarama.Config, error) {
	config := sarama.NewConfig()
	config.ClientID = clientID
	config.Version = sarama.MaxVersion // A ceiling: each request is lowered to what the broker has.
	config.Net.ReadTimeout = saramaTimeout
	config.Net.WriteTimeout = saramaTimeout

	if c.security.SASL == nil {
		return config, nil
	}
	if err := configureSASL(config, c.security.SASL); err != nil {
		return nil, err
	}
	return config, nil
}

// existingSocket is a dialer that hands sarama a socket which we opened. We keep
// hold of it, because closing it is the only way to abort a request.
type existingSocket struct {
	socket net.Conn
}

func (e existingSocket) Dial(string, string) (net.Conn, error) {
	return e.socket, nil
}

// dial does TLS itself, so that requests which sarama lacks can share the socket.
func (c *Client) dial(ctx context.Context, address string) (net.Conn, error) {
	socket, err := c.Dial(ctx, "tcp", address)
	if err != nil {
		return nil, &ConnectError{Step: StepDial, Err: cmp.Or(context.Cause(ctx), err)}
	}
	if c.security.TLS == nil {
		return socket, nil
	}

	secured, err := c.startTLS(ctx, socket, address)
	if err != nil {
		_ = socket.Close()
		return nil, err
	}
	return secured, nil
}

func (c *Client) startTLS(ctx context.Context, socket net.Conn, address string) (net.Conn, error) {
	host, _, _ := net.SplitHostPort(address) // It has just been dialled, so it is well formed.
	config, err := c.security.TLS.Config(host)
	if err != nil {
		return nil, err
	}

	secured := tls.Client(socket, config)
	if err := secured.HandshakeContext(ctx); err != nil {
		return nil, diagnoseHandshake(cmp.Or(context.Cause(ctx), err))
	}
	c.rememberCertificate(address, secured.ConnectionState())
	return secured, nil
}

// open sends a connection's first requests. If the context ends, the error is
// not diagnosed, as it says nothing about the listener.
func (c *Client) open(ctx context.Context, connection *conn, config *sarama.Config) error {
	if err := connection.Open(config); err != nil {
		return c.diagnoseGreeting(err)
	}

	c.countRequest("ApiVersions")
	if err := connection.within(ctx, (*conn).awaitOpen); err != nil {
		if ctx.Err() != nil {
			return err
		}
		return c.diagnoseGreeting(err)
	}

	// sarama keeps the answer to its own ApiVersions to itself, so ask again.
	c.countRequest("ApiVersions")
	if err := connection.within(ctx, (*conn).learnVersions); err != nil {
		if ctx.Err() != nil {
			return err
		}
		return c.diagnoseSecondRequest(err)
	}
	return nil
}
