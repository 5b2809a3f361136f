//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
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

func randomProducerFile(random *rand.Rand) (text string) {
	for _, choice := range [][]string{
		{"acks", "all", "-1", "1", "0", "all ", "ALL", "2"},
		{"retries", "0", "1", "10", "2147483647", "+3", "2147483648", "-1"},
		{"retry.backoff.ms", "0", "100", "1000", "2000", "50", "1s"},
		{"retry.backoff.max.ms", "0", "500", "1000", "5000"},
		{"linger.ms", "0", "5", "100", "100000", "2147483647", "1.5"},
		{"request.timeout.ms", "0", "2000", "30000", "119995", "120000", "2147483647"},
		{"delivery.timeout.ms", "5000", "30000", "30005", "120000", "300000", "2147483647", ""},
		{"max.in.flight.requests.per.connection", "1", "5", "6", "2", "0"},
		{"enable.idempotence", "true", "false", "TRUE", "False", "yes"},
		{"transactional.id", "orders-1", "orders-2", ""},
	} {
		if values := choice[1:]; random.IntN(3) == 0 {
			// The bad values come last, and are drawn less often.
			text += choice[0] + "=" + values[min(random.IntN(len(values)), random.IntN(2*len(values)))] + "\n"
		}
	}
	return text
}

func TestRealAuditEqualsTheJavaClient(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	random := rand.New(rand.NewPCG(1, 2))
	paths := make([]string, 600)
	for i := range paths {
		paths[i] = harness.WriteFile(t, "producer.properties", "bootstrap.servers="+silent.Addr().String()+"\n"+randomProducerFile(random))
	}
	for _, release := range append(oldReleases(), harness.Latest) {
		java := strings.Split(harness.MustRun(t, release.Java(t, "", append([]string{"testdata/Construct.java"}, paths...)...)), "\n")
		require.Len(t, java, len(paths)+1)
		compared, refused := 0, 0
		for i, path := range paths {
			// Early clients overflow when they add up time-outs of 24 days, and then skip their own check.
			if !release.AtLeast("2.8") && regexp.MustCompile(`(linger|request.timeout).ms=2147483647`).MatchString(harness.ReadFile(t, path)) {
				continue
			}
			compared++
			application, err := producer.Load([]string{path}, nil, os.LookupEnv)
			require.NoError(t, err)
			client := producer.NewClient(application.Values, producer.Version(release))
			var values []string
			for _, setting := range client.Settings {
				if !slices.Contains([]string{producer.RetryBackoffMax, producer.MaxInFlight, producer.TransactionalID}, setting.Name) {
					values = append(values, setting.Name+"="+setting.Value)
				}
			}
			if len(client.Refusals) > 0 {
				values, refused = []string{"refuses"}, refused+1
			}
			require.Equal(t, java[i], strings.Join(values, " "), "%s with\n%s", release, harness.ReadFile(t, path))
		}
		t.Logf("kafka-clients %s: %d configurations agree, of which it refuses %d.", release, compared, refused)
		assert.GreaterOrEqual(t, compared, 500)
		assert.InDelta(t, 0.5, float64(refused)/float64(len(paths)), 0.35)
	}
}

// The three faults come from stopping broker 3 for a while, and killing 4.
const (
	underMinISR = iota
	leaderKilled
	onlyReplicaAway
)

var faultLayout = [][]int32{underMinISR: {1, 3}, leaderKilled: {4, 2, 1}, onlyReplicaAway: {3}}

