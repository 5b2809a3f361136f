//go:build e2e

package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// With this haste, a healthy consumer would have to stand still for 20 s, or be gone for 10, to raise an alert.
const livedInHaste = 30

// A dead Streams application leaves its group long before it could count as stalled, as it does without haste.
const shortStreamsSession = `
group.streams.min.session.timeout.ms=8000
group.streams.session.timeout.ms=8000
group.streams.min.heartbeat.interval.ms=1000
group.streams.heartbeat.interval.ms=1000
`

// livedIn is a cluster in everyday use. Its one broker has no replication to raise alerts about.
type livedIn struct {
	*harness.Kafka
	daemon       *harness.Daemon
	alertmanager *harness.Alertmanager

	streams  *harness.Process
	checkout []*application
	shipping *application
	indexer  *application
	ledger   *application

	// expected holds every alert that may be notified so far.
	expected []string
}

func TestRealLivedInCluster(t *testing.T) {
	options := harness.KafkaOptions{Brokers: 1, Settings: oneBroker + shortStreamsSession}
	l := &livedIn{Kafka: harness.StartKafka(t, options)}
	l.createTopics(1)
	l.abandonGroups()
	l.startProducers(t)
	l.startConsumers(t)
	l.startMonitoring(t)

	l.expected = []string{"KafkaIdleGroups", "KafkaConsumerStopped nightly-report"}
	l.runBatchJob(t)
	l.deploy(t)
	l.awaitNotified(t, "KafkaIdleGroups", "20 groups have a backlog")
	l.awaitNotified(t, "KafkaConsumerStopped nightly-report", "It has stopped on orders at offset")
	// A false KafkaConsumerLagging would take 30 s.
	l.daemon.Watch(t, "offsets", 20, func(harness.Metrics) { l.notified(t) })
	before := len(l.alertmanager.Notifications("tickets"))

	// Each fault takes a while to alert, so the next begins before that.
	l.expected = append(l.expected, "KafkaConsumerStopped clicks", "KafkaConsumerLagging indexer")
	l.streams.Kill()
	l.indexer.slow.Store(true)
	l.awaitNotified(t, "KafkaConsumerStopped clicks", "It has stopped on clicks at offset")

	l.expected = append(l.expected, "KafkaConsumerStalled shipping")
	l.shipping.hung.Store(true)
	l.awaitNotified(t, "KafkaConsumerLagging indexer", "of partition 0, which "+heldBy("indexer"))

	l.expected = append(l.expected, "KafkaConsumerStalled billing")
	l.Send(l.Client, &kgo.Record{Topic: "invoices", Partition: 1, Key: []byte(poisonKey)})
	l.awaitNotified(t, "KafkaConsumerStalled shipping", heldBy("shipping"))
	l.awaitNotified(t, "KafkaConsumerStalled billing", "offset 0 of partition 1, which "+heldBy("billing"))

	l.daemon.Watch(t, "offsets", 5, func(harness.Metrics) { l.notified(t) })
	assert.Len(t, l.notified(t), len(l.expected))
	// Alertmanager joins two alerts that fire within a second of each other.
	added := len(l.alertmanager.Notifications("tickets")) - before
	t.Logf("Four faults added %d notifications.", added)
	assert.LessOrEqual(t, added, 4)
}

// createTopics gives each partition a replica on every broker.
func (l *livedIn) createTopics(brokers int) {
	createOffsetsTopic(l, simulator.Spread(50, brokers, brokers, 0))
	l.CreateTopic("orders", simulator.Spread(3, brokers, brokers, 0), nil)
	l.CreateTopic("invoices", simulator.Spread(2, brokers, brokers, 0), nil)
	small := []string{"archive", "clicks", "documents", "payments", "refunds", "mirrored", "imports", "audit"}
	for i, topic := range small {
		l.CreateTopic(topic, simulator.Spread(1, brokers, brokers, i), nil)
	}
}

// abandonGroups leaves 20 named groups and 10 console consumers, days behind on a dead topic and on a live one.
func (l *livedIn) abandonGroups() {
	for days := 6; days > 0; days-- {
		stamped := time.Now().Add(-time.Duration(days) * 24 * time.Hour)
		l.ProduceAt("archive", 0, 50, stamped)
		l.ProduceAt("orders", 0, 50, stamped)
	}
	for i := range 30 {
		group := fmt.Sprint("experiment-", i)
		if i >= 20 {
			group = fmt.Sprint("console-consumer-", i)
		}
		topic := []string{"archive", "orders"}[i%2]
		l.Commit(group, topic, 0, int64(10*i))
	}
}

func (l *livedIn) startProducers(t *testing.T) {
	harness.Every(t, workPace, func() {
		now := time.Now()
		l.Send(l.Client, slices.Concat(
			harness.NewRecords("orders", 0, 2, now),
			harness.NewRecords("orders", 1, 2, now),
			harness.NewRecords("orders", 2, 2, now),
			harness.NewRecords("invoices", 0, 2, now),
			harness.NewRecords("clicks", 0, 5, now),
			harness.NewRecords("documents", 0, 20, now),
			harness.NewRecords("mirrored", 0, 10, now.Add(-sixDays)),
		)...)
	})
	harness.Every(t, 12*time.Second, func() { l.Produce("imports", 0, 2000) })
	startExactlyOnceProducer(t, l.Kafka, "payments-1", "payments")
	startExactlyOnceProducer(t, l.Kafka, "payments-2", "payments")

	// These two stay quiet, one of them with aborted records and markers at its end.
	l.Produce("audit", 0, 1)
	refund := l.Transact("refunds", 2)
	l.Transact("refunds", 2).Abort()
	refund.Commit()
}

