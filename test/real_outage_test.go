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

const outageSettings = `
broker.session.timeout.ms=9000
offsets.topic.replication.factor=3
min.insync.replicas=2
auto.leader.rebalance.enable=false
`

// outage is a cluster whose offsets topic lives on broker 1 alone. Two daemons watch it.
type outage struct {
	*harness.Kafka
	consumer *harness.Process
	// produced counts the records in partition 0 of "orders".
	produced int

	// One daemon has the shipped timings. It pages one Alertmanager through Prometheus, and pushes to another.
	shipped       *harness.Alertmanager
	shippedPushed *harness.Alertmanager

	// The other daemon is quick. It reaches one Alertmanager through Prometheus, and pushes to another by itself.
	daemon        *harness.Daemon
	prometheus    *harness.Prometheus
	viaPrometheus *harness.Alertmanager
	pushed        *harness.Alertmanager
}

func TestRealOutage(t *testing.T) {
	o := setUpOutage(t)

	// Each step starts from the state that the one before leaves.
	steps := []struct {
		name string
		run  func(*testing.T)
	}{
		{name: "the risk is reported while all is well", run: o.foresee},
		{name: "the crash pages and names the groups", run: o.crash},
		{name: "the printed steps repair it", run: o.repair},
		{name: "the same crash then halts nothing", run: o.crashAgain},
		{name: "every dashboard query has data", run: o.checkDashboards},
	}
	for _, step := range steps {
		passed := t.Run(step.name, step.run)
		if !passed {
			return
		}
	}
}

func setUpOutage(t *testing.T) *outage {
	k := harness.StartKafka(t, harness.KafkaOptions{Racks: []string{"a", "b", "c"}, Settings: outageSettings})
	createOffsetsTopic(k, simulator.Spread(50, 1, 1, 0))
	k.CreateTopic("orders", [][]int32{{2, 3, 1}, {3, 1, 2}}, nil)
	k.Commit("batch", "orders", 0, 0)

	o := &outage{
		Kafka:         k,
		consumer:      k.Consume("billing", cluster.ClassicGroup, "orders"),
		shipped:       harness.StartAlertmanager(t, 1),
		shippedPushed: harness.StartAlertmanager(t, 1),
		viaPrometheus: harness.StartAlertmanager(t, outageHaste),
		pushed:        harness.StartAlertmanager(t, outageHaste),
	}

	defaultDaemon := harness.StartDaemon(t, k.Bootstrap(), "LOOKOUT_ALERTMANAGER_URLS=http://"+o.shippedPushed.Address)
	defaultPrometheus := harness.StartPrometheus(t, defaultDaemon, o.shipped, 1)

	env := harness.Quick(
		harness.HastenedRules(t, outageHaste),
		"LOOKOUT_ALERTMANAGER_URLS=http://"+o.pushed.Address,
		"LOOKOUT_ALERT_LABELS=cluster:main",
		"LOOKOUT_PROBE_ENABLED=true",
		"LOOKOUT_PROBE_INTERVAL=500ms",
	)
	o.daemon = harness.StartDaemon(t, k.Bootstrap(), env...)
	o.prometheus = harness.StartPrometheus(t, o.daemon, o.viaPrometheus, outageHaste)

	defaultPrometheus.Await(t, "kafka_consumergroup_coordinator_available == 1")
	return o
}

func (o *outage) foresee(t *testing.T) {
	o.feed(t)

	o.viaPrometheus.Await(t, "pager", "firing", "KafkaInternalTopicLowReplication")
	_, concentrated := o.viaPrometheus.Await(t, "tickets", "firing", "KafkaInternalTopicConcentrated")
	assert.Equal(t, "1", concentrated.Labels["broker"])
	assert.Equal(t, "main", concentrated.Labels["cluster"])
	o.viaPrometheus.Await(t, "heartbeat", "firing", "KafkaLookoutHeartbeat")

	o.daemon.Await(t,
		`kafka_probe_commit_success{broker="1"} 1`,
		`kafka_probe_delivery_success{broker="3"} 1`,
		`kafka_broker_loss_halted_groups{broker="1"} 2`,
		`kafka_broker_loss_offline_partitions{broker="1"} 50`,
	)
	o.requireSameAlerts(t, "KafkaInternalTopicConcentrated")
}

