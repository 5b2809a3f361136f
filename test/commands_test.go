package test

import (
	"encoding/json"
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
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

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

func TestCheckExitCodes(t *testing.T) {
	sim := smallCluster(t, simulator.Options{Racks: []string{"a", "b", "c"}})
	sim.Commit("billing", "orders", 0, 10)
	at := "--bootstrap-server=" + sim.Bootstrap()
	expect(t, 0, "KafkaISRFlapping, ", "check", at)
	expect(t, 0, "SAFE: losing broker 1, 2", "check", at, "--without-rack=a", "--without-broker=2")
	expect(t, 3, "there is no broker 7", "check", at, "--without-broker=7")
	expect(t, 3, `no live broker is in rack "A"`, "check", at, "--without-rack=A")
	expect(t, 3, "unknown flag", "check", at, "--typo")
	expect(t, 3, "LOOKOUT_BROKERS is not set", "check")

	sim.Configure("orders", map[string]string{"min.insync.replicas": "3"})
	expect(t, 1, "[warning] KafkaNoWriteHeadroom\n  orders needs 3", "check", at)

	editReplies(sim, func(_ int32, reply *kmsg.DescribeConfigsResponse) {
		for i := range reply.Resources {
			reply.Resources[i].ErrorCode = kerr.TopicAuthorizationFailed.Code
		}
	})
	expect(t, 3, "Could not tell:\n  configs: DescribeConfigs", "check", at)
	expect(t, 3, "UNKNOWN", "check", at, "--without-broker=1")
	expect(t, 1, "grant DescribeConfigs", "plan", at)
	sim.Intercept(nil)

	sim.Kill(3)
	var report struct {
		Status   string
		Findings []struct{ Alert string }
	}
	require.NoError(t, json.Unmarshal([]byte(expect(t, 2, "", "check", at, "--output=json").Stdout), &report))
	assert.Equal(t, "critical", report.Status)
	assert.Equal(t, "KafkaBrokerDown", report.Findings[0].Alert)
	expect(t, 2, "already offline or under min ISR", "check", at, "--without-broker=3")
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

func TestPlanWritesOnlyTheReassignmentToStandardOutput(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	at := "--bootstrap-server=" + sim.Bootstrap()
	assert.JSONEq(t, `{"version":1,"partitions":[]}`, expect(t, 0, "Nothing to do", "plan", at).Stdout)
	sim.CreateTopic("it's", [][]int32{{2}}, map[string]string{"min.insync.replicas": "2"})
	result := expect(t, 0, `--entity-name 'it'\''s' --add-config min.insync.replicas=1`, "plan", at, "--topic=it's", "--replication-factor=2")
	assert.JSONEq(t, `{"version":1,"partitions":[{"topic":"it's","partition":0,"replicas":[2,1]}]}`, result.Stdout)
	expect(t, 1, "at least 1", "plan", at, "--replication-factor=0")
}

func TestHelpAndRules(t *testing.T) {
	expect(t, 0, "LOOKOUT_OFFSETS_INTERVAL=15s", "--help")
	expect(t, 1, "LOOKOUT_BROKERS is not set")
	expect(t, 1, "Did you mean this?", "chek")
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
