//go:build e2e

package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/kafka-lookout/test/harness"
)

// connection is one way to reach the secured broker.
type connection struct {
	address string
	env     []string
}

// trustCA returns the variable that makes the daemon trust the broker's certificate.
func (s *secured) trustCA() string {
	return "LOOKOUT_TLS_CA_FILE=" + s.caFile
}

// login returns the variables for SASL over TLS, followed by any others.
func (s *secured) login(mechanism, user, password string, more ...string) []string {
	env := []string{
		s.trustCA(),
		"LOOKOUT_SASL_MECHANISM=" + mechanism,
		"LOOKOUT_SASL_USERNAME=" + user,
		"LOOKOUT_SASL_PASSWORD=" + password,
	}
	return append(env, more...)
}

// tlsConnections returns, by name, ways to connect with TLS alone.
func (s *secured) tlsConnections(t *testing.T) map[string]connection {
	dir := s.writeKeyStores(t)
	inlinePEM := "security.protocol=SSL" +
		"\nssl.truststore.certificates=" + asPropertyValue(s.authority.PEM) +
		"\nssl.keystore.certificate.chain=" + asPropertyValue(s.client.PEM) +
		"\nssl.keystore.key=" + asPropertyValue(s.client.KeyPEM)

	return map[string]connection{
		"TLS": {
			address: s.tlsAddress,
			env:     []string{s.trustCA()},
		},
		"encrypted PEM": {
			address: s.mutualAddress,
			env: []string{
				s.trustCA(),
				"LOOKOUT_TLS_CERT_FILE=" + harness.WriteFile(t, "cert.pem", s.client.PEM),
				"LOOKOUT_TLS_KEY_FILE=" + dir + "/encrypted.key",
				"LOOKOUT_TLS_KEY_PASSWORD_FILE=" + harness.WriteFile(t, "password", secret+"\r\n"),
			},
		},
		"JKS": {
			address: s.mutualAddress,
			env: windowsProperties(t,
				"security.protocol=SSL",
				"ssl.truststore.location="+dir+"/trust.JKS",
				"ssl.keystore.location="+dir+"/client.jks",
				"ssl.keystore.password="+secret,
			),
		},
		"PKCS12": {
			address: s.mutualAddress,
			env: windowsProperties(t,
				"security.protocol = ssl",
				"ssl.truststore.location="+dir+"/trust.PKCS12",
				"ssl.truststore.password="+secret,
				"ssl.keystore.location="+dir+"/client.p12",
				"ssl.keystore.password="+secret,
				"ssl.endpoint.identification.algorithm=",
			),
		},
		"inline PEM": {
			address: s.mutualAddress,
			env:     []string{"LOOKOUT_CLIENT_PROPERTIES=" + harness.WriteFile(t, "client.properties", inlinePEM)},
		},
	}
}

