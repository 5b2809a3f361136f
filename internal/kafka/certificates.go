package kafka

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
)

// Certificates returns the validity of our own certificate and of these brokers',
// by holder: "client", "broker-1" and so on. It forgets the certificates of all
// other addresses, unless brokers is empty, as it is before the first metadata.
func (c *Client) Certificates(brokers []cluster.Broker) map[string]cluster.Validity {
	if c.security.TLS == nil {
		return nil
	}

	byHolder := map[string]cluster.Validity{}
	if own := c.security.TLS.Certificate(); own != nil {
		byHolder["client"] = validityOf(own)
	}
	if len(brokers) == 0 {
		return byHolder
	}

	c.mu.Lock()
	defer c.mu.Unlock()

	inUse := make(map[string]bool, len(brokers))
	for _, broker := range brokers {
		inUse[broker.Address] = true
		if validity, presented := c.certificates[broker.Address]; presented {
			byHolder[fmt.Sprint("broker-", broker.ID)] = validity
		}
	}
	maps.DeleteFunc(c.certificates, func(address string, _ cluster.Validity) bool {
		return !inUse[address]
	})
	return byHolder
}

// rememberCertificate keeps the validity of the certificate that expires first in a broker's chain.
func (c *Client) rememberCertificate(address string, state tls.ConnectionState) {
	// With host name verification off, Go reports no verified chain.
	chain := state.PeerCertificates[:1]
	if len(state.VerifiedChains) > 0 {
		chain = state.VerifiedChains[0]
	}
	firstToExpire := slices.MinFunc(chain, func(a, b *x509.Certificate) int {
		return a.NotAfter.Compare(b.NotAfter)
	})

	c.mu.Lock()
	defer c.mu.Unlock()
	c.certificates[address] = validityOf(firstToExpire)
}

func validityOf(certificate *x509.Certificate) cluster.Validity {
	return cluster.Validity{From: certificate.NotBefore, Until: certificate.NotAfter}
}
