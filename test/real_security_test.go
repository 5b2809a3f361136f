//go:build e2e

package test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/kafka-lookout/test/harness"
)

func TestRealSecurity(t *testing.T) {
	s := startSecured(t)
	t.Run("every kind of connection lasts", s.connectionsLast)
	t.Run("a failure names its step and its fix", s.failuresAreExplained)
	t.Run("a rotated certificate is picked up", s.rotation)
	t.Run("each missing ACL is named", s.missingACLs)
	t.Run("the Read ACL tells a marker from a record", s.optionalReadACL)
}

func requireNoSecret(t *testing.T, daemon *harness.Daemon) {
	require.NotContains(t, daemon.Output(), "s3cret")
	for _, path := range []string{"/", "/metrics", "/api/v1/status"} {
		require.NotContains(t, daemon.Get(t, path), "s3cret", path)
	}
}

func (s *secured) connectionsLast(t *testing.T) {
	connections := s.tlsConnections(t)
	maps.Copy(connections, s.saslConnections(t))

	daemons := map[string]*harness.Daemon{}
	for name, c := range connections {
		env := append(c.env, "LOOKOUT_METADATA_INTERVAL=1s", "LOOKOUT_OFFSETS_INTERVAL=1s")
		daemon := harness.StartDaemon(t, c.address, env...)
		daemon.Await(t, lagSum("billing", "orders", 0), "kafka_quorum_available 1")
		daemons[name] = daemon
	}

	// 22 polls outlast two SASL sessions, and an OAuth token.
	daemons["TLS"].Watch(t, "offsets", 22, func(harness.Metrics) {})

	for name, daemon := range daemons {
		assert.NoError(t, daemon.Scrape(t).Check(lagSum("billing", "orders", 0)), name)
		assert.NotContains(t, daemon.Output(), "failed", name)
		requireNoSecret(t, daemon)
	}
}

func (s *secured) failuresAreExplained(t *testing.T) {
	for advice, c := range s.brokenConnections(t) {
		result := harness.Run(t, harness.Command(c.env, "check", "--bootstrap-server", c.address))
		assert.GreaterOrEqual(t, result.Code, 2, advice)

		_, reason, _ := strings.Cut(result.Stdout, "Could not tell:")
		assert.Contains(t, reason+result.Stderr, advice)
		assert.NotContains(t, result.Stdout+result.Stderr, "s3cret")
	}

	refused := hastyDaemon(t, s.saslAddress, s.login("PLAIN", "trusted", secret+"-wrong")...)
	refused.AwaitFiring(t, "KafkaUnreachable")
	requireNoSecret(t, refused)
}

func (s *secured) rotation(t *testing.T) {
	expired := harness.Issue(t, s.authority, "trusted", -time.Hour)
	path := harness.WriteFile(t, "client.pem", expired.PEM+expired.KeyPEM)
	env := harness.Quick(harness.HastenedRules(t, 1000), s.trustCA(), "LOOKOUT_TLS_CERT_FILE="+path)
	daemon := harness.StartDaemon(t, s.mutualAddress, env...)
	daemon.AwaitFiring(t, "KafkaUnreachable")

	renewed := harness.Issue(t, s.authority, "trusted", 72*time.Hour)
	require.NoError(t, os.WriteFile(path, []byte(renewed.PEM+renewed.KeyPEM), 0o600))

	const expiry = "kafka_tls_certificate_expiry_timestamp_seconds"
	metrics := daemon.Await(t,
		"kafka_up 1",
		fmt.Sprintf(`%s{holder="client"} %d`, expiry, renewed.NotAfter.Unix()),
		`kafka_broker_reachable{broker="1"} 1`,
	)
	assert.InDelta(t, time.Now().Add(year).Unix(), metrics[expiry+`{holder="broker-1"}`], 3600)
	daemon.AwaitFiring(t, "KafkaCertificateExpiring")
}

