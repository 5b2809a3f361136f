// Package kafka asks brokers for things, in batches and within a deadline. It
// uses sarama.Broker alone, because one stuck broker stalls sarama.Client for
// the whole cluster.
package kafka

import (
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/IBM/sarama"
	metrics "github.com/rcrowley/go-metrics"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/security"
)

// sarama's meters cost memory on every connection, and nobody reads them.
var configureSarama = sync.OnceFunc(func() {
	metrics.UseNilMetrics = true
	sarama.MaxDecompressedBatchSize = 16 << 20 // Others can write to the probe's topic.
})

// Client is what all connections to one cluster share.
type Client struct {
	security security.Settings

	mu       sync.Mutex
	requests map[string]uint64
	// certificates holds what each address presented last.
	certificates map[string]cluster.Validity
}

// NewClient returns a client. It connects to nothing yet.
func NewClient(settings security.Settings) *Client {
	configureSarama()
	return &Client{security: settings, requests: map[string]uint64{}, certificates: map[string]cluster.Validity{}}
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

// Certificates returns the validity of our own certificate and these brokers', by holder. It forgets all others.
func (c *Client) Certificates(topology *cluster.Topology) map[string]cluster.Validity {
	if c.security.TLS == nil {
		return nil
	}
	found := map[string]cluster.Validity{}
	if own := c.security.TLS.Certificate(); own != nil {
		found["client"] = validity([]*x509.Certificate{own})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if topology != nil {
		maps.DeleteFunc(c.certificates, func(address string, _ cluster.Validity) bool { return !topology.HasAddress(address) })
		for _, broker := range topology.Brokers {
			if presented, ok := c.certificates[broker.Address]; ok {
				found[fmt.Sprint("broker-", broker.ID)] = presented
			}
		}
	}
	return found
}

// validity is that of the certificate in a chain that expires first.
func validity(chain []*x509.Certificate) cluster.Validity {
	first := slices.MinFunc(chain, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
	return cluster.Validity{From: first.NotBefore, Until: first.NotAfter}
}
