package security

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	keystore "github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"software.sslmate.com/src/go-pkcs12"

	"example.com/kafka-lookout/internal/certtest"
)

func TestATokenOutlastsItsIssuersDowntime(t *testing.T) {
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"first","expires_in":3600}`)
	}))
	defer issuer.Close()
	sasl := &SASL{TokenURL: issuer.URL + "?key=marker"}

	_, err := sasl.Token()
	require.NoError(t, err)
	assert.InDelta(t, 1800, time.Until(sasl.renewAt).Seconds(), 60)

	// The token is due for renewal, and the issuer is down.
	issuer.Close()
	sasl.renewAt = time.Time{}
	token, err := sasl.Token()
	require.NoError(t, err)
	assert.Equal(t, "first", token)

	// The token has expired too.
	sasl.renewAt = time.Time{}
	sasl.token.expiresAt = time.Time{}
	_, err = sasl.Token()
	require.ErrorContains(t, err, "getting a token")
	assert.NotContains(t, err.Error(), "marker")
}

func TestOneStoreServesForIdentityAndTrust(t *testing.T) {
	authority := certtest.Issue(t, nil, "authority", time.Hour)
	client := certtest.Issue(t, authority, "client", time.Hour)
	own, err := Store{PEM: client.KeyPEM + client.PEM + authority.PEM}.open(asKeyStore, Secret{})
	require.NoError(t, err)

	encoded, err := pkcs12.Modern.Encode(own.key, own.certificates[0], own.certificates[1:], "secret")
	require.NoError(t, err)
	store := Store{Path: filepath.Join(t.TempDir(), "both.jks"), Password: Secret{Value: "secret"}}
	require.NoError(t, os.WriteFile(store.Path, encoded, 0o600))

	settings := &TLS{Trust: store, Identity: store, VerifyHostname: true}
	config, err := settings.Config("host")
	require.NoError(t, err)
	_, err = config.Certificates[0].Leaf.Verify(x509.VerifyOptions{Roots: config.RootCAs})
	assert.NoError(t, err)
}

func TestAJKSStoreIsOpenedAsJavaOpensIt(t *testing.T) {
	authority := certtest.Issue(t, nil, "authority", time.Hour)
	client := certtest.Issue(t, authority, "client", time.Hour)
	own, err := Store{PEM: client.KeyPEM + client.PEM + authority.PEM}.open(asKeyStore, Secret{})
	require.NoError(t, err)
	path := writeJKS(t, own, "store-secret", "key-secret")

	trusted, err := Store{Path: path}.open(asTrustStore, Secret{})
	require.NoError(t, err, "a trust store needs no password")
	assert.Equal(t, own.certificates[1:], trusted.certificates)

	store := Store{Path: path, Password: Secret{Value: "store-secret"}}
	identity, err := store.open(asKeyStore, Secret{Value: "key-secret"})
	require.NoError(t, err)
	assert.Equal(t, own, identity)

	_, err = store.open(asKeyStore, Secret{})
	assert.ErrorContains(t, err, "is the key password right?")

	store.Password = Secret{Value: "wrong"}
	_, err = store.open(asTrustStore, Secret{})
	assert.ErrorContains(t, err, "is its password right?")
}

// writeJKS stores a key with its chain, and the certificate of its issuer as a trusted one.
func writeJKS(t *testing.T, own contents, password, keyPassword string) string {
	t.Helper()
	key, err := x509.MarshalPKCS8PrivateKey(own.key)
	require.NoError(t, err)
	var chain []keystore.Certificate
	for _, certificate := range own.certificates {
		chain = append(chain, keystore.Certificate{Type: "X509", Content: certificate.Raw})
	}

	store := keystore.New()
	entry := keystore.PrivateKeyEntry{PrivateKey: key, CertificateChain: chain}
	require.NoError(t, store.SetPrivateKeyEntry("client", entry, []byte(keyPassword)))
	require.NoError(t, store.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{Certificate: chain[1]}))

	var encoded bytes.Buffer
	require.NoError(t, store.Store(&encoded, []byte(password)))
	path := filepath.Join(t.TempDir(), "both.jks")
	require.NoError(t, os.WriteFile(path, encoded.Bytes(), 0o600))
	return path
}
