//go:build e2e

package test

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const (
	marker = "marker-${s3cret}"
	year   = 365 * 24 * time.Hour
)

// secured is one broker with a listener of every kind, and an authorizer.
type secured struct {
	*harness.Kafka
	authority, client                   *harness.Certificate
	ca, krb5, keytab, issuer            string
	tls, mutual, sasl, kerberos, misled string
}

func unsignedToken(life time.Duration) string {
	claims := fmt.Sprintf(`{"sub":"trusted","scope":"kafka","iat":%d,"exp":%d}`, time.Now().Unix()-1, time.Now().Add(life).Unix())
	return base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + "."
}

func startSecured(t *testing.T) *secured {
	s := &secured{tls: harness.FreeAddress(), mutual: harness.FreeAddress(), sasl: harness.FreeAddress(), misled: harness.FreeAddress()}
	s.kerberos = strings.Replace(harness.FreeAddress(), "127.0.0.1", "localhost", 1)
	s.authority = harness.Issue(t, nil, "authority", 2*year)
	s.client, s.ca = harness.Issue(t, s.authority, "trusted", year), harness.WriteFile(t, "ca.pem", harness.Issue(t, nil, "another", year).PEM+s.authority.PEM)
	s.krb5, s.keytab = harness.StartKDC(t, "kafka/localhost", "trusted")
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("client_secret") != marker || r.FormValue("scope") != "kafka" {
			http.Error(w, "we do not know "+r.FormValue("client_secret"), http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":%q,"expires_in":14}`, unsignedToken(14*time.Second))
	}))
	t.Cleanup(issuer.Close)
	s.issuer = issuer.URL

	server := harness.Issue(t, s.authority, "broker", year)
	const modules = "org.apache.kafka.common.security."
	s.Kafka = harness.StartKafka(t, harness.KafkaOptions{
		Brokers: 1, JVMFlags: "-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.security.krb5.conf=" + s.krb5,
		Settings: oneBroker + "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer\nsuper.users=User:ANONYMOUS;User:trusted;User:CN=trusted",
		BrokerSettings: func(_ int32, plain string) string {
			listeners := fmt.Sprintf("PLAINTEXT://%s,TLS://%s,MUTUAL://%s,SASL://%s,KERBEROS://%s,MISLED://", plain, s.tls, s.mutual, s.sasl, s.kerberos)
			return strings.Join([]string{
				"listeners=" + listeners + s.misled, "advertised.listeners=" + listeners + harness.FreeAddress(),
				"listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,MISLED:PLAINTEXT,TLS:SSL,MUTUAL:SSL,SASL:SASL_SSL,KERBEROS:SASL_PLAINTEXT",
				"connections.max.reauth.ms=10000", "num.network.threads=1", "ssl.keystore.type=PEM", "ssl.truststore.type=PEM", "ssl.truststore.location=" + s.ca,
				"ssl.keystore.location=" + harness.WriteFile(t, "broker.pem", server.KeyPEM+server.PEM), "listener.name.mutual.ssl.client.auth=required",
				"listener.name.sasl.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
				fmt.Sprintf(`listener.name.sasl.plain.sasl.jaas.config=%splain.PlainLoginModule required user_trusted=%q user_limited=%[2]q;`, modules, marker),
				"listener.name.sasl.scram-sha-256.sasl.jaas.config=" + modules + "scram.ScramLoginModule required;",
				"listener.name.sasl.scram-sha-512.sasl.jaas.config=" + modules + "scram.ScramLoginModule required;",
				"listener.name.sasl.oauthbearer.sasl.jaas.config=" + modules + `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";`,
				"listener.name.kerberos.sasl.enabled.mechanisms=GSSAPI", "sasl.kerberos.service.name=kafka",
				fmt.Sprintf(`listener.name.kerberos.gssapi.sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true keyTab=%q principal="kafka/localhost@%s";`, s.keytab, harness.Realm),
			}, "\n")
		},
	})
	for _, mechanism := range []kadm.ScramMechanism{kadm.ScramSha256, kadm.ScramSha512} {
		s.Try(func(ctx context.Context) error {
			replies, err := s.Admin.AlterUserSCRAMs(ctx, nil, []kadm.UpsertSCRAM{{User: "trusted", Mechanism: mechanism, Iterations: 4096, Password: marker}})
			return cmp.Or(err, replies.Error())
		})
	}
	createOffsetsTopic(s, simulator.Spread(50, 1, 1, 0))
	s.CreateTopic("orders", [][]int32{{1}}, nil)
	s.Commit("billing", "orders", 0, 0)
	return s
}