func (o *outage) crash(t *testing.T) {
	o.feed(t)
	const committed = `kafka_consumergroup_current_offset_sum{consumergroup="billing",topic="orders"}`
	o.daemon.Await(t, fmt.Sprintf("%s %d", committed, o.produced))

	crashedAt := time.Now()
	o.Kill(1)
	o.daemon.Await(t, `kafka_topic_offline_partitions{topic="__consumer_offsets"} 50`)

	// The consumer takes one more batch, and then waits for ever to commit it.
	o.produce(10)
	o.daemon.Await(t, lagSum("billing", "orders", 10))
	batchesConsumed := o.batchesConsumed()
	o.produce(10)
	metrics := o.daemon.Await(t, lagSum("billing", "orders", 20))
	noCoordinators := harness.Metrics{
		`kafka_consumergroup_coordinator_available{consumergroup="batch"}`:   0,
		`kafka_consumergroup_coordinator_available{consumergroup="billing"}`: 0,
	}
	assert.Equal(t, noCoordinators, metrics.Matching("coordinator_available"))

	// The probe's writes fail over to another broker, but its commits cannot.
	o.viaPrometheus.Await(t, "pager", "firing", "KafkaProbeCommitFailing")
	harness.Until(t, "the produce probe recovers", func() bool {
		return o.daemon.Scrape(t)[`kafka_probe_last_write_outage_seconds{broker="1"}`] > 5
	})
	o.daemon.Hold(t, `kafka_probe_commit_success{broker="1"} 0`, `kafka_probe_delivery_success{broker="1"} 1`)

	// A check that starts after the crash has no way to list the groups, and says so.
	lateCheck := o.runCommand(t, "check")
	assert.Equal(t, 2, lateCheck.Code)
	assert.Contains(t, lateCheck.Stdout, "halted before the monitor could list them are unknown")

	requirePagedWithin(t, 30*time.Second, o.shippedPushed, crashedAt)
	requirePagedWithin(t, time.Minute, o.shipped, crashedAt)

	// The consumer is halted indeed.
	assert.LessOrEqual(t, o.batchesConsumed(), batchesConsumed+1)
	assert.Less(t, o.lastCommit(), o.produced)

	o.viaPrometheus.Await(t, "pager", "firing", "KafkaBrokerDown")
	assert.Len(t, o.viaPrometheus.Incidents("outage"), 1)
	o.requireSameAlerts(t, "KafkaCoordinatorUnavailable")
}

func requirePagedWithin(t *testing.T, limit time.Duration, alertmanager *harness.Alertmanager, crashedAt time.Time) {
	page, alert := alertmanager.Await(t, "pager", "firing", "KafkaCoordinatorUnavailable")
	timeToPage := page.At.Sub(crashedAt)
	t.Logf("The page that is promised within %s came %s after the crash.", limit, timeToPage.Round(time.Second))
	assert.Less(t, timeToPage, limit)
	assert.Contains(t, alert.Annotations["description"], `Broker 1 is down. 2 groups are halted: "batch", "billing".`)
}

