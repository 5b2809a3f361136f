//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const outageHaste = 60

// outage is the cluster of the first story, watched three ways.
type outage struct {
	*harness.Kafka
	consumer *harness.Process
	produced int
	// One daemon has every default, and pages through Prometheus at the shipped timings.
	shipped *harness.Alertmanager
	// The other is quick, and reaches one Alertmanager through Prometheus and another by itself.
	daemon                *harness.Daemon
	viaPrometheus, pushed *harness.Alertmanager
}

func TestRealOutage(t *testing.T) {
	o := &outage{Kafka: harness.StartKafka(t, harness.KafkaOptions{
		Racks: []string{"a", "b", "c"}, Settings: "broker.session.timeout.ms=9000\noffsets.topic.replication.factor=3\nmin.insync.replicas=2\nauto.leader.rebalance.enable=false",
	})}
	createOffsetsTopic(o, simulator.Spread(50, 1, 1, 0))
	o.CreateTopic("orders", [][]int32{{2, 3, 1}, {3, 1, 2}}, nil)
	o.Commit("batch", "orders", 0, 0)
	o.consumer = o.Consume("billing", cluster.ClassicGroup, "orders")

	o.shipped, o.viaPrometheus, o.pushed = harness.StartAlertmanager(t, 1), harness.StartAlertmanager(t, outageHaste), harness.StartAlertmanager(t, outageHaste)
	shipped := harness.StartPrometheus(t, harness.StartDaemon(t, o.Bootstrap()), o.shipped, 1)
	o.daemon = harness.StartDaemon(t, o.Bootstrap(), harness.Quick(harness.HastenedRules(t, outageHaste),
		"LOOKOUT_ALERTMANAGER_URLS=http://"+o.pushed.Address, "LOOKOUT_ALERT_LABELS=cluster:main", "LOOKOUT_PROBE_ENABLED=true", "LOOKOUT_PROBE_INTERVAL=500ms")...)
	prometheus := harness.StartPrometheus(t, o.daemon, o.viaPrometheus, outageHaste)
	shipped.Await(t, "kafka_consumergroup_coordinator_available == 1")

	_ = t.Run("the risk is reported while all is well", o.foresee) &&
		t.Run("the crash pages and names the groups", o.crash) &&
		t.Run("the printed steps repair it", o.repair) &&
		t.Run("the same crash then halts nothing", o.crashAgain) &&
		t.Run("every dashboard query has data", func(t *testing.T) { requireDashboardsHaveData(t, prometheus) })
}

func (o *outage) foresee(t *testing.T) {
	o.feed(t)
	o.viaPrometheus.Await(t, "pager", "firing", "KafkaInternalTopicLowReplication")
	_, concentrated := o.viaPrometheus.Await(t, "tickets", "firing", "KafkaInternalTopicConcentrated")
	assert.Equal(t, "1", concentrated.Labels["broker"])
	assert.Equal(t, "main", concentrated.Labels["cluster"])
	o.viaPrometheus.Await(t, "heartbeat", "firing", "KafkaLookoutHeartbeat")
	o.daemon.Await(t, `kafka_probe_commit_success{broker="1"} 1`, `kafka_probe_delivery_success{broker="3"} 1`, `kafka_broker_loss_halted_groups{broker="1"} 2`, `kafka_broker_loss_offline_partitions{broker="1"} 50`)
	o.requireSameAlerts(t, "KafkaInternalTopicConcentrated")
}

func (o *outage) crash(t *testing.T) {
	o.feed(t)
	o.daemon.Await(t, fmt.Sprint(`kafka_consumergroup_current_offset_sum{consumergroup="billing",topic="orders"} `, o.produced))
	crashedAt := time.Now()
	o.Kill(1)
	o.daemon.Await(t, `kafka_topic_offline_partitions{topic="__consumer_offsets"} 50`)
	// The consumer takes one more batch, and then waits for ever to commit it.
	o.produce(10)
	o.daemon.Await(t, lagSum("billing", "orders", 10))
	consumed := strings.Count(o.consumer.Output(), "records_consumed")
	o.produce(10)
	metrics := o.daemon.Await(t, lagSum("billing", "orders", 20))
	assert.Equal(t, harness.Metrics{
		`kafka_consumergroup_coordinator_available{consumergroup="batch"}`: 0, `kafka_consumergroup_coordinator_available{consumergroup="billing"}`: 0,
	}, metrics.Matching("coordinator_available"))

	o.viaPrometheus.Await(t, "pager", "firing", "KafkaProbeCommitFailing")
	harness.Until(t, "the produce probe recovers", func() bool { return o.daemon.Scrape(t)[`kafka_probe_last_write_outage_seconds{broker="1"}`] > 5 })
	o.daemon.Hold(t, `kafka_probe_commit_success{broker="1"} 0`, `kafka_probe_delivery_success{broker="1"} 1`)

	late := harness.Run(t, harness.Command(nil, "check", "--bootstrap-server", o.Bootstrap()))
	assert.Equal(t, 2, late.Code)
	assert.Contains(t, late.Stdout, "halted before the monitor could list them are unknown")

	page, alert := o.shipped.Await(t, "pager", "firing", "KafkaCoordinatorUnavailable")
	t.Logf("With the shipped timings, the page came %s after the crash.", page.At.Sub(crashedAt).Round(time.Second))
	assert.Less(t, page.At.Sub(crashedAt), 90*time.Second)
	assert.Contains(t, alert.Annotations["description"], `Broker 1 is down. 2 group(s) are halted: "batch", "billing".`)
	assert.LessOrEqual(t, strings.Count(o.consumer.Output(), "records_consumed"), consumed+1)
	assert.Less(t, o.lastCommit(), o.produced)

	o.viaPrometheus.Await(t, "pager", "firing", "KafkaBrokerDown")
	assert.Len(t, o.viaPrometheus.Incidents("outage"), 1)
	o.requireSameAlerts(t, "KafkaCoordinatorUnavailable")
}

