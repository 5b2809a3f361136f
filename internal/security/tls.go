package security

import (
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"sync"
	"time"
)

// Opening a key store is slow, and connections come in bursts.
const storeLifetime = 5 * time.Second

// TLS says whom to trust and who we are. An empty Trust means the system's authorities.
type TLS struct {
	Trust Store
	// Key is needed only if Identity holds no private key.
	Identity, Key  Store
	KeyPassword    Secret
	ServerName     string
	VerifyHostname bool

	mu       sync.Mutex
	loaded   *tls.Config
	loadedAt time.Time
}

// Config returns the configuration for a connection to this host.
func (t *TLS) Config(host string) (*tls.Config, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.loadedAt) > storeLifetime {
		loaded, err := t.load()
		if err != nil {
			return nil, err
		}
		t.loaded, t.loadedAt = loaded, time.Now()
	}
	config := t.loaded.Clone()
	config.ServerName = cmp.Or(t.ServerName, host)
	return config, nil
}

// Certificate returns our own certificate as it was last read, or nil.
func (t *TLS) Certificate() *x509.Certificate {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.loaded == nil || len(t.loaded.Certificates) == 0 {
		return nil
	}
	return t.loaded.Certificates[0].Leaf
}

func (t *TLS) load() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if !t.Trust.Empty() {
		trusted, err := t.Trust.open(Secret{}, false)
		if err == nil && len(trusted.certificates) == 0 {
			err = errors.New("it holds no certificate")
		}
		if err != nil {
			return nil, fmt.Errorf("the trusted certificates in %s: %w", t.Trust, err)
		}
		config.RootCAs = pool(trusted.certificates)
	}
	if !t.Identity.Empty() {
		identity, err := t.identity()
		if err != nil {
			return nil, fmt.Errorf("the client certificate in %s: %w", t.Identity, err)
		}
		config.Certificates = []tls.Certificate{identity}
		// Go would send none if the broker names other authorities, which hides the real fault.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &identity, nil }
	}
	if !t.VerifyHostname {
		config.InsecureSkipVerify = true // The chain is still verified, as in Java.
		config.VerifyConnection = func(state tls.ConnectionState) error {
			_, err := state.PeerCertificates[0].Verify(x509.VerifyOptions{Roots: config.RootCAs, Intermediates: pool(state.PeerCertificates[1:])})
			return err
		}
	}
	return config, nil
}

func (t *TLS) identity() (identity tls.Certificate, err error) {
	own, err := t.Identity.open(t.KeyPassword, true)
	if err == nil && !t.Key.Empty() {
		var separate contents
		separate, err = t.Key.open(t.KeyPassword, true)
		own.key = separate.key
	}
	if err != nil {
		return identity, err
	}
	signer, hasKey := own.key.(crypto.Signer)
	if !hasKey || len(own.certificates) == 0 {
		return identity, errors.New("it needs both a certificate and a private key")
	}
	identity = tls.Certificate{PrivateKey: signer, Leaf: own.certificates[0]}
	if public, ok := signer.Public().(interface{ Equal(crypto.PublicKey) bool }); !ok || !public.Equal(identity.Leaf.PublicKey) {
		return identity, errors.New("the private key is not that of the first certificate")
	}
	for _, certificate := range own.certificates {
		identity.Certificate = append(identity.Certificate, certificate.Raw)
	}
	return identity, nil
}

func pool(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}
