package security

import (
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"software.sslmate.com/src/go-pkcs12"

	"example.com/kafka-lookout/test/harness"
)

func TestATokenOutlastsItsIssuersDowntime(t *testing.T) {
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"access_token":"first","expires_in":3600}`)
	}))
	sasl := &SASL{TokenURL: issuer.URL + "?key=marker"}
	_, err := sasl.Token()
	require.NoError(t, err)
	assert.InDelta(t, 1800, time.Until(sasl.renewAt).Seconds(), 60)
	issuer.Close()

	sasl.renewAt = time.Time{}
	token, err := sasl.Token()
	require.NoError(t, err)
	assert.Equal(t, "first", token)

	sasl.renewAt, sasl.expiresAt = time.Time{}, time.Time{}
	_, err = sasl.Token()
	require.ErrorContains(t, err, "getting a token")
	assert.NotContains(t, err.Error(), "marker")
}

func TestOneStoreServesForIdentityAndTrust(t *testing.T) {
	authority := harness.Issue(t, nil, "authority", time.Hour)
	client := harness.Issue(t, authority, "client", time.Hour)
	own, err := Store{PEM: client.KeyPEM + client.PEM + authority.PEM}.open(Secret{}, true)
	require.NoError(t, err)
	encoded, err := pkcs12.Modern.Encode(own.key, own.certificates[0], own.certificates[1:], "secret")
	require.NoError(t, err)
	store := Store{Path: filepath.Join(t.TempDir(), "both.jks"), Password: Secret{Value: "secret"}}
	require.NoError(t, os.WriteFile(store.Path, encoded, 0o600))

	config, err := (&TLS{Trust: store, Identity: store, VerifyHostname: true}).Config("host")
	require.NoError(t, err)
	_, err = config.Certificates[0].Leaf.Verify(x509.VerifyOptions{Roots: config.RootCAs})
	assert.NoError(t, err)
}
