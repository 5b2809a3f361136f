//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/producer"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// Stopping broker 3 for a while and killing broker 4 causes three faults. Each hits the partition of its number.
const (
	underMinISR = iota
	leaderKilled
	onlyReplicaAway
	faultCount
)

var faultLayout = [][]int32{
	underMinISR:     {1, 3},
	leaderKilled:    {4, 2, 1},
	onlyReplicaAway: {3},
}

const faultSettings = `
broker.session.timeout.ms=8000
min.insync.replicas=2
auto.create.topics.enable=false
`

const noRetries = "retries=0"

// producerRows says which faults a producer with these settings delivers through.
var producerRows = []struct {
	settings string
	survives []int
}{
	{settings: noRetries, survives: []int{leaderKilled, onlyReplicaAway}},
	{settings: "retries=10", survives: []int{leaderKilled, onlyReplicaAway}},
	{settings: "retries=10\nretry.backoff.ms=1000", survives: []int{leaderKilled, onlyReplicaAway}},
	{settings: "retries=10\nretry.backoff.ms=2000", survives: []int{leaderKilled, onlyReplicaAway}},
	{settings: "delivery.timeout.ms=120000", survives: []int{underMinISR, leaderKilled, onlyReplicaAway}},
	{settings: "delivery.timeout.ms=5000\nrequest.timeout.ms=2000", survives: nil},
}

var probeDelivers = []string{
	`kafka_probe_delivery_success{broker="1"} 1`,
	`kafka_probe_delivery_success{broker="3"} 1`,
	`kafka_probe_delivery_success{broker="4"} 1`,
}

// faultTrial puts a Java producer and a probe for each of producerRows through the same faults.
type faultTrial struct {
	kafka *harness.Kafka
	java  *harness.Process
	// The Java producers send once startFile exists.
	startFile string
	// There is a properties file and a daemon for each row.
	files   []string
	daemons []*harness.Daemon
	lasted  [faultCount]time.Duration
}

// faultCell is one row of settings under one fault.
type faultCell struct {
	row      int
	fault    int
	settings string
	survives bool
}

func (c faultCell) String() string {
	return fmt.Sprintf("%q, fault %d", c.settings, c.fault)
}

func TestRealProbeAuditAndJavaAgree(t *testing.T) {
	trial := setUpFaultTrial(t)
	trial.causeFaults(t)

	for i, row := range producerRows {
		windows := auditedWindows(t, trial.files[i])
		for fault, window := range windows {
			survives := slices.Contains(row.survives, fault)
			cell := faultCell{row: i, fault: fault, settings: row.settings, survives: survives}
			assert.Equal(t, cell.survives, window.Seconds > trial.lasted[fault].Seconds(), "the audit of %s", cell)
			trial.checkJava(t, cell, window)
			trial.checkProbe(t, cell)
		}
	}

	// Given a cluster, the audit finds fault with the topic even for the settings that survive everything.
	soundFile := trial.files[4]
	args := []string{"audit-producer", soundFile, "--bootstrap-server", trial.kafka.Address(1), "--topic=orders"}
	live := expect(t, 1, "orders has one replica", args...)
	assert.Contains(t, live.Stdout, "Judged against 8 s to detect")
	requireLintFree(t, trial.daemons[0])

	t.Run("a record lost to an unclean election", trial.loseRecords)
}

func setUpFaultTrial(t *testing.T) *faultTrial {
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: 4, Settings: faultSettings})
	createOffsetsTopic(k, simulator.Spread(50, 2, 2, 0))
	for _, topic := range []string{"orders", cluster.ProbeName} {
		k.CreateTopic(topic, [][]int32{{1}, {4}, {3}, {2}}, nil)
		k.Place(topic, append(slices.Clone(faultLayout), []int32{2, 1}))
	}

	trial := &faultTrial{kafka: k, startFile: filepath.Join(t.TempDir(), "go")}
	for _, row := range producerRows {
		text := "bootstrap.servers=" + k.Address(1) + "\n" + row.settings
		trial.files = append(trial.files, harness.WriteFile(t, "producer.properties", text))
	}

	args := []string{"testdata/Deliver.java", "orders", strconv.Itoa(faultCount), trial.startFile}
	args = append(args, trial.files...)
	trial.java = harness.Start(t, "Java", k.Release.Java(t, "", args...))
	harness.Until(t, "Java is ready", func() bool { return strings.Contains(trial.java.Output(), "ready") })

	probeIsHidden := []string{
		`nothing with topic="` + cluster.ProbeName,
		`nothing with consumergroup="` + cluster.ProbeName,
	}
	for _, file := range trial.files {
		daemon := harness.StartDaemon(t, k.Address(1),
			"LOOKOUT_PROBE_ENABLED=true",
			"LOOKOUT_PROBE_INTERVAL=500ms",
			"LOOKOUT_PROBE_PRODUCER_FILES="+file,
		)
		daemon.Await(t, slices.Concat(probeDelivers, probeIsHidden)...)
		trial.daemons = append(trial.daemons, daemon)
	}
	return trial
}

