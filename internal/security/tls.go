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

// Opening a key store is slow and connections come in bursts, so it is cached for this long.
const storeLifetime = 5 * time.Second

// TLS says whom to trust and who we are.
type TLS struct {
	// Trust holds the CA certificates. If it is empty, the system's are used.
	Trust Store
	// Identity holds the client certificate, for mutual TLS.
	Identity Store
	// Key is needed only if Identity holds no private key.
	Key            Store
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
		t.loaded = loaded
		t.loadedAt = time.Now()
	}

	config := t.loaded.Clone()
	config.ServerName = cmp.Or(t.ServerName, host)
	return config, nil
}

// Certificate returns the client certificate as it was last read, or nil.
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
		roots, err := t.loadRoots()
		if err != nil {
			return nil, fmt.Errorf("the trusted certificates in %s: %w", t.Trust, err)
		}
		config.RootCAs = roots
	}

	if !t.Identity.Empty() {
		identity, err := t.loadIdentity()
		if err != nil {
			return nil, fmt.Errorf("the client certificate in %s: %w", t.Identity, err)
		}
		config.Certificates = []tls.Certificate{identity}
		// Go would send no certificate if the broker names other CAs, which hides the real fault.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
			return &identity, nil
		}
	}

	if !t.VerifyHostname {
		// Go can only skip the name together with the chain. Java still verifies the chain, and so do we.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			return verifyChain(state.PeerCertificates, config.RootCAs)
		}
	}
	return config, nil
}

func (t *TLS) loadRoots() (*x509.CertPool, error) {
	trusted, err := t.Trust.open(asTrustStore, Secret{})
	if err != nil {
		return nil, err
	}
	if len(trusted.certificates) == 0 {
		return nil, errors.New("it holds no certificate")
	}
	return newPool(trusted.certificates), nil
}

func (t *TLS) loadIdentity() (tls.Certificate, error) {
	own, err := t.Identity.open(asKeyStore, t.KeyPassword)
	if err != nil {
		return tls.Certificate{}, err
	}
	if !t.Key.Empty() {
		separate, err := t.Key.open(asKeyStore, t.KeyPassword)
		if err != nil {
			return tls.Certificate{}, err
		}
		own.key = separate.key
	}

	key, hasKey := own.key.(crypto.Signer)
	if !hasKey || len(own.certificates) == 0 {
		return tls.Certificate{}, errors.New("it needs both a certificate and a private key")
	}
	leaf := own.certificates[0]
	if !isKeyOf(key, leaf) {
		return tls.Certificate{}, errors.New("the private key is not that of the first certificate")
	}

	identity := tls.Certificate{PrivateKey: key, Leaf: leaf}
	for _, certificate := range own.certificates {
		identity.Certificate = append(identity.Certificate, certificate.Raw)
	}
	return identity, nil
}

func isKeyOf(key crypto.Signer, certificate *x509.Certificate) bool {
	public, canCompare := key.Public().(interface{ Equal(crypto.PublicKey) bool })
	return canCompare && public.Equal(certificate.PublicKey)
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: newPool(chain[1:])}
	_, err := chain[0].Verify(options)
	return err
}

func newPool(certificates []*x509.Certificate) *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool
}