func TestRealProbeAuditAndJavaAgree(t *testing.T) {
	table := []struct {
		settings string
		succeeds [3]bool
	}{
		{"retries=0", [3]bool{false, true, true}},
		{"retries=10", [3]bool{false, true, true}},
		{"retries=10\nretry.backoff.ms=1000", [3]bool{false, true, true}},
		{"retries=10\nretry.backoff.ms=2000", [3]bool{false, true, true}},
		{"delivery.timeout.ms=120000", [3]bool{true, true, true}},
		{"delivery.timeout.ms=5000\nrequest.timeout.ms=2000", [3]bool{false, false, false}},
	}
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: 4, Settings: "broker.session.timeout.ms=8000\nmin.insync.replicas=2\nauto.create.topics.enable=false"})
	createOffsetsTopic(k, simulator.Spread(50, 2, 2, 0))
	for _, topic := range []string{"orders", cluster.ProbeName} {
		k.CreateTopic(topic, [][]int32{{1}, {4}, {3}, {2}}, nil)
		k.Place(topic, append(slices.Clone(faultLayout), []int32{2, 1}))
	}

	signal := filepath.Join(t.TempDir(), "go")
	var files []string
	var daemons []*harness.Daemon
	for _, row := range table {
		files = append(files, harness.WriteFile(t, "producer.properties", "bootstrap.servers="+k.Address(1)+"\n"+row.settings))
	}
	java := harness.Start(t, "Java", k.Release.Java(t, "", append([]string{"testdata/Deliver.java", "orders", "3", signal}, files...)...))
	harness.Until(t, "Java is ready", func() bool { return strings.Contains(java.Output(), "ready") })
	delivering := []string{`kafka_probe_delivery_success{broker="1"} 1`, `kafka_probe_delivery_success{broker="3"} 1`, `kafka_probe_delivery_success{broker="4"} 1`}
	for _, file := range files {
		daemons = append(daemons, harness.StartDaemon(t, k.Address(1), "LOOKOUT_PROBE_ENABLED=true", "LOOKOUT_PROBE_INTERVAL=500ms", "LOOKOUT_PROBE_PRODUCER_FILES="+file))
		daemons[len(daemons)-1].Await(t, append(delivering, `no topic="`+cluster.ProbeName, `no consumergroup="`+cluster.ProbeName)...)
	}

	var lasted [3]time.Duration
	// A record already appended when the ISR shrinks is not refused: it waits. So none may be under way.
	for _, daemon := range daemons {
		daemon.Signal(syscall.SIGSTOP)
	}
	k.Shutdown(3)
	k.AwaitFenced(3)
	start := time.Now()
	k.Kill(4)
	for _, daemon := range daemons {
		daemon.Signal(syscall.SIGCONT)
	}
	require.NoError(t, os.WriteFile(signal, nil, 0o600))
	k.AwaitFenced(4)
	lasted[leaderKilled] = time.Since(start)
	time.Sleep(18*time.Second - lasted[leaderKilled]) // With the restart, the fault lasts about 20 s.
	k.Restart(3)
	lasted[onlyReplicaAway] = time.Since(start)
	lasted[underMinISR] = lasted[onlyReplicaAway]
	t.Logf("The faults lasted %v.", lasted)
	harness.Until(t, "Java has every result", func() bool { return strings.Count(java.Output(), "cell ") == 3*len(table) })

	for i, row := range table {
		result := harness.Run(t, harness.Command(nil, "audit-producer", files[i], "--output=json"))
		var audit producer.Audit
		require.NoError(t, json.Unmarshal([]byte(result.Stdout), &audit))
		windows := [3]*producer.Window{audit.WhileRefused, audit.WithoutLeader, audit.WithoutLeader}
		for fault, succeeds := range row.succeeds {
			cell := fmt.Sprintf("%q, fault %d", row.settings, fault)
			assert.Equal(t, succeeds, windows[fault].Seconds > lasted[fault].Seconds(), "the audit of %s", cell)

			fared := regexp.MustCompile(fmt.Sprintf(`cell %d %d (\S+) (\S+)`, i, fault)).FindStringSubmatch(java.Output())
			t.Logf("%s: Java took %.4s s, %s.", cell, fared[1], fared[2])
			// Without retries, a request that reaches a leader a moment before it takes office fails. That is chance.
			unlucky := i == 0 && fared[2] == "NotLeaderOrFollowerException"
			assert.Equal(t, succeeds, fared[2] == "OK" || unlucky, "Java with %s", cell)
			if took, _ := strconv.ParseFloat(fared[1], 64); !succeeds && windows[fault].EndedBy == producer.Retries {
				assert.InDelta(t, windows[fault].Seconds, took, 2, "the window of %s", cell)
			}

			broker := fmt.Sprintf(`broker="%d"`, faultLayout[fault][0])
			var metrics harness.Metrics
			harness.Until(t, "the probe recovers", func() bool {
				metrics = daemons[i].Scrape(t)
				return metrics["kafka_probe_last_write_outage_seconds{"+broker+"}"] > 0 && metrics.Check(delivering...) == nil
			})
			failures := 0.0
			for series, count := range metrics.Matching("kafka_probe_failed_deliveries_total", broker) {
				if i > 0 || !strings.Contains(series, "NOT_LEADER") && !strings.Contains(series, "NETWORK") {
					failures += count
				}
			}
			assert.Equal(t, succeeds, failures == 0, "the probe with %s: %v", cell, metrics.Matching("kafka_probe_failed", broker))
			assert.Zero(t, metrics["kafka_probe_lost_records_total{"+broker+"}"])
		}
	}
	live := expect(t, 1, "orders has one replica", "audit-producer", files[4], "--bootstrap-server", k.Address(1), "--topic=orders")
	assert.Contains(t, live.Stdout, "Judged against 8 s to detect")
	requireLintFree(t, daemons[0])
	t.Run("a record lost to an unclean election", func(t *testing.T) { requireLossIsSeen(t, k, daemons) })
}

// With broker 3 gone, acks=1 records reach only broker 1. Then 3 returns in its place, without them.
func requireLossIsSeen(t *testing.T, k *harness.Kafka, others []*harness.Daemon) {
	for _, daemon := range others {
		daemon.Kill()
	}
	k.Configure(cluster.ProbeName, "unclean.leader.election.enable", "true")
	daemon := hastyDaemon(t, k.Address(2), "LOOKOUT_PROBE_ENABLED=true", "LOOKOUT_PROBE_INTERVAL=200ms", "LOOKOUT_PROBE_ACKS=1")
	daemon.Await(t, `kafka_probe_unread_records{broker="1"} 0`)
	k.Shutdown(3)
	harness.Until(t, "records cannot be read", func() bool { return daemon.Scrape(t)[`kafka_probe_unread_records{broker="1"}`] >= 2 })
	// Broker 3 is still an eligible leader, which is elected as if it were in sync.
	k.Kill(1)
	k.Restart(3)
	k.AwaitFenced(1)
	k.Restart(1) // Later records can be read only once there are two in sync again.
	daemon.AwaitFiring(t, "KafkaProbeRecordsLost")
	assert.GreaterOrEqual(t, daemon.Scrape(t)[`kafka_probe_lost_records_total{broker="1"}`], 2.0)
}
