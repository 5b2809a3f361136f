//go:build e2e

package test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

const policyHaste = 10

// livedInPolicy is not hastened, so its objective is short instead.
const livedInPolicy = `groups:
  - {match: ledger, max_lag: 20s, page: true}
  - {match: ledger|refunder, owner: payments}
  - {match: checkout|shipping, owner: shop}
  - {match: nightly-.*, max_lag: 26h}
  - {match: experiment-.*, ignore: true}
topics:
  - {match: payments, owner: payments, max_silence: 1m}
  - {match: orders|invoices, owner: shop}
  - {match: dev-.*, expendable: true}
`

const threeBrokers = `
transaction.state.log.num.partitions=3
group.streams.initial.rebalance.delay.ms=0
auto.create.topics.enable=false
`

// governed is a lived-in cluster of three brokers under a policy.
type governed struct {
	*livedIn
	policyFile string
	// senders holds an Alertmanager for the daemon, and one for Prometheus.
	senders map[string]*harness.Alertmanager
}

func TestRealPolicy(t *testing.T) {
	kafka := harness.StartKafka(t, harness.KafkaOptions{Settings: threeBrokers})
	g := governed{livedIn: &livedIn{Kafka: kafka}, policyFile: harness.WriteFile(t, "policy.yml", livedInPolicy)}
	// A subtest stops its applications before the brokers, also those that were started after them.
	t.Run("silence, a rolling restart and one page", g.run)
}

func (g *governed) run(t *testing.T) {
	g.createTopics(3)
	for broker := int32(1); broker <= 3; broker++ {
		g.CreateTopic(fmt.Sprint("dev-", broker), [][]int32{{broker}}, nil)
	}
	g.abandonGroups()
	g.startProducers(t)
	g.startConsumers(t)
	g.startBothSenders(t)
	g.runBatchJob(t)

	g.roll(t)
	g.daemon.Await(t, "kafka_idle_groups 0", `kafka_consumergroup_stopped_topics{consumergroup="nightly-report"} 1`)
	g.requireNotified(t, 0)

	g.ledger.hung.Store(true)
	g.requirePaymentsArePaged(t)

	changed := livedInPolicy + "  - {match: audit, owner: legal}\n"
	require.NoError(t, os.WriteFile(g.policyFile, []byte(changed), 0o600))
	g.daemon.Await(t, `kafka_topic_owner_info{topic="audit",owner="legal"} 1`)
	awaitPolls(t, g.daemon, "offsets", 3)
	g.requireNotified(t, 1)
}

func (g *governed) startBothSenders(t *testing.T) {
	g.senders = map[string]*harness.Alertmanager{
		"the daemon": harness.StartAlertmanager(t, 30),
		"Prometheus": harness.StartAlertmanager(t, 30),
	}
	g.daemon = harness.StartDaemon(t, g.Bootstrap(),
		"LOOKOUT_METADATA_INTERVAL=500ms",
		"LOOKOUT_OFFSETS_INTERVAL=1s",
		"LOOKOUT_POLICY_FILE="+g.policyFile,
		"LOOKOUT_ALERT_LABELS=cluster:main",
		"LOOKOUT_ALERTMANAGER_URLS=http://"+g.senders["the daemon"].Address,
		harness.HastenedRules(t, policyHaste),
		harness.Haste(policyHaste),
	)
	prometheus := harness.StartPrometheus(t, g.daemon, g.senders["Prometheus"], policyHaste)
	g.awaitAllRunning(t)
	prometheus.Await(t, `kafka_consumergroup_owner_info{consumergroup="ledger",owner="payments"}`)
}

func (g *governed) roll(t *testing.T) {
	brokers := "LOOKOUT_BROKERS=" + g.Bootstrap()
	refusal := harness.Run(t, harness.Command([]string{brokers}, "check", "--without-broker=1"))
	require.Equal(t, 2, refusal.Code, "without the policy, dev-1 stands against it")

	for broker := int32(1); broker <= 3; broker++ {
		env := []string{brokers, "LOOKOUT_POLICY_FILE=" + g.policyFile}
		answer := harness.MustRun(
			t,
			harness.Command(env, "check", fmt.Sprint("--without-broker=", broker), "--wait=2m"),
		)
		assert.Contains(t, answer, fmt.Sprintf("Expendable topics hit:\n  dev-%d: 1 partition offline", broker))

		offline := fmt.Sprintf(`kafka_topic_offline_partitions{topic="dev-%d"} `, broker)
		g.Shutdown(broker)
		g.daemon.Await(t, offline+"1")
		g.Restart(broker)
		g.daemon.Await(t, offline+"0")
	}
}

func (g *governed) requirePaymentsArePaged(t *testing.T) {
	want := map[string]string{
		"alertname": "KafkaConsumerStalled", "severity": "critical", "class": "consumer", "threshold": "policy",
		"consumergroup": "ledger", "topic": "payments", "owner": "payments", "job": "kafka-lookout", "cluster": "main",
	}
	for sender, alertmanager := range g.senders {
		_, alert := alertmanager.Await(t, "payments", "firing", "KafkaConsumerStalled")
		t.Logf("From %s: %s", sender, alert.Annotations["description"])
		assert.Contains(t, alert.Annotations["description"], heldBy("ledger"))
		for name, value := range alert.Labels {
			assert.True(t, name == "instance" || want[name] == value, "%s sent %s=%s", sender, name, value)
		}
		assert.Len(t, alert.Labels, len(want)+1, sender)
	}
}

// requireNotified takes how many notifications the payments team has had. Nobody else may have had any.
func (g *governed) requireNotified(t *testing.T, pages int) {
	t.Helper()
	for sender, alertmanager := range g.senders {
		require.Len(t, alertmanager.Notifications("payments"), pages, sender)
		require.Empty(t, alertmanager.Notifications("payments-tickets"), sender)
		require.Empty(t, alertmanager.Notifications("pager"), sender)
		for _, notification := range alertmanager.Notifications("tickets") {
			for _, alert := range notification.Alerts {
				// How full the test machine's disk is is beside the point.
				require.Equal(t, "KafkaDiskFilling", alert.Labels["alertname"], "%s sent %v", sender, alert)
			}
		}
	}
}