// startConsumers returns once the slowest to start is at work.
func (l *livedIn) startConsumers(t *testing.T) {
	l.streams = startJavaMember(t, l.Kafka, cluster.StreamsGroup, "clicks")
	l.shipping = startApplication(t, l.Kafka, "shipping", "orders")
	l.indexer = startApplication(t, l.Kafka, "indexer", "documents")
	for range 2 {
		l.checkout = append(l.checkout, startApplication(t, l.Kafka, "checkout", "orders"))
	}
	startAssignedConsumer(t, l.Kafka, "flink-job", "orders")
	startApplication(t, l.Kafka, "billing", "invoices")
	l.ledger = startApplication(t, l.Kafka, "ledger", "payments")
	startApplication(t, l.Kafka, "refunder", "refunds")
	startApplication(t, l.Kafka, "replica-reader", "mirrored")
	startApplication(t, l.Kafka, "importer", "imports")
	startApplication(t, l.Kafka, "auditor", "audit")

	harness.Until(t, "the Streams application commits", func() bool {
		commits, err := l.Admin.FetchOffsets(t.Context(), "clicks")
		return err == nil && len(commits) > 0
	})
}

func (l *livedIn) startMonitoring(t *testing.T) {
	// Hasten leaves the lag that counts as far behind as it is.
	rules := pacedRulesText(livedInHaste)
	const overdue = "kafka_consumergroup_overdue_seconds"
	require.Contains(t, rules, overdue)
	limit := policy.DefaultMaxLag / livedInHaste
	rules = strings.ReplaceAll(rules, overdue, fmt.Sprintf("(kafka_consumergroup_lag_seconds > %g)", limit.Seconds()))

	l.alertmanager = harness.StartAlertmanager(t, 300)
	l.daemon = harness.StartDaemon(t, l.Bootstrap(),
		"LOOKOUT_METADATA_INTERVAL=1s",
		"LOOKOUT_OFFSETS_INTERVAL=1s",
		rulesVariable(t, rules),
		"LOOKOUT_ALERTMANAGER_URLS=http://"+l.alertmanager.Address,
		harness.Haste(livedInHaste),
	)
	l.awaitAllRunning(t)
}

func (l *livedIn) awaitAllRunning(t *testing.T) {
	topics := map[string]string{
		"auditor":        "audit",
		"billing":        "invoices",
		"checkout":       "orders",
		"clicks":         "clicks",
		"flink-job":      "orders",
		"importer":       "imports",
		"indexer":        "documents",
		"ledger":         "payments",
		"refunder":       "refunds",
		"replica-reader": "mirrored",
		"shipping":       "orders",
	}
	for group, topic := range topics {
		l.awaitRunning(t, group, topic)
	}
}

func (l *livedIn) awaitRunning(t *testing.T, group, topic string) {
	const running = `kafka_consumergroup_topic_info{consumergroup=%q,topic=%q,state="running"} 1`
	l.daemon.Await(t, fmt.Sprintf(running, group, topic))
}

func (l *livedIn) runBatchJob(t *testing.T) {
	job := startApplication(t, l.Kafka, "nightly-report", "orders")
	l.awaitRunning(t, "nightly-report", "orders")
	harness.Until(t, "the job commits", func() bool { return len(job.client.CommittedOffsets()["orders"]) == 3 })
	awaitPolls(t, l.daemon, "offsets", 2)
	job.shutDown()
}

func (l *livedIn) deploy(t *testing.T) {
	for _, old := range l.checkout {
		startApplication(t, l.Kafka, "checkout", "orders")
		l.daemon.Await(t, `kafka_consumergroup_members{consumergroup="checkout"} 3`)
		old.shutDown()
		l.daemon.Await(t, `kafka_consumergroup_members{consumergroup="checkout"} 2`)
	}
}

// notified returns the latest description of each alert that has reached a person, by its name and group.
// It fails the test on a page, a recovery, an alert that is not expected, and a notification without news.
func (l *livedIn) notified(t *testing.T) map[string]string {
	require.Empty(t, l.alertmanager.Notifications("pager"))

	descriptions := map[string]string{}
	for _, notification := range l.alertmanager.Notifications("tickets") {
		// How full the test machine's disk is is beside the point.
		if notification.Alerts[0].Labels["alertname"] == "KafkaDiskFilling" && len(notification.Alerts) == 1 {
			continue
		}

		known := len(descriptions)
		for _, alert := range notification.Alerts {
			name := strings.TrimSpace(alert.Labels["alertname"] + " " + alert.Labels["consumergroup"])
			require.Contains(t, l.expected, name, alert.Annotations["description"])
			require.Equal(t, "firing", alert.Status, name)
			descriptions[name] = alert.Annotations["description"]
		}
		require.Greater(t, len(descriptions), known, "a notification has no new alert")
		require.Len(t, notification.Alerts, len(descriptions))
	}
	return descriptions
}

func (l *livedIn) awaitNotified(t *testing.T, alert, text string) {
	t.Helper()
	harness.Until(t, alert+" is notified", func() bool { return l.notified(t)[alert] != "" })
	description := l.notified(t)[alert]
	t.Logf("%s: %s", alert, description)
	assert.Contains(t, description, text)
}
