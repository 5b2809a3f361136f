//go:build bench

package bench

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// Each replica holds a file descriptor, so only a few topics have three.
const replicatedTopics = 10

const brokerSettings = `
broker.session.timeout.ms=18000
replica.lag.time.max.ms=30000
leader.imbalance.check.interval.seconds=300
`

// endOffset differs between logs, so that values in the wrong place would show.
func endOffset(topic, partition int) int64 {
	return int64(1 + (topic+partition)%5)
}

func committedOffset(group, partition int) int64 {
	return int64((group + partition) % 2)
}

// BenchmarkRealKafka runs each contender alone against 15,000 partitions and 50,000 commits.
func BenchmarkRealKafka(b *testing.B) {
	k := harness.StartKafka(b, harness.KafkaOptions{
		JVMFlags: "-Xms1g -Xmx2g -XX:+UseParallelGC",
		Settings: brokerSettings,
	})
	createTopics(b, k)
	commitForEveryGroup(k)
	k.Client.Close() // Its own metadata refreshes would count against the contenders.

	// Let the brokers compile their hot paths, or the first contender would pay for it.
	warming := harness.StartDaemon(b, k.Bootstrap(), harness.Quick()...)
	scrapeCycles(b, warming.URL("/-/healthy"), 3, cycle)
	warming.Kill()

	for _, c := range contenders() {
		b.Run(c.name, func(b *testing.B) { measureContender(b, k, c) })
	}
	b.Run("Prometheus", func(b *testing.B) { measurePrometheus(b, k.Bootstrap()) })
	b.Run("Dead", func(b *testing.B) { measureDead(b, k) })
}

// createTopics also writes their records.
func createTopics(b *testing.B, k *harness.Kafka) {
	k.CreateTopic("__consumer_offsets", simulator.Spread(50, 3, 3, 0), map[string]string{"cleanup.policy": "compact"})

	// Old records give every group an old backlog, however young the cluster is.
	timestamp := time.Now().Add(-time.Hour)
	const topicsAtOnce = 50
	for first := 0; first < topics; first += topicsAtOnce {
		var batch []kmsg.CreateTopicsRequestTopic
		var records []*kgo.Record
		for topic := first; topic < first+topicsAtOnce; topic++ {
			batch = append(batch, newTopic(topic))
			records = append(records, newRecords(topic, timestamp)...)
		}
		k.CreateTopics(batch...)

		producer := k.NewClient(b)
		k.Send(producer, records...)
		producer.Close()
	}
}

func newTopic(topic int) kmsg.CreateTopicsRequestTopic {
	replicas := 1
	if topic < replicatedTopics {
		replicas = 3
	}
	return harness.NewTopic(topicName(topic), simulator.Spread(partitionsOfTopic, replicas, 3, topic), nil)
}

func newRecords(topic int, timestamp time.Time) []*kgo.Record {
	var records []*kgo.Record
	for partition := range partitionsOfTopic {
		for range endOffset(topic, partition) {
			records = append(records, &kgo.Record{
				Topic:     topicName(topic),
				Partition: int32(partition),
				Value:     []byte("x"),
				Timestamp: timestamp,
			})
		}
	}
	return records
}

func commitForEveryGroup(k *harness.Kafka) {
	const noLeaderEpoch = -1
	for group := range groups {
		offsets := kadm.Offsets{}
		for partition := range partitionsOfTopic {
			offset := committedOffset(group, partition)
			offsets.AddOffset(topicName(group%topics), int32(partition), offset, noLeaderEpoch)
		}
		k.Try(func(ctx context.Context) error { return k.Admin.CommitAllOffsets(ctx, groupName(group), offsets) })
	}
}

func requestsServed(b *testing.B, k *harness.Kafka) int {
	args := []string{"testdata/CountRequests.java"}
	for _, pid := range k.PIDs() {
		args = append(args, strconv.Itoa(pid))
	}
	output := harness.MustRun(b, k.Release.Java(b, "", args...))

	count, err := strconv.Atoi(output)
	require.NoError(b, err)
	return count
}

// idleCores is how much CPU the brokers spend on requests while no contender runs.
func idleCores(b *testing.B, k *harness.Kafka) float64 {
	before := servingTime(b, k.PIDs())
	time.Sleep(cycle)
	used := servingTime(b, k.PIDs()) - before
	return used.Seconds() / cycle.Seconds()
}

