package test

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func expect(t *testing.T, code int, text string, args ...string) harness.Result {
	t.Helper()
	result := harness.Run(t, harness.Command(nil, args...))
	assert.Equal(t, code, result.Code, "%s\n%s%s", args, result.Stdout, result.Stderr)
	assert.Contains(t, result.Stdout+result.Stderr, text)
	return result
}

func TestTheGateDoubtsASilentBroker(t *testing.T) {
	sim := smallCluster(t, simulator.Options{SessionTimeout: time.Hour})
	sim.Freeze(3)
	expect(t, 3, "UNKNOWN: broker 3", "check", "--bootstrap-server", sim.Bootstrap(), "--without-broker=1")
}

func TestTheGateWaitsAndPrintsNamesAsText(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.CreateTopic("pair", [][]int32{{1, 2}}, nil)
	sim.Commit("evil\x1b[2J", "pair", 0, 0)
	sim.Kill(2)
	args := []string{"check", "--bootstrap-server", sim.Bootstrap(), "--without-broker=1"}
	expect(t, 2, "Groups halted:\n  evil\\x1b[2J\n", append(args, "--wait=100ms")...)

	waiting := harness.Start(t, "check", harness.Command(nil, append(args, "--wait=2m")...))
	harness.Until(t, "it shows progress", func() bool { return strings.Contains(waiting.Output(), "Waiting, ") })
	sim.Restart(2)
	harness.Until(t, "it ends", waiting.Exited)
	assert.Contains(t, waiting.Output(), "\nSAFE: ")
}

func TestRulesArePrinted(t *testing.T) {
	assert.Equal(t, harness.ReadFile(t, harness.Path("alerts/rules.yml")), expect(t, 0, "", "rules").Stdout)
	moved := expect(t, 0, "runbook_url: https://example.com/kafka/runbooks/KafkaBrokerDown", "rules", "--external-url=https://example.com/kafka/")
	assert.NotContains(t, moved.Stdout, "localhost")
}

func TestTheDemoTellsTheWholeStory(t *testing.T) {
	t.Parallel()
	demo := harness.Start(t, "demo", harness.Command([]string{"LOOKOUT_LISTEN_ADDRESS=" + harness.FreeAddress()}, "demo", "--pause=0"))
	harness.Until(t, "the story ends", func() bool { return strings.Contains(demo.Output(), "Ctrl-C") })
	assert.Regexp(t, `(?s)simulated.*at risk.*halt 5 groups.*is lost.*5 group\(s\) are halted.*billing +no coordinator.*Repaired.*halt 0 groups`, demo.Output())
	assert.Zero(t, demo.Stop(t))
}

func TestRulesAreReloadedOnSIGHUP(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	rules := func(name, expression string) string {
		return "\ufeffgroups:\r\n- name: mine\r\n  rules:\r\n  - alert: " + name + "\r\n    expr: " + expression + "\r\n"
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
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			pushes <- r.Header.Get("Authorization") + " " + r.URL.Path + " " + string(body)
		}
	}))
	defer server.Close()
	ca := harness.WriteFile(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	daemon := harness.StartDaemon(t, sim.Bootstrap(), "LOOKOUT_ALERTMANAGER_URLS="+server.URL+"/prefix/", "LOOKOUT_ALERT_LABELS=cluster:prod",
		"LOOKOUT_ALERTMANAGER_CONFIG_FILE="+harness.WriteFile(t, "http.yml", "authorization: {credentials: marker}\ntls_config: {ca_file: "+ca+"}"))
	harness.Until(t, "a push arrives", func() bool { return len(pushes) > 0 })
	assert.Regexp(t, `^Bearer marker /prefix/api/v2/alerts .*"cluster":"prod","instance":"127.0.0.1:\d+","job":"kafka-lookout"`, <-pushes)
	assert.NotContains(t, daemon.Output()+daemon.Get(t, "/metrics"), "marker")
}
