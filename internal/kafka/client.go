// Package kafka asks brokers for things, in batches and within a deadline. It
// uses sarama.Broker alone, because one stuck broker stalls sarama.Client for
// the whole cluster.
package kafka

import (
	"maps"
	"sync"

	"github.com/IBM/sarama"
	metrics "github.com/rcrowley/go-metrics"
)

// sarama's meters cost memory on every connection, and nobody reads them.
var configureSarama = sync.OnceFunc(func() {
	metrics.UseNilMetrics = true
	sarama.MaxDecompressedBatchSize = 16 << 20 // Others can write to the probe's topic.
})

// Client is what all connections to one cluster share.
type Client struct {
	mu       sync.Mutex
	requests map[string]uint64
}

// NewClient returns a client. It connects to nothing yet.
func NewClient() *Client {
	configureSarama()
	return &Client{requests: map[string]uint64{}}
}

// Requests returns how many requests were sent, by API name.
func (c *Client) Requests() map[string]uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.requests)
}

func (c *Client) count(api string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests[api]++
}
