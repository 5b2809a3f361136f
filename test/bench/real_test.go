//go:build bench

package bench

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const (
	topics, partitionsOfTopic, groups = 750, 20, 2500
	// Each replica holds a file descriptor, so only a few topics have three.
	replicatedTopics = 10

	cycle                      = 15 * time.Second
	warmCycles, measuredCycles = 3, 4
)

func topicName(i int) string { return fmt.Sprintf("orders-topic-%04d", i) }
func groupName(i int) string { return fmt.Sprintf("service-group-%04d", i) }

// The logs differ in length, so that values in the wrong place would show.
func records(topic, partition int) int  { return 1 + (topic+partition)%5 }
func commit(group, partition int) int64 { return int64((group + partition) % 2) }

// BenchmarkRealKafka runs each contender alone against 15,000 partitions and 50,000 commits.
func BenchmarkRealKafka(b *testing.B) {
	k := harness.StartKafka(b, harness.KafkaOptions{
		JVMFlags: "-Xms1g -Xmx2g -XX:+UseParallelGC",
		Settings: "broker.session.timeout.ms=18000\nreplica.lag.time.max.ms=30000\nleader.imbalance.check.interval.seconds=300",
	})
	load(b, k)
	// The brokers compile their hot paths now, or the first contender would pay for it.
	warming := harness.StartDaemon(b, k.Bootstrap(), harness.Quick()...)
	cycles(b, warming.URL("/-/healthy"), 3, cycle)
	warming.Kill()

	for _, c := range contenders() {
		b.Run(c.name, func(b *testing.B) { measure(b, k, c) })
	}
	b.Run("Prometheus", func(b *testing.B) { measurePrometheus(b, k.Bootstrap()) })
	b.Run("Dead", func(b *testing.B) { measureDead(b, k) })
}

func load(b *testing.B, k *harness.Kafka) {
	k.CreateTopic("__consumer_offsets", simulator.Spread(50, 3, 3, 0), map[string]string{"cleanup.policy": "compact"})
	const topicsAtOnce = 50
	// Old records make every group lagging as well as stalled, however young the cluster is.
	written := time.Now().Add(-time.Hour)
	for first := 0; first < topics; first += topicsAtOnce {
		var batch []kmsg.CreateTopicsRequestTopic
		var contents []*kgo.Record
		for topic := first; topic < first+topicsAtOnce; topic++ {
			replicas := 1
			if topic < replicatedTopics {
				replicas = 3
			}
			batch = append(batch, harness.NewTopic(topicName(topic), simulator.Spread(partitionsOfTopic, replicas, 3, topic), nil))
			for partition := range partitionsOfTopic {
				for range records(topic, partition) {
					contents = append(contents, &kgo.Record{Topic: topicName(topic), Partition: int32(partition), Value: []byte("x"), Timestamp: written})
				}
			}
		}
		k.CreateTopics(batch...)
		producer := k.NewClient(b)
		k.Send(producer, contents...)
		producer.Close()
	}
	for group := range groups {
		offsets := kadm.Offsets{}
		for partition := range partitionsOfTopic {
			offsets.AddOffset(topicName(group%topics), int32(partition), commit(group, partition), -1)
		}
		k.Try(func(ctx context.Context) error { return k.Admin.CommitAllOffsets(ctx, groupName(group), offsets) })
	}
	k.Client.Close() // Its own metadata refreshes would count against the contenders.
}

func requestsServed(b *testing.B, k *harness.Kafka) int {
	args := []string{"testdata/CountRequests.java"}
	for _, pid := range k.PIDs() {
		args = append(args, strconv.Itoa(pid))
	}
	count, err := strconv.Atoi(harness.MustRun(b, k.Release.Java(b, "", args...)))
	require.NoError(b, err)
	return count
}

func measure(b *testing.B, k *harness.Kafka, c contender) {
	idleStart := servingTime(b, k.PIDs())
	time.Sleep(cycle)
	idleShare := (servingTime(b, k.PIDs()) - idleStart).Seconds() / cycle.Seconds()

	process, url := c.start(b, k)
	// Off the daemon's own beat, as a real scraper is.
	time.Sleep(cycle / 6)
	cycles(b, url, warmCycles, cycle)

	requests := requestsServed(b, k)
	start, ownCPU, brokersCPU := time.Now(), cpuTime(b, process.PID()), servingTime(b, k.PIDs())
	times, pages := cycles(b, url, measuredCycles, cycle)
	ownCPU, brokersCPU = cpuTime(b, process.PID())-ownCPU, servingTime(b, k.PIDs())-brokersCPU
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(ownCPU)/measuredCycles, "cpu-ms/cycle")
	b.ReportMetric(1000*(brokersCPU.Seconds()-idleShare*time.Since(start).Seconds())/measuredCycles, "broker-cpu-ms/cycle")
	b.ReportMetric(float64(requestsServed(b, k)-requests)/measuredCycles, "requests/cycle")
	b.ReportMetric(milliseconds(median(times)), "scrape-ms")
	b.ReportMetric(peakMB(b, process.PID()), "peak-MB")
	b.ReportMetric(float64(countSeries(pages[0]())), "series")
	if c.name == us {
		b.ReportMetric(medianPoll(b, pages), "poll-ms")
		verify(b, harness.ParseMetrics(b, pages[0]()))
		b.ReportMetric(milliseconds(slices.Max(sweep(b, url, 2*cycle))), "worst-scrape-ms")
	}

	k.Freeze(3)
	c.reportOutage(b, "frozen-", url)
	process.Kill()
	k.Thaw(3)
	settling := harness.StartDaemon(b, k.Bootstrap(), "LOOKOUT_PARTITION_METRICS=false")
	settling.Await(b, "kafka_brokers 3", `kafka_broker_out_of_sync_replicas{broker="3"} 0`, `kafka_lookout_poll_success{source="offsets"} 1`)
}

// measureDead comes last and has all contenders running, as a restarted broker would be slower for
// the next. We go first, so the peers are spared the failover.
func measureDead(b *testing.B, k *harness.Kafka) {
	urls := map[string]string{}
	for _, c := range contenders() {
		_, urls[c.name] = c.start(b, k)
	}
	k.Kill(3)
	b.ReportMetric(0, "ns/op")
	for _, c := range contenders() {
		c.reportOutage(b, c.name+"-", urls[c.name])
	}
}

// verify keeps speed from being bought with missing or wrong series.
func verify(b *testing.B, metrics harness.Metrics) {
	var expected []string
	for partition := range partitionsOfTopic {
		for topic := range topics {
			expected = append(expected, fmt.Sprintf(`kafka_topic_partition_current_offset{topic=%q,partition="%d"} %d`, topicName(topic), partition, records(topic, partition)))
		}
		for group := range groups {
			labels := fmt.Sprintf(`{consumergroup=%q,topic=%q,partition="%d"} `, groupName(group), topicName(group%topics), partition)
			expected = append(expected, fmt.Sprint("kafka_consumergroup_current_offset", labels, commit(group, partition)),
				fmt.Sprint("kafka_consumergroup_lag", labels, int64(records(group%topics, partition))-commit(group, partition)))
		}
	}
	require.NoError(b, metrics.Check(expected...))
	waits := slices.Collect(maps.Values(metrics.Matching("kafka_consumergroup_lag_seconds{")))
	require.Len(b, waits, groups)
	require.Greater(b, slices.Min(waits), (50 * time.Minute).Seconds())
}
