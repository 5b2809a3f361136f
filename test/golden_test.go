package test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

var update = flag.Bool("update", false, "rewrite the golden files and the scripts' expected output")

var (
	ourFamilies = regexp.MustCompile(`^kafka_`)
	// Not every kernel reports process_network_*.
	runtimeFamilies = regexp.MustCompile(`^(go_|process_[^n])`)
	alertTimer      = regexp.MustCompile(`(?m)^ +(for|keep_firing_for): (\w+)\n`)
)

// TestGoldenPages follows a cluster's decline.
func TestGoldenPages(t *testing.T) {
	t.Parallel()
	sim := troubledCluster(t)
	daemon := harness.StartDaemon(t, sim.Addresses()[0], harness.Quick(timelessRules(t))...)
	pages := goldenPages{daemon: daemon, brokers: sim.Addresses()}

	// A rewind, a stop and lost records show only to a daemon that saw the state before.
	daemon.Await(t,
		lagSum("replay", "clicks", 0),
		`kafka_consumergroup_stalled_partitions{consumergroup="archiver",topic="clicks"} 1`,
	)
	sim.Commit("replay", "clicks", 0, 100)
	sim.SetMembers("archiver", cluster.ClassicGroup, 0)
	daemon.AwaitFiring(t, "KafkaConsumerRewound", "KafkaConsumerStalled", "KafkaConsumerStopped")
	sim.DeleteRecords("clicks", 0, 30)

	// A commit that has moved is the last to be called stalled, which takes longer than the pages have to settle.
	daemon.Await(t, `kafka_consumergroup_lag_cause_info{consumergroup="replay",topic="clicks",cause="stall"} 1`)
	pages.compare(t, "troubled")
	requireConventionalNames(t, daemon)

	sim.Kill(3)
	daemon.AwaitFiring(t, "KafkaBrokerDown")
	pages.compare(t, "dead-broker")

	// What the first daemon would hold depends on which of its polls fails first.
	killEverything(sim)
	pages.daemon = harness.StartDaemon(t, sim.Addresses()[0], harness.Quick(timelessRules(t))...)
	pages.daemon.AwaitFiring(t, "KafkaUnreachable")
	pages.compare(t, "unreachable")
}

func TestGoldenRuntimeMetrics(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("The process's metrics differ between systems.")
	}
	t.Parallel()
	daemon := harness.StartDaemon(t, healthyCluster(t).Bootstrap())

	page := maskMetrics(daemon.Get(t, "/metrics"), runtimeFamilies, nil)
	if *update {
		writeGolden(t, "runtime.metrics", page)
	}
	assert.Equal(t, readGolden(t, "runtime.metrics"), page)
}

// timelessRules returns the shipped rules with no timer that could end during a test. An alert
// with a `for` under 15 minutes fires at once, any other stays pending, and each resolves at once.
func timelessRules(t *testing.T) string {
	rules := alertTimer.ReplaceAllStringFunc(string(alerts.Shipped()), func(line string) string {
		timer := alertTimer.FindStringSubmatch(line)
		duration, err := model.ParseDuration(timer[2])
		require.NoError(t, err)
		if timer[1] == "for" && time.Duration(duration) >= 15*time.Minute {
			return line
		}
		return ""
	})
	rules = regexp.MustCompile(`(?m)^( +interval): \w+$`).ReplaceAllString(rules, "$1: 250ms")
	return "LOOKOUT_RULES_FILE=" + harness.WriteFile(t, "rules.yml", rules)
}

// requireConventionalNames lets promtool's linter object only to the two names kept from kafka_exporter.
func requireConventionalNames(t *testing.T, daemon *harness.Daemon) {
	problems, err := promlint.New(strings.NewReader(daemon.Get(t, "/metrics"))).Lint()
	require.NoError(t, err)

	var names []string
	for _, problem := range problems {
		names = append(names, problem.Metric)
	}
	kept := []string{"kafka_consumergroup_current_offset_sum", "kafka_consumergroup_lag_sum"}
	require.Equal(t, kept, names, problems)
}

type goldenPages struct {
	daemon  *harness.Daemon
	brokers []string
}

type maskedPages struct {
	metrics string
	status  string
}

func (g goldenPages) read(t *testing.T) maskedPages {
	status := strings.ReplaceAll(g.daemon.Get(t, "/api/v1/status"), g.daemon.Address, "lookout:9308")
	return maskedPages{
		metrics: maskMetrics(g.daemon.Get(t, "/metrics"), ourFamilies, g.brokers),
		status:  maskStatus(t, status, g.brokers),
	}
}

// compare waits until the pages equal the golden files, as thresholds are crossed in no fixed poll.
// Pages that have settled on anything else fail the test, or with -update become the golden files.
func (g goldenPages) compare(t *testing.T, name string) {
	// A rebalance counts for 14 s here, and a busy machine may delay the poll that ends it.
	const settledAfter = 40 * time.Second

	var want maskedPages
	if !*update {
		want.metrics = readGolden(t, name+".metrics")
		want.status = readGolden(t, name+".status.json")
	}

	var got maskedPages
	var changedAt time.Time
	harness.Until(t, "the pages settle", func() bool {
		latest := g.read(t)
		if latest != got {
			got = latest
			changedAt = time.Now()
		}
		return got == want || time.Since(changedAt) > settledAfter
	})

	if *update {
		writeGolden(t, name+".metrics", got.metrics)
		writeGolden(t, name+".status.json", got.status)
		return
	}
	assert.Equal(t, want.metrics, got.metrics, "%s: if the change is meant, run with -update", name)
	assert.Equal(t, want.status, got.status, "%s: if the change is meant, run with -update", name)
}

func readGolden(t *testing.T, name string) string {
	return harness.ReadFile(t, filepath.Join("testdata", "golden", name))
}

func writeGolden(t *testing.T, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join("testdata", "golden", name), []byte(text), 0o644))
}