// saslConnections returns, by name, a way to connect with each mechanism.
func (s *secured) saslConnections(t *testing.T) map[string]connection {
	tokenFile := harness.WriteFile(t, "token", unsignedToken(time.Hour)+"\n")
	kerberosProperties := windowsProperties(t,
		"security.protocol=SASL_PLAINTEXT",
		"sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required "+
			fmt.Sprintf(`useKeyTab=true keyTab=%q principal="trusted@%s";`, s.keytab, harness.Realm),
	)

	return map[string]connection{
		"PLAIN": {
			address: s.saslAddress,
			env:     s.login("plain", "trusted", secret),
		},
		"SCRAM-SHA-256": {
			address: s.saslAddress,
			env:     s.login("SCRAM-SHA-256", "trusted", secret),
		},
		"SCRAM-SHA-512": {
			address: s.saslAddress,
			env: windowsProperties(t,
				"security.protocol=SASL_SSL",
				"ssl.truststore.location="+s.caFile,
				"sasl.mechanism=SCRAM-SHA-512",
				`sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \`,
				`  username='trusted' \`,
				`  password="`+secret+`";`,
			),
		},
		"OAuth issuer": {
			address: s.saslAddress,
			env: s.login("OAUTHBEARER", "client", secret,
				"LOOKOUT_SASL_OAUTH_TOKEN_URL="+s.issuerURL,
				"LOOKOUT_SASL_OAUTH_SCOPES=kafka",
			),
		},
		"OAuth file": {
			address: s.saslAddress,
			env:     s.login("OAUTHBEARER", "", "", "LOOKOUT_SASL_OAUTH_TOKEN_FILE="+tokenFile),
		},
		"Kerberos": {
			address: s.kerberosAddress,
			env:     append(kerberosProperties, "KRB5_CONFIG="+s.krb5File),
		},
	}
}

// brokenConnections returns mistaken ways to connect, by the advice that each should get.
func (s *secured) brokenConnections(t *testing.T) map[string]connection {
	const wrongSecret = secret + "-wrong"
	unrelatedCA := harness.WriteFile(t, "ca.pem", harness.Issue(t, nil, "another", year).PEM)

	return map[string]connection{
		"does not seem to speak TLS": {
			address: s.Bootstrap(),
			env:     []string{s.trustCA()},
		},
		"this port may expect TLS": {
			address: s.tlsAddress,
		},
		"certificate authority in": {
			address: s.tlsAddress,
			env:     []string{"LOOKOUT_TLS_CA_FILE=" + unrelatedCA},
		},
		"LOOKOUT_TLS_CA_FILE)": {
			address: s.tlsAddress,
			env:     []string{"LOOKOUT_TLS_VERIFY_HOSTNAME=false"},
		},
		"LOOKOUT_TLS_SERVER_NAME": {
			address: s.tlsAddress,
			env:     []string{s.trustCA(), "LOOKOUT_TLS_SERVER_NAME=another"},
		},
		"want a client certificate": {
			address: s.mutualAddress,
			env:     []string{s.trustCA()},
		},
		"may require SASL": {
			address: s.saslAddress,
			env:     []string{s.trustCA()},
		},
		"does not use SASL": {
			address: s.tlsAddress,
			env:     s.login("PLAIN", "trusted", secret),
		},
		"does not offer PLAIN": {
			address: s.kerberosAddress,
			env:     s.login("PLAIN", "trusted", secret, "LOOKOUT_TLS_ENABLED=false"),
		},
		"check the user name": {
			address: s.saslAddress,
			env:     s.login("SCRAM-SHA-512", "trusted", wrongSecret),
		},
		"the issuer answered 401": {
			address: s.saslAddress,
			env:     s.login("OAUTHBEARER", "client", wrongSecret, "LOOKOUT_SASL_OAUTH_TOKEN_URL="+s.issuerURL),
		},
		"check advertised.listeners": {
			address: s.misadvertisedAddress,
		},
		"is its password right": {
			address: s.mutualAddress,
			env: []string{
				s.trustCA(),
				"LOOKOUT_TLS_CERT_FILE=" + s.keytab,
				"LOOKOUT_TLS_KEYSTORE_PASSWORD=" + secret,
			},
		},
	}
}

const keyStoreScript = `
openssl pkcs8 -topk8 -in client.pem -out encrypted.key -passout env:SECRET
openssl pkcs12 -export -in client.pem -out client.p12 -passout env:SECRET
keytool -importkeystore -srckeystore client.p12 -srcstorepass:env SECRET \
	-destkeystore client.jks -deststoretype JKS -deststorepass:env SECRET
for type in JKS PKCS12; do
	keytool -importcert -noprompt -file "$CA" -keystore trust.$type -storetype $type -storepass:env SECRET
done
`

// writeKeyStores has OpenSSL and keytool write the client's files, as an operator would, and returns their directory.
func (s *secured) writeKeyStores(t *testing.T) string {
	clientFile := harness.WriteFile(t, "client.pem", s.client.PEM+s.client.KeyPEM)
	caFile := harness.WriteFile(t, "ca.pem", s.authority.PEM)

	script := exec.Command("sh", "-ec", keyStoreScript)
	script.Dir = filepath.Dir(clientFile)
	script.Env = append(os.Environ(), "SECRET="+secret, "CA="+caFile)
	harness.MustRun(t, script)
	return script.Dir
}

// windowsProperties writes a client.properties with a byte order mark and CRLF, and returns the variables that use it.
func windowsProperties(t *testing.T, lines ...string) []string {
	text := "\ufeff" + strings.Join(lines, "\r\n")
	return []string{"LOOKOUT_CLIENT_PROPERTIES=" + harness.WriteFile(t, "client.properties", text)}
}

// asPropertyValue continues each line of a PEM block with a backslash.
func asPropertyValue(pem string) string {
	return strings.ReplaceAll(strings.TrimSpace(pem), "\n", " \\\r\n  ")
}