// allow starts an ACL for the user "limited".
func allow(operation kadm.ACLOperation) *kadm.ACLBuilder {
	acl := kadm.NewACLs().Allow("User:limited").AllowHosts("*")
	return acl.ResourcePatternType(kadm.ACLPatternLiteral).Operations(operation)
}

func requiredACLs() map[string]*kadm.ACLBuilder {
	return map[string]*kadm.ACLBuilder{
		"Describe on the cluster":        allow(kadm.OpDescribe).Clusters(),
		"DescribeConfigs on the cluster": allow(kadm.OpDescribeConfigs).Clusters(),
		"Describe on topics":             allow(kadm.OpDescribe).Topics("*"),
		"DescribeConfigs on topics":      allow(kadm.OpDescribeConfigs).Topics("*"),
		"Describe on groups":             allow(kadm.OpDescribe).Groups("*"),
	}
}

// missingACLs shows that the documented ACLs are enough, and that each of them is needed.
func (s *secured) missingACLs(t *testing.T) {
	documented := requiredACLs()
	login := s.login("PLAIN", "limited", secret)

	for _, acl := range documented {
		s.createACL(acl)
	}
	s.awaitCheck(t, login, 0, "HEALTHY")

	for name, acl := range documented {
		s.deleteACL(acl)
		s.awaitCheck(t, login, 3, "grant "+name)

		// Without a view of the topics, no broker may pass for safe to lose, or for being in sync.
		if name == "Describe on topics" {
			daemon := hastyDaemon(t, s.saslAddress, login...)
			daemon.Await(t,
				"kafka_up 1",
				"kafka_lookout_internal_topics_hidden 1",
				"no kafka_broker_loss_*",
				"no kafka_rack_loss_*",
				"no kafka_broker_out_of_sync_replicas",
			)
		}

		s.createACL(acl)
		s.awaitCheck(t, login, 0, "HEALTHY")
	}

	// The probe needs more ACLs. Without them it stops, and the rest goes on.
	probing := hastyDaemon(t, s.saslAddress, s.login("PLAIN", "limited", secret, "LOOKOUT_PROBE_ENABLED=true")...)
	probing.AwaitFiring(t, "KafkaLookoutBlind")
	assert.Regexp(t, "The probe is disabled.*grant Create", probing.Output())
	probing.Await(t, "kafka_probe_running 0", lagSum("billing", "orders", 0), "no kafka_probe_delivery_success")
}

// optionalReadACL has a group that has read everything but a transaction's marker.
func (s *secured) optionalReadACL(t *testing.T) {
	for _, acl := range requiredACLs() {
		s.createACL(acl)
	}
	s.CreateTopic("payments", [][]int32{{1}}, nil)
	commit := s.OpenTransaction("payments")
	commit()
	s.Commit("ledger", "payments", 0, 1)

	// A backlog that is younger than the offsets interval is no cause for doubt.
	login := s.login("PLAIN", "limited", secret, "LOOKOUT_OFFSETS_INTERVAL=1s")
	s.awaitCheck(t, login, 3, "to tell, we need Read")

	s.createACL(allow(kadm.OpRead).Topics("payments"))
	s.awaitCheck(t, login, 0, "HEALTHY")
}

func (s *secured) createACL(acl *kadm.ACLBuilder) {
	s.Try(func(ctx context.Context) error {
		_, err := s.Admin.CreateACLs(ctx, acl)
		return err
	})
}

func (s *secured) deleteACL(acl *kadm.ACLBuilder) {
	s.Try(func(ctx context.Context) error {
		_, err := s.Admin.DeleteACLs(ctx, acl)
		return err
	})
}

// awaitCheck repeats the check command until it ends as wanted, because a change of ACLs takes a moment to apply.
func (s *secured) awaitCheck(t *testing.T, env []string, code int, text string) {
	harness.Retry(t, func() error {
		result := harness.Run(t, harness.Command(env, "check", "--bootstrap-server", s.saslAddress))
		if result.Code != code || !strings.Contains(result.Stdout, text) {
			return fmt.Errorf("want %d with %q, got %+v", code, text, result)
		}
		return nil
	})
}