func TestRealSecurity(t *testing.T) {
	s := startSecured(t)
	t.Run("every kind of connection lasts", s.connectionsLast)
	t.Run("a failure names its step and its fix", s.failuresAreExplained)
	t.Run("a rotated certificate is picked up", s.rotation)
	t.Run("each missing right is named", s.rights)
}

func (s *secured) login(mechanism, user, password string) []string {
	return []string{"LOOKOUT_TLS_CA_FILE=" + s.ca, "LOOKOUT_SASL_MECHANISM=" + mechanism, "LOOKOUT_SASL_USERNAME=" + user, "LOOKOUT_SASL_PASSWORD=" + password}
}

// stores has OpenSSL and keytool write the client's files, as an operator would.
func (s *secured) stores(t *testing.T) (dir string) {
	dir = filepath.Dir(harness.WriteFile(t, "client.pem", s.client.PEM+s.client.KeyPEM))
	script := exec.Command("sh", "-ec", `
		openssl pkcs8 -topk8 -in client.pem -out encrypted.key -passout env:SECRET
		openssl pkcs12 -export -in client.pem -out client.p12 -passout env:SECRET
		keytool -importkeystore -srckeystore client.p12 -srcstorepass:env SECRET -destkeystore client.jks -deststoretype JKS -deststorepass:env SECRET
		for type in JKS PKCS12; do keytool -importcert -noprompt -file "$CA" -keystore trust.$type -storetype $type -storepass:env SECRET; done`)
	script.Dir, script.Env = dir, append(os.Environ(), "SECRET="+marker, "CA="+harness.WriteFile(t, "ca.pem", s.authority.PEM))
	harness.MustRun(t, script)
	return dir
}

func requireNoSecret(t *testing.T, daemon *harness.Daemon) {
	require.NotContains(t, daemon.Output()+daemon.Get(t, "/")+daemon.Get(t, "/metrics")+daemon.Get(t, "/api/v1/status"), "s3cret")
}

