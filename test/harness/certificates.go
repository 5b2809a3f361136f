package harness

import (
	"testing"
	"time"

	"example.com/kafka-lookout/internal/certtest"
)

// Certificate is a certificate with its key.
type Certificate = certtest.Certificate

// Issue returns a certificate for the loopback address. Without an issuer, it is an authority.
func Issue(t testing.TB, issuer *Certificate, name string, expiresIn time.Duration) *Certificate {
	t.Helper()
	return certtest.Issue(t, issuer, name, expiresIn)
}