func (o *outage) repair(t *testing.T) {
	refused := harness.Run(t, harness.Command(nil, "plan", "--bootstrap-server", o.Bootstrap()))
	assert.Contains(t, refused.Stderr, "is offline")
	o.Restart(1)
	o.daemon.Await(t, allInSync()...)
	o.feed(t)
	failedBefore := strings.Count(o.consumer.Output(), `"success":false`)

	plan := harness.Run(t, harness.Command(nil, "plan", "--bootstrap-server", o.Bootstrap()))
	require.Zero(t, plan.Code, plan.Stderr)
	dir, path := filepath.Dir(harness.WriteFile(t, "plan.json", plan.Stdout)), o.Release.Scripts(t)+":"+os.Getenv("PATH")
	steps, _, _ := strings.Cut(plan.Stderr, "To roll back")
	require.Contains(t, steps, "min.insync.replicas=1")
	for _, command := range regexp.MustCompile(`(?m)^ {5}(.*)`).FindAllStringSubmatch(steps, -1) {
		harness.Until(t, command[1], func() bool {
			shell := exec.Command("sh", "-c", command[1])
			shell.Dir, shell.Env = dir, append(os.Environ(), "PATH="+path)
			output := harness.MustRun(t, shell)
			o.feed(t)
			return !strings.Contains(command[1], "--verify") || strings.Contains(output, "Clearing")
		})
	}
	var rollback struct{ Partitions []struct{ Replicas []int32 } }
	require.NoError(t, json.Unmarshal([]byte(harness.ReadFile(t, filepath.Join(dir, "rollback.json"))), &rollback))
	require.Len(t, rollback.Partitions, 50)
	assert.Equal(t, []int32{1}, rollback.Partitions[0].Replicas)
	assert.Equal(t, failedBefore, strings.Count(o.consumer.Output(), `"success":false`))

	metrics := o.daemon.Await(t, `kafka_topic_replication_factor{topic="__consumer_offsets"} 3`, `kafka_topic_min_insync_replicas{topic="__consumer_offsets"} 2`,
		lagSum("billing", "orders", 0), lagSum("batch", "orders", o.produced), `kafka_broker_loss_halted_groups{broker="1"} 0`)
	for _, leaders := range metrics.Matching("kafka_internal_topic_leader_partitions") {
		assert.InDelta(t, 16.5, leaders, 0.5)
	}
	o.Commit("batch", "orders", 0, int64(o.produced))
	for _, alertmanager := range []*harness.Alertmanager{o.viaPrometheus, o.pushed} {
		harness.Retry(t, func() error {
			if active := alertmanager.Active(t); len(active) != 1 {
				return fmt.Errorf("more than the heartbeat: %s", active)
			}
			return nil
		})
		alertmanager.Await(t, "pager", "resolved", "KafkaInternalTopicLowReplication")
	}
}

func (o *outage) crashAgain(t *testing.T) {
	o.Kill(1)
	o.daemon.AwaitFiring(t, "KafkaBrokerDown", "KafkaISRShrunk")
	assert.NotContains(t, o.daemon.Firing(t), "KafkaCoordinatorUnavailable")
	o.feed(t)
	o.Produce("orders", 1, 7)
	o.Commit("batch", "orders", 1, 2)
	o.daemon.Await(t, `kafka_consumergroup_current_offset{consumergroup="billing",topic="orders",partition="1"} 7`)
	requireSameAsKafkasTools(t, o.Kafka, o.daemon)
	requireLintFree(t, o.daemon)
	o.Commit("batch", "orders", 0, int64(o.produced))
	o.daemon.Await(t, `kafka_consumergroup_coordinator_available{consumergroup="batch"} 1`, `kafka_consumergroup_coordinator_available{consumergroup="billing"} 1`)
	o.requireSameAlerts(t, "KafkaISRShrunk")
}

func (o *outage) produce(records int) {
	o.Produce("orders", 0, records)
	o.produced += records
}

// feed gives the consumer records, and waits until it has committed them.
func (o *outage) feed(t *testing.T) {
	o.produce(5)
	harness.Until(t, "the consumer commits", func() bool { return o.lastCommit() == o.produced })
}

var successfulCommit = regexp.MustCompile(`"partition":0,"offset":(\d+)[^\n]*"success":true`)

func (o *outage) lastCommit() (offset int) {
	for _, commit := range successfulCommit.FindAllStringSubmatch(o.consumer.Output(), -1) {
		offset, _ = strconv.Atoi(commit[1])
	}
	return offset
}

func (o *outage) requireSameAlerts(t *testing.T, including string) {
	harness.Retry(t, func() error {
		ours, theirs := o.pushed.Active(t), o.viaPrometheus.Active(t)
		if !slices.Equal(ours, theirs) || !strings.Contains(fmt.Sprint(ours), including) {
			return fmt.Errorf("the daemon fires %s, and Prometheus %s", ours, theirs)
		}
		return nil
	})
}
