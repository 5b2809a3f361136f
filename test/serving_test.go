package test

import (
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestSeveralClusters(t *testing.T) {
	prod := smallCluster(t, simulator.Options{})
	frozen := harness.Simulate(t, simulator.Options{Brokers: 1})
	frozen.Freeze(1)
	env := []string{
		"LOOKOUT_CLUSTERS=eu-dr,prod",
		"LOOKOUT_PROD_BROKERS=" + prod.Bootstrap(),
		"LOOKOUT_EU_DR_BROKERS=" + frozen.Bootstrap(),
	}
	daemon := hastyDaemon(t, "", env...)

	daemon.MetricsPath = "/metrics?cluster=prod"
	daemon.Await(t, smallLag)
	daemon.MetricsPath = "/metrics?cluster=eu-dr"
	daemon.Await(t, "kafka_up 0", "nothing with orders")
	_, err := harness.Get(daemon.URL("/metrics"))
	require.ErrorContains(t, err, `["eu-dr" "prod"]`)

	assert.Contains(t, daemon.Get(t, "/"), `<a href="?cluster=prod">`)
	target := fmt.Sprintf(`{"targets":[%q],"labels":{"__param_cluster":"prod","cluster":"prod"}}`, daemon.Address)
	assert.Contains(t, daemon.Get(t, "/api/v1/targets"), target)
	harness.Until(t, "its alert has the label", func() bool {
		status := daemon.Get(t, "/api/v1/status?cluster=eu-dr")
		return strings.Contains(status, `"alertname":"KafkaUnreachable","class":"outage","cluster":"eu-dr"`)
	})

	check := harness.Run(t, harness.Command(env, "check", "--cluster=prod"))
	assert.Contains(t, check.Stdout, "3 brokers")
}

func TestOurOwnPortTakesAPassword(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	hash, err := bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost)
	require.NoError(t, err)
	address := harness.FreeAddress()
	env := []string{
		"LOOKOUT_BROKERS=" + sim.Bootstrap(),
		"LOOKOUT_LISTEN_ADDRESS=" + address,
		"LOOKOUT_WEB_CONFIG_FILE=" + harness.WriteFile(t, "web.yml", "basic_auth_users: {me: "+string(hash)+"}"),
	}
	assert.Equal(t, 1, harness.Run(t, harness.Command(env, "healthcheck")).Code)

	harness.Start(t, "kafka-lookout", harness.Command(env))
	harness.Retry(t, func() error {
		_, err := harness.Get("http://me:secret@" + address + "/metrics")
		return err
	})
	_, err = harness.Get("http://" + address + "/metrics")
	require.ErrorContains(t, err, "401")
	assert.Zero(t, harness.Run(t, harness.Command(env, "healthcheck")).Code)
}

func TestRulesAreReloadedOnSIGHUP(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	// The file is as a Windows editor would save it.
	rules := func(name, expression string) string {
		const file = "\ufeffgroups:\r\n- name: mine\r\n  rules:\r\n  - alert: %s\r\n    expr: %s\r\n"
		return fmt.Sprintf(file, name, expression)
	}
	path := harness.WriteFile(t, "rules.yml", rules("First", "kafka_up == 1"))
	daemon := harness.StartDaemon(t, sim.Bootstrap(), "LOOKOUT_RULES_FILE="+path)
	daemon.AwaitFiring(t, "First")

	reload := func(text, logged string) {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		daemon.Signal(syscall.SIGHUP)
		harness.Until(t, logged, func() bool { return strings.Contains(daemon.Output(), logged) })
	}
	reload(rules("Bad", "rate(kafka_up[5m])"), "line 5")
	assert.Equal(t, []string{"First"}, daemon.Firing(t))

	reload(rules("Second", "kafka_up == 1"), "Rules reloaded")
	daemon.AwaitFiring(t, "Second")
}

func TestPushingOverTLSWithAuthentication(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	pushes := make(chan string, 100)
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodPost {
			pushes <- r.Header.Get("Authorization") + " " + r.URL.Path + " " + string(body)
		}
	}))
	defer server.Close()

	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	authority := harness.WriteFile(t, "ca.pem", string(certificate))
	config := "authorization: {credentials: s3cret}\ntls_config: {ca_file: " + authority + "}"
	daemon := harness.StartDaemon(t, sim.Bootstrap(),
		"LOOKOUT_ALERTMANAGER_URLS="+server.URL+"/prefix/",
		"LOOKOUT_ALERT_LABELS=cluster:prod",
		"LOOKOUT_ALERTMANAGER_CONFIG_FILE="+harness.WriteFile(t, "http.yml", config),
	)

	harness.Until(t, "a push arrives", func() bool { return len(pushes) > 0 })
	const labels = `"cluster":"prod","instance":"127.0.0.1:\d+","job":"kafka-lookout"`
	assert.Regexp(t, `^Bearer s3cret /prefix/api/v2/alerts .*`+labels, <-pushes)
	assert.NotContains(t, daemon.Output()+daemon.Get(t, "/metrics"), "s3cret")
}