// causeFaults notes how long each fault lasts, and returns once every Java producer has delivered or given up.
func (f *faultTrial) causeFaults(t *testing.T) {
	// A record already appended when the ISR shrinks is not refused: it waits. So none may be under way.
	f.signalDaemons(syscall.SIGSTOP)
	f.kafka.Shutdown(3)
	f.kafka.AwaitFenced(3)
	start := time.Now()
	f.kafka.Kill(4)
	f.signalDaemons(syscall.SIGCONT)
	require.NoError(t, os.WriteFile(f.startFile, nil, 0o600))

	f.kafka.AwaitFenced(4)
	f.lasted[leaderKilled] = time.Since(start)

	time.Sleep(18*time.Second - f.lasted[leaderKilled]) // With the restart, the fault lasts about 20 s.
	f.kafka.Restart(3)
	f.lasted[onlyReplicaAway] = time.Since(start)
	f.lasted[underMinISR] = f.lasted[onlyReplicaAway]
	t.Logf("The faults lasted %v.", f.lasted)

	harness.Until(t, "Java has every result", func() bool {
		return strings.Count(f.java.Output(), "cell ") == faultCount*len(producerRows)
	})
}

func (f *faultTrial) signalDaemons(signal syscall.Signal) {
	for _, daemon := range f.daemons {
		daemon.Signal(signal)
	}
}

// auditedWindows returns how long the audit says that a producer keeps trying under each fault.
func auditedWindows(t *testing.T, file string) [faultCount]*producer.Window {
	result := harness.Run(t, harness.Command(nil, "audit-producer", file, "--output=json"))
	var audit struct {
		WithoutLeader *producer.Window `json:"without_leader"`
		WhileRefused  *producer.Window `json:"while_refused"`
	}
	require.NoError(t, json.Unmarshal([]byte(result.Stdout), &audit))

	return [faultCount]*producer.Window{
		underMinISR:     audit.WhileRefused,
		leaderKilled:    audit.WithoutLeader,
		onlyReplicaAway: audit.WithoutLeader,
	}
}

func (f *faultTrial) checkJava(t *testing.T, cell faultCell, window *producer.Window) {
	resultLine := regexp.MustCompile(fmt.Sprintf(`cell %d %d (\S+) (\S+)`, cell.row, cell.fault))
	match := resultLine.FindStringSubmatch(f.java.Output())
	seconds, err := strconv.ParseFloat(match[1], 64)
	require.NoError(t, err)
	outcome := match[2]
	t.Logf("%s: Java took %.2f s, %s.", cell, seconds, outcome)

	// Without retries, a request that reaches a leader a moment before it takes office fails. That is chance.
	unlucky := cell.settings == noRetries && outcome == "NotLeaderOrFollowerException"
	assert.Equal(t, cell.survives, outcome == "OK" || unlucky, "Java with %s", cell)

	if !cell.survives && window.EndedBy == producer.Retries {
		assert.InDelta(t, window.Seconds, seconds, 2, "the window of %s", cell)
	}
}

func (f *faultTrial) checkProbe(t *testing.T, cell faultCell) {
	broker := fmt.Sprintf(`broker="%d"`, faultLayout[cell.fault][0])
	var metrics harness.Metrics
	harness.Until(t, "the probe recovers", func() bool {
		metrics = f.daemons[cell.row].Scrape(t)
		sawOutage := metrics["kafka_probe_last_write_outage_seconds{"+broker+"}"] > 0
		return sawOutage && metrics.Check(probeDelivers...) == nil
	})

	failures := 0.0
	for series, count := range metrics.Matching("kafka_probe_failed_deliveries_total", broker) {
		// As with Java, a probe without retries may meet the change of leader by chance.
		unlucky := strings.Contains(series, "NOT_LEADER") || strings.Contains(series, "NETWORK")
		if cell.settings == noRetries && unlucky {
			continue
		}
		failures += count
	}

	allFailures := metrics.Matching("kafka_probe_failed", broker)
	assert.Equal(t, cell.survives, failures == 0, "the probe with %s: %v", cell, allFailures)
	assert.Zero(t, metrics["kafka_probe_lost_records_total{"+broker+"}"])
}

// With broker 3 gone, acks=1 records reach only broker 1. Then 3 returns in its place, without them.
func (f *faultTrial) loseRecords(t *testing.T) {
	for _, daemon := range f.daemons {
		daemon.Kill()
	}
	k := f.kafka
	k.Configure(cluster.ProbeName, "unclean.leader.election.enable", "true")
	daemon := hastyDaemon(t, k.Address(2),
		"LOOKOUT_PROBE_ENABLED=true",
		"LOOKOUT_PROBE_INTERVAL=200ms",
		"LOOKOUT_PROBE_ACKS=1",
	)
	const unread = `kafka_probe_unread_records{broker="1"}`
	daemon.Await(t, unread+" 0")

	k.Shutdown(3)
	harness.Until(t, "records cannot be read", func() bool { return daemon.Scrape(t)[unread] >= 2 })

	// Broker 3 is still an eligible leader, which is elected as if it were in sync.
	k.Kill(1)
	k.Restart(3)
	k.AwaitFenced(1)
	k.Restart(1) // Later records can be read only once there are two in sync again.

	daemon.AwaitFiring(t, "KafkaProbeRecordsLost")
	assert.GreaterOrEqual(t, daemon.Scrape(t)[`kafka_probe_lost_records_total{broker="1"}`], 2.0)
}
