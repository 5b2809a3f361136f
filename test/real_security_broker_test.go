//go:build e2e

package test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const (
	// secret is every password. It is easy to find in any output, and looks like a variable that must not be expanded.
	secret = "marker-${s3cret}"
	year   = 365 * 24 * time.Hour
)

const authorizerSettings = `
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS;User:trusted;User:CN=trusted
`

// secured is one broker with a listener of every kind, and an authorizer.
// The user "trusted" is a super user, and "limited" starts without ACLs.
type secured struct {
	*harness.Kafka
	authority *harness.Certificate
	client    *harness.Certificate
	caFile    string
	krb5File  string
	keytab    string
	issuerURL string

	tlsAddress      string
	mutualAddress   string
	saslAddress     string
	kerberosAddress string
	// This listener advertises another address, where nothing listens.
	misadvertisedAddress string
}

func startSecured(t *testing.T) *secured {
	s := &secured{
		authority:            harness.Issue(t, nil, "authority", 2*year),
		issuerURL:            startTokenIssuer(t),
		tlsAddress:           harness.FreeAddress(),
		mutualAddress:        harness.FreeAddress(),
		saslAddress:          harness.FreeAddress(),
		kerberosAddress:      strings.Replace(harness.FreeAddress(), "127.0.0.1", "localhost", 1),
		misadvertisedAddress: harness.FreeAddress(),
	}
	s.client = harness.Issue(t, s.authority, "trusted", year)
	s.krb5File, s.keytab = harness.StartKDC(t, "kafka/localhost", "trusted")

	// Our authority comes second, so a client has to read the whole bundle.
	unrelated := harness.Issue(t, nil, "another", year)
	s.caFile = harness.WriteFile(t, "ca.pem", unrelated.PEM+s.authority.PEM)

	server := harness.Issue(t, s.authority, "broker", year)
	keyStore := harness.WriteFile(t, "broker.pem", server.KeyPEM+server.PEM)
	s.Kafka = harness.StartKafka(t, harness.KafkaOptions{
		Brokers:  1,
		JVMFlags: "-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.security.krb5.conf=" + s.krb5File,
		Settings: oneBroker + authorizerSettings,
		BrokerSettings: func(_ int32, plainAddress string) string {
			lines := slices.Concat(s.listenerSettings(plainAddress), s.tlsSettings(keyStore), s.saslSettings())
			return strings.Join(lines, "\n")
		},
	})

	s.createSCRAMUser(kadm.ScramSha256)
	s.createSCRAMUser(kadm.ScramSha512)
	createOffsetsTopic(s, simulator.Spread(50, 1, 1, 0))
	s.CreateTopic("orders", [][]int32{{1}}, nil)
	s.Commit("billing", "orders", 0, 0)
	return s
}

func (s *secured) listenerSettings(plainAddress string) []string {
	listeners := "PLAINTEXT://" + plainAddress +
		",TLS://" + s.tlsAddress +
		",MUTUAL://" + s.mutualAddress +
		",SASL://" + s.saslAddress +
		",KERBEROS://" + s.kerberosAddress
	return []string{
		"listeners=" + listeners + ",MISLED://" + s.misadvertisedAddress,
		"advertised.listeners=" + listeners + ",MISLED://" + harness.FreeAddress(),
		"listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,MISLED:PLAINTEXT," +
			"TLS:SSL,MUTUAL:SSL,SASL:SASL_SSL,KERBEROS:SASL_PLAINTEXT",
		"num.network.threads=1",
	}
}

func (s *secured) tlsSettings(keyStore string) []string {
	return []string{
		"ssl.keystore.type=PEM",
		"ssl.keystore.location=" + keyStore,
		"ssl.truststore.type=PEM",
		"ssl.truststore.location=" + s.caFile,
		"listener.name.mutual.ssl.client.auth=required",
	}
}

func (s *secured) saslSettings() []string {
	const modules = "org.apache.kafka.common.security."
	plain := modules + "plain.PlainLoginModule required " +
		fmt.Sprintf("user_trusted=%q user_limited=%q;", secret, secret)
	scram := modules + "scram.ScramLoginModule required;"
	oauth := modules + "oauthbearer.OAuthBearerLoginModule required " +
		`unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";`
	kerberos := "com.sun.security.auth.module.Krb5LoginModule required " +
		fmt.Sprintf(`useKeyTab=true storeKey=true keyTab=%q principal="kafka/localhost@%s";`, s.keytab, harness.Realm)

	return []string{
		"connections.max.reauth.ms=10000",
		"listener.name.sasl.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		"listener.name.sasl.plain.sasl.jaas.config=" + plain,
		"listener.name.sasl.scram-sha-256.sasl.jaas.config=" + scram,
		"listener.name.sasl.scram-sha-512.sasl.jaas.config=" + scram,
		"listener.name.sasl.oauthbearer.sasl.jaas.config=" + oauth,
		"sasl.kerberos.service.name=kafka",
		"listener.name.kerberos.sasl.enabled.mechanisms=GSSAPI",
		"listener.name.kerberos.gssapi.sasl.jaas.config=" + kerberos,
	}
}

func (s *secured) createSCRAMUser(mechanism kadm.ScramMechanism) {
	user := kadm.UpsertSCRAM{User: "trusted", Mechanism: mechanism, Iterations: 4096, Password: secret}
	s.Try(func(ctx context.Context) error {
		replies, err := s.Admin.AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{user})
		if err != nil {
			return err
		}
		return replies.Error()
	})
}

// startTokenIssuer returns the URL of an OAuth issuer of short-lived tokens.
func startTokenIssuer(t *testing.T) string {
	const lifetimeSeconds = 14
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		clientSecret := r.FormValue("client_secret")
		if clientSecret != secret || r.FormValue("scope") != "kafka" {
			// The refusal repeats the secret, which the daemon must not pass on.
			http.Error(w, "we do not know "+clientSecret, http.StatusUnauthorized)
			return
		}

		token := unsignedToken(lifetimeSeconds * time.Second)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":%d}`, token, lifetimeSeconds)
	}))
	t.Cleanup(issuer.Close)
	return issuer.URL
}

func unsignedToken(lifetime time.Duration) string {
	now := time.Now()
	header := `{"alg":"none"}`
	claims := fmt.Sprintf(`{"sub":"trusted","scope":"kafka","iat":%d,"exp":%d}`, now.Unix()-1, now.Add(lifetime).Unix())

	encode := base64.RawURLEncoding.EncodeToString
	return encode([]byte(header)) + "." + encode([]byte(claims)) + "."
}