func (s *secured) connectionsLast(t *testing.T) {
	dir := s.stores(t)
	file := func(lines ...string) []string {
		text := "\ufeff" + strings.NewReplacer("DIR", dir, "SECRET", marker, "CA", s.ca).Replace(strings.Join(lines, "\r\n"))
		return []string{"LOOKOUT_CLIENT_PROPERTIES=" + harness.WriteFile(t, "client.properties", text)}
	}
	inline := func(pem string) string { return strings.ReplaceAll(strings.TrimSpace(pem), "\n", " \\\r\n  ") }
	daemons := map[string]*harness.Daemon{}
	for name, env := range map[string][]string{
		"TLS": {s.tls, "LOOKOUT_TLS_CA_FILE=" + s.ca},
		"encrypted PEM": {
			s.mutual, "LOOKOUT_TLS_CA_FILE=" + s.ca, "LOOKOUT_TLS_CERT_FILE=" + harness.WriteFile(t, "cert.pem", s.client.PEM),
			"LOOKOUT_TLS_KEY_FILE=" + dir + "/encrypted.key", "LOOKOUT_TLS_KEY_PASSWORD_FILE=" + harness.WriteFile(t, "password", marker+"\r\n"),
		},
		"JKS": append([]string{s.mutual}, file("security.protocol=SSL", "ssl.truststore.location=DIR/trust.JKS", "ssl.keystore.location=DIR/client.jks", "ssl.keystore.password=SECRET")...),
		"PKCS12": append([]string{s.mutual}, file("security.protocol = ssl", "ssl.truststore.location=DIR/trust.PKCS12", "ssl.truststore.password=SECRET",
			"ssl.keystore.location=DIR/client.p12", "ssl.keystore.password=SECRET", "ssl.endpoint.identification.algorithm=")...),
		"inline PEM": {s.mutual, "LOOKOUT_CLIENT_PROPERTIES=" + harness.WriteFile(t, "client.properties", "security.protocol=SSL\nssl.truststore.certificates="+inline(s.authority.PEM)+
			"\nssl.keystore.certificate.chain="+inline(s.client.PEM)+"\nssl.keystore.key="+inline(s.client.KeyPEM))},
		"PLAIN":         append([]string{s.sasl}, s.login("plain", "trusted", marker)...),
		"SCRAM-SHA-256": append([]string{s.sasl}, s.login("SCRAM-SHA-256", "trusted", marker)...),
		"SCRAM-SHA-512": append([]string{s.sasl}, file("security.protocol=SASL_SSL", "ssl.truststore.location=CA", "sasl.mechanism=SCRAM-SHA-512",
			`sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \`, `  username='trusted' \`, `  password="SECRET";`)...),
		"OAuth issuer": append([]string{s.sasl, "LOOKOUT_SASL_OAUTH_TOKEN_URL=" + s.issuer, "LOOKOUT_SASL_OAUTH_SCOPES=kafka"}, s.login("OAUTHBEARER", "client", marker)...),
		"OAuth file":   append([]string{s.sasl, "LOOKOUT_SASL_OAUTH_TOKEN_FILE=" + harness.WriteFile(t, "token", unsignedToken(time.Hour)+"\n")}, s.login("OAUTHBEARER", "", "")...),
		"Kerberos": append([]string{s.kerberos, "KRB5_CONFIG=" + s.krb5}, file("security.protocol=SASL_PLAINTEXT",
			fmt.Sprintf(`sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true keyTab=%q principal="trusted@%s";`, s.keytab, harness.Realm))...),
	} {
		daemons[name] = harness.StartDaemon(t, env[0], append(env[1:], "LOOKOUT_METADATA_INTERVAL=1s", "LOOKOUT_OFFSETS_INTERVAL=1s")...)
		daemons[name].Await(t, lagSum("billing", "orders", 0), "kafka_quorum_available 1")
	}
	// That is two session limits, and more than a token's life.
	daemons["TLS"].Watch(t, "offsets", 22, func(harness.Metrics) {})
	for name, daemon := range daemons {
		assert.NoError(t, daemon.Scrape(t).Check(lagSum("billing", "orders", 0)), name)
		assert.NotContains(t, daemon.Output(), "failed", name)
		requireNoSecret(t, daemon)
	}
}

func (s *secured) failuresAreExplained(t *testing.T) {
	trust := "LOOKOUT_TLS_CA_FILE=" + s.ca
	for fix, env := range map[string][]string{
		"does not seem to speak TLS": {s.Bootstrap(), trust},
		"this port may expect TLS":   {s.tls},
		"certificate authority in":   {s.tls, "LOOKOUT_TLS_CA_FILE=" + harness.WriteFile(t, "ca.pem", harness.Issue(t, nil, "another", year).PEM)},
		"LOOKOUT_TLS_CA_FILE)":       {s.tls, "LOOKOUT_TLS_VERIFY_HOSTNAME=false"},
		"LOOKOUT_TLS_SERVER_NAME":    {s.tls, trust, "LOOKOUT_TLS_SERVER_NAME=another"},
		"want a client certificate":  {s.mutual, trust},
		"may require SASL":           {s.sasl, trust},
		"does not use SASL":          append([]string{s.tls}, s.login("PLAIN", "trusted", marker)...),
		"does not offer PLAIN":       append([]string{s.kerberos, "LOOKOUT_TLS_ENABLED=false"}, s.login("PLAIN", "trusted", marker)...),
		"check the user name":        append([]string{s.sasl}, s.login("SCRAM-SHA-512", "trusted", marker+"-wrong")...),
		"the issuer answered 401":    append([]string{s.sasl, "LOOKOUT_SASL_OAUTH_TOKEN_URL=" + s.issuer}, s.login("OAUTHBEARER", "client", marker+"-wrong")...),
		"check advertised.listeners": {s.misled},
		"is its password right":      {s.mutual, trust, "LOOKOUT_TLS_CERT_FILE=" + s.keytab, "LOOKOUT_TLS_KEYSTORE_PASSWORD=" + marker},
	} {
		result := harness.Run(t, harness.Command(env[1:], "check", "--bootstrap-server", env[0]))
		assert.GreaterOrEqual(t, result.Code, 2, fix)
		_, reason, _ := strings.Cut(result.Stdout, "Could not tell:")
		assert.Contains(t, reason+result.Stderr, fix)
		assert.NotContains(t, result.Stdout+result.Stderr, "s3cret")
	}
	refused := hastyDaemon(t, s.sasl, s.login("PLAIN", "trusted", marker+"-wrong")...)
	refused.AwaitFiring(t, "KafkaUnreachable")
	requireNoSecret(t, refused)
}

func (s *secured) rotation(t *testing.T) {
	expired, renewed := harness.Issue(t, s.authority, "trusted", -time.Hour), harness.Issue(t, s.authority, "trusted", 72*time.Hour)
	path := harness.WriteFile(t, "client.pem", expired.PEM+expired.KeyPEM)
	daemon := harness.StartDaemon(t, s.mutual, harness.Quick(harness.HastenedRules(t, 1000), "LOOKOUT_TLS_CA_FILE="+s.ca, "LOOKOUT_TLS_CERT_FILE="+path)...)
	daemon.AwaitFiring(t, "KafkaUnreachable")
	require.NoError(t, os.WriteFile(path, []byte(renewed.PEM+renewed.KeyPEM), 0o600))
	metrics := daemon.Await(t, "kafka_up 1", fmt.Sprint(`kafka_tls_certificate_expiry_timestamp_seconds{holder="client"} `, renewed.NotAfter.Unix()), `kafka_broker_reachable{broker="1"} 1`)
	assert.InDelta(t, time.Now().Add(year).Unix(), metrics[`kafka_tls_certificate_expiry_timestamp_seconds{holder="broker-1"}`], 3600)
	daemon.AwaitFiring(t, "KafkaCertificateExpiring")
}

func (s *secured) rights(t *testing.T) {
	acl := func() *kadm.ACLBuilder {
		return kadm.NewACLs().Allow("User:limited").AllowHosts("*").ResourcePatternType(kadm.ACLPatternLiteral)
	}
	documented := map[string]*kadm.ACLBuilder{
		"Describe on the cluster": acl().Clusters().Operations(kadm.OpDescribe), "DescribeConfigs on the cluster": acl().Clusters().Operations(kadm.OpDescribeConfigs),
		"Describe on topics": acl().Topics("*").Operations(kadm.OpDescribe), "DescribeConfigs on topics": acl().Topics("*").Operations(kadm.OpDescribeConfigs),
		"Describe on groups": acl().Groups("*").Operations(kadm.OpDescribe),
	}
	grant := func(right *kadm.ACLBuilder) {
		s.Try(func(ctx context.Context) error { _, err := s.Admin.CreateACLs(ctx, right); return err })
	}
	login := s.login("PLAIN", "limited", marker)
	awaitCheck := func(code int, text string) {
		harness.Retry(t, func() error {
			if result := harness.Run(t, harness.Command(login, "check", "--bootstrap-server", s.sasl)); result.Code != code || !strings.Contains(result.Stdout, text) {
				return fmt.Errorf("want %d with %q, got %+v", code, text, result)
			}
			return nil
		})
	}
	for _, right := range documented {
		grant(right)
	}
	awaitCheck(0, "HEALTHY")
	for name, right := range documented {
		s.Try(func(ctx context.Context) error { _, err := s.Admin.DeleteACLs(ctx, right); return err })
		awaitCheck(3, "grant "+name)
		if name == "Describe on topics" {
			hastyDaemon(t, s.sasl, login...).Await(t, "kafka_up 1", "kafka_lookout_internal_topics_hidden 1", "no _loss_", "no kafka_broker_out_of_sync")
		}
		grant(right)
		awaitCheck(0, "HEALTHY")
	}

	probing := hastyDaemon(t, s.sasl, slices.Concat(login, []string{"LOOKOUT_PROBE_ENABLED=true"})...)
	probing.AwaitFiring(t, "KafkaLookoutBlind")
	assert.Regexp(t, "The probe is disabled.*grant Create", probing.Output())
	probing.Await(t, "kafka_probe_running 0", lagSum("billing", "orders", 0), "no kafka_probe_delivery_success")
}
