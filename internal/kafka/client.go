// Package kafka sends requests to brokers, in batches and within a deadline. It
// uses sarama.Broker alone, because one stuck broker stalls sarama.Client for
// the whole cluster.
//
// Its errors say what went wrong, never which setting to change: see
// ConnectError, DeniedError, and predicates such as LeaderMoved.
package kafka

import (
	"context"
	"maps"
	"net"
	"sync"

	"github.com/IBM/sarama"
	metrics "github.com/rcrowley/go-metrics"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/security"
)

// configureSarama sets the options that sarama has only as globals.
var configureSarama = sync.OnceFunc(func() {
	// sarama's meters cost memory on every connection, and nobody reads them.
	metrics.UseNilMetrics = true
	// Others can write to the probe's topic, so a batch may be of any size.
	sarama.MaxDecompressedBatchSize = 16 << 20
})

// Client is what all connections to one cluster share.
type Client struct {
	// Dial opens a socket. Tests replace it, before any request, to stay in memory.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	security security.Settings

	mu sync.Mutex
	// requests counts the requests sent, by API name.
	requests map[string]uint64
	// certificates holds what each address presented last.
	certificates map[string]cluster.Validity
}

// NewClient returns a client. It connects to nothing yet.
func NewClient(settings security.Settings) *Client {
	configureSarama()
	return &Client{
		Dial:         new(net.Dialer).DialContext,
		security:     settings,
		requests:     map[string]uint64{},
		certificates: map[string]cluster.Validity{},
	}
}

// Requests returns how many requests were sent, by API name.
func (c *Client) Requests() map[string]uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.requests)
}

func (c *Client) countRequest(api string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests[api]++
}