func (o *outage) repair(t *testing.T) {
	refused := o.runCommand(t, "plan")
	assert.Contains(t, refused.Stderr, "is offline")

	o.Restart(1)
	o.daemon.Await(t, allInSync()...)
	o.feed(t)
	failedCommits := o.failedCommits()

	plan := o.runCommand(t, "plan")
	require.Zero(t, plan.Code, plan.Stderr)
	dir := filepath.Dir(harness.WriteFile(t, "plan.json", plan.Stdout))
	steps, _, _ := strings.Cut(plan.Stderr, "To roll back")
	require.Contains(t, steps, "min.insync.replicas=1")
	o.followSteps(t, dir, steps)

	var rollback struct {
		Partitions []struct{ Replicas []int32 }
	}
	rollbackJSON := harness.ReadFile(t, filepath.Join(dir, "rollback.json"))
	require.NoError(t, json.Unmarshal([]byte(rollbackJSON), &rollback))
	require.Len(t, rollback.Partitions, 50)
	assert.Equal(t, []int32{1}, rollback.Partitions[0].Replicas)
	assert.Equal(t, failedCommits, o.failedCommits())

	metrics := o.daemon.Await(t,
		`kafka_topic_replication_factor{topic="__consumer_offsets"} 3`,
		`kafka_topic_min_insync_replicas{topic="__consumer_offsets"} 2`,
		lagSum("billing", "orders", 0),
		lagSum("batch", "orders", o.produced),
		`kafka_broker_loss_halted_groups{broker="1"} 0`,
	)
	// Each of the three brokers leads 16 or 17 of the 50 partitions.
	for _, led := range metrics.Matching("kafka_internal_topic_leader_partitions") {
		assert.InDelta(t, 16.5, led, 0.5)
	}

	o.Commit("batch", "orders", 0, int64(o.produced))
	o.awaitAllResolved(t)
}

var printedCommand = regexp.MustCompile(`(?m)^ {5}(.*)`)

// followSteps runs each printed command in a shell, as an operator would. The consumer must commit after each.
func (o *outage) followSteps(t *testing.T, dir, steps string) {
	path := o.Release.Scripts(t) + ":" + os.Getenv("PATH")
	for _, match := range printedCommand.FindAllStringSubmatch(steps, -1) {
		command := match[1]
		harness.Until(t, command, func() bool {
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir = dir
			cmd.Env = append(os.Environ(), "PATH="+path)
			output := harness.MustRun(t, cmd)
			o.feed(t)

			// --verify is repeated until the reassignment has ended, when it clears the throttle.
			if strings.Contains(command, "--verify") {
				return strings.Contains(output, "Clearing")
			}
			return true
		})
	}
}

func (o *outage) awaitAllResolved(t *testing.T) {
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
	o.daemon.Await(t,
		`kafka_consumergroup_coordinator_available{consumergroup="batch"} 1`,
		`kafka_consumergroup_coordinator_available{consumergroup="billing"} 1`,
	)
	o.requireSameAlerts(t, "KafkaISRShrunk")
}

// checkDashboards adds what some panels need: an idle group, and a running one that falls behind.
func (o *outage) checkDashboards(t *testing.T) {
	o.Commit("abandoned", "orders", 0, 0)

	var committed int64
	requireDashboardsHaveData(t, o.prometheus, func() {
		o.Produce("orders", 1, 2)
		committed++
		o.Commit("slow", "orders", 1, committed)
	})
}

func (o *outage) runCommand(t *testing.T, name string) harness.Result {
	return harness.Run(t, harness.Command(nil, name, "--bootstrap-server", o.Bootstrap()))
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

func (o *outage) batchesConsumed() int {
	return strings.Count(o.consumer.Output(), "records_consumed")
}

func (o *outage) failedCommits() int {
	return strings.Count(o.consumer.Output(), `"success":false`)
}

var successfulCommit = regexp.MustCompile(`"partition":0,"offset":(\d+)[^\n]*"success":true`)

// lastCommit is the consumer's own word on how far it has committed in partition 0.
func (o *outage) lastCommit() int {
	commits := successfulCommit.FindAllStringSubmatch(o.consumer.Output(), -1)
	if len(commits) == 0 {
		return 0
	}

	offset, _ := strconv.Atoi(commits[len(commits)-1][1])
	return offset
}

// requireSameAlerts waits until the daemon's own evaluation agrees with Prometheus's.
func (o *outage) requireSameAlerts(t *testing.T, including string) {
	harness.Retry(t, func() error {
		ours := o.pushed.Active(t)
		theirs := o.viaPrometheus.Active(t)
		if !slices.Equal(ours, theirs) || !strings.Contains(fmt.Sprint(ours), including) {
			return fmt.Errorf("the daemon fires %s, and Prometheus %s", ours, theirs)
		}
		return nil
	})
}