func measureContender(b *testing.B, k *harness.Kafka, c contender) {
	idle := idleCores(b, k)
	process, url := c.start(b, k)
	time.Sleep(cycle / 6) // A real scraper is not in step with the daemon's polls.
	started := time.Now()
	scrapeCycles(b, url, warmCycles, cycle)
	if c.name == ourName {
		awaitSearch(b, url)
		b.ReportMetric(time.Since(started).Seconds(), "searched-by-s")
	}

	requestsAtStart := requestsServed(b, k)
	start := time.Now()
	ownCPUAtStart := cpuTime(b, process.PID())
	brokerCPUAtStart := servingTime(b, k.PIDs())

	scrapes := scrapeCycles(b, url, measuredCycles, cycle)

	ownCPU := cpuTime(b, process.PID()) - ownCPUAtStart
	brokerCPU := servingTime(b, k.PIDs()) - brokerCPUAtStart
	idleBrokerCPU := time.Duration(idle * float64(time.Since(start)))
	requests := requestsServed(b, k) - requestsAtStart

	hideTimePerOp(b)
	b.ReportMetric(milliseconds(ownCPU)/measuredCycles, "cpu-ms/cycle")
	b.ReportMetric(milliseconds(brokerCPU-idleBrokerCPU)/measuredCycles, "broker-cpu-ms/cycle")
	b.ReportMetric(float64(requests)/measuredCycles, "requests/cycle")
	b.ReportMetric(milliseconds(median(durations(scrapes))), "scrape-ms")
	b.ReportMetric(peakMB(b, process.PID()), "peak-MB")

	page := scrapes[0].page(b)
	b.ReportMetric(float64(countSeries(page)), "series")
	if c.name == ourName {
		b.ReportMetric(medianPollMilliseconds(b, scrapes), "poll-ms")
		verifyRealMetrics(b, harness.ParseMetrics(b, page))
		worstScrape := slices.Max(sweep(b, url, 2*cycle))
		b.ReportMetric(milliseconds(worstScrape), "worst-scrape-ms")
	}

	k.Freeze(3)
	c.reportOutage(b, "frozen-", url)
	process.Kill()
	k.Thaw(3)
	awaitRecovery(b, k)
}

// awaitSearch scrapes at the usual pace until every backlog that is older than the daemon has its age.
func awaitSearch(b *testing.B, url string) {
	const mostCycles = 12
	for range mostCycles {
		page := scrapeCycles(b, url, 1, cycle)[0].page(b)
		if !strings.Contains(page, "\nkafka_lookout_unknown_waits ") {
			return
		}
		b.Logf("%.0f backlogs have no age yet", seriesValue(b, page, "kafka_lookout_unknown_waits"))
	}
	b.Fatal("the search did not end")
}

// awaitRecovery leaves a healthy cluster for the next contender.
func awaitRecovery(b *testing.B, k *harness.Kafka) {
	daemon := harness.StartDaemon(b, k.Bootstrap(), "LOOKOUT_PARTITION_METRICS=false")
	daemon.Await(b,
		"kafka_brokers 3",
		`kafka_broker_out_of_sync_replicas{broker="3"} 0`,
		`kafka_lookout_poll_success{source="offsets"} 1`,
	)
}

// measureDead comes last and has all contenders running, as a restarted broker would be slower for
// the next. We go first, so the peers are spared the failover.
func measureDead(b *testing.B, k *harness.Kafka) {
	urls := map[string]string{}
	for _, c := range contenders() {
		_, url := c.start(b, k)
		urls[c.name] = url
	}
	k.Kill(3)

	hideTimePerOp(b)
	for _, c := range contenders() {
		c.reportOutage(b, c.name+"-", urls[c.name])
	}
}

// verifyRealMetrics keeps speed from being bought with missing or wrong series.
func verifyRealMetrics(b *testing.B, metrics harness.Metrics) {
	var expected []string
	for partition := range partitionsOfTopic {
		for topic := range topics {
			labels := fmt.Sprintf(`{topic=%q,partition="%d"}`, topicName(topic), partition)
			end := endOffset(topic, partition)
			expected = append(expected, fmt.Sprintf("kafka_topic_partition_current_offset%s %d", labels, end))
		}

		for group := range groups {
			topic := group % topics
			const format = `{consumergroup=%q,topic=%q,partition="%d"}`
			labels := fmt.Sprintf(format, groupName(group), topicName(topic), partition)
			commit := committedOffset(group, partition)
			lag := endOffset(topic, partition) - commit
			expected = append(expected,
				fmt.Sprintf("kafka_consumergroup_current_offset%s %d", labels, commit),
				fmt.Sprintf("kafka_consumergroup_lag%s %d", labels, lag),
			)
		}
	}
	require.NoError(b, metrics.Check(expected...))

	lagSeconds := slices.Collect(maps.Values(metrics.Matching("kafka_consumergroup_lag_seconds{")))
	require.Len(b, lagSeconds, groups)
	require.Greater(b, slices.Min(lagSeconds), (50 * time.Minute).Seconds())
}
