//go:build bench

package bench

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const (
	// The simulator runs in this process and the daemon in its own, at twice its usual pace.
	quickCycle = cycle / 2
	// frozenCycles is enough to cover the failover.
	frozenCycles = 3
	// farAway is the round trip to a cluster in another region.
	farAway = 70 * time.Millisecond
)

func startQuickDaemon(b *testing.B, sim *harness.Simulated, env ...string) *harness.Daemon {
	quick := []string{
		harness.HastenedRules(b, 2),
		"LOOKOUT_METADATA_INTERVAL=2.5s",
		"LOOKOUT_OFFSETS_INTERVAL=7.5s",
		"LOOKOUT_CONFIG_INTERVAL=30s",
		"KAFKA_LOOKOUT_TEST_HASTE=2",
	}
	daemon := harness.StartDaemon(b, sim.Bootstrap(), append(quick, env...)...)
	harness.Retry(b, func() error {
		_, err := harness.Get(daemon.URL("/-/ready"))
		return err
	})

	mustScrape(b, daemon.URL("/metrics"))
	time.Sleep(quickCycle * 3 / 4) // A real scraper is not in step with the daemon's polls.
	return daemon
}

func BenchmarkSizes(b *testing.B) {
	shapes := []shape{
		{name: "20k-partitions", brokers: 100, topics: 1000, partitionsOfTopic: 20, groups: 100},
		{name: "200k-partitions", brokers: 100, topics: 10000, partitionsOfTopic: 20, groups: 1000},
		{
			name:              "200k-partitions-70ms",
			brokers:           100,
			topics:            10000,
			partitionsOfTopic: 20,
			groups:            1000,
			latency:           farAway,
		},
		{name: "6.5k-groups", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 6500},
		{name: "65k-groups", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000},
		{name: "65k-groups-70ms", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000, latency: farAway},
		{name: "small", brokers: 3, topics: 10, partitionsOfTopic: 5, groups: 10},
		{name: "small-70ms", brokers: 3, topics: 10, partitionsOfTopic: 5, groups: 10, latency: farAway},
		{name: "50k-topics-of-one", brokers: 12, topics: 50000, partitionsOfTopic: 1, groups: 5000},
		{name: "4-wide-topics", brokers: 12, topics: 4, partitionsOfTopic: 10000, groups: 20},
		{name: "20-mirrors", brokers: 12, topics: 2000, partitionsOfTopic: 10, groups: 20, topicsOfGroup: 2000},
		{
			name:              "busy",
			brokers:           12,
			topics:            2000,
			partitionsOfTopic: 24,
			groups:            4000,
			topicsOfGroup:     2,
			members:           12,
			busy:              true,
		},
	}
	for _, s := range shapes {
		b.Run(s.name, func(b *testing.B) { measureShape(b, s) })
	}
}

func measureShape(b *testing.B, s shape) {
	sim := s.build(b)
	largest := &largestReplies{bytesByUnit: map[string]int{}}
	sim.Intercept(largest.watch)
	daemon := startQuickDaemon(b, sim)

	hideTimePerOp(b)
	measureHealthy(b, s, daemon)
	measureStatus(b, daemon, "/", "page-ms")
	measureStatus(b, daemon, "/api/v1/status", "api-ms")

	sim.Freeze(2)
	measureFrozen(b, s, daemon)
	sim.Restart(2)
	daemon.Kill()

	measureCommand(b, sim, "check-ms", "check")
	measureCommand(b, sim, "gate-ms", "check", "--without-rack=a")
	measureCommand(b, sim, "plan-ms", planArguments(s)...)
	largest.report(b)
}

func measureHealthy(b *testing.B, s shape, daemon *harness.Daemon) {
	url := daemon.URL("/metrics")
	cpuAtStart := cpuTime(b, daemon.PID())
	scrapes := scrapeCycles(b, url, measuredCycles, quickCycle)
	cpu := cpuTime(b, daemon.PID()) - cpuAtStart

	b.ReportMetric(milliseconds(cpu)/measuredCycles, "cpu-ms/cycle")
	b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
	reportScrapes(b, "", sweep(b, url, quickCycle))
	b.ReportMetric(medianPollMilliseconds(b, scrapes), "poll-ms")

	page := scrapes[0].page(b)
	b.ReportMetric(float64(countSeries(page)), "series")
	s.verify(b, page)
}

func measureStatus(b *testing.B, daemon *harness.Daemon, path, unit string) {
	replies := scrapeCycles(b, daemon.URL(path), 5, 100*time.Millisecond)
	b.ReportMetric(milliseconds(median(durations(replies))), unit)
}

// measureFrozen times scrapes during the failover of broker 2, and the daemon's work after it.
func measureFrozen(b *testing.B, s shape, daemon *harness.Daemon) {
	url := daemon.URL("/metrics")
	reportScrapes(b, "frozen-", sweep(b, url, frozenCycles*quickCycle))

	cpuAtStart := cpuTime(b, daemon.PID())
	scrapes := scrapeCycles(b, url, frozenCycles, quickCycle)
	cpu := cpuTime(b, daemon.PID()) - cpuAtStart
	b.ReportMetric(milliseconds(cpu)/frozenCycles, "frozen-cpu-ms/cycle")
	b.ReportMetric(medianPollMilliseconds(b, scrapes), "frozen-poll-ms")

	page := scrapes[0].page(b)
	require.Zero(b, seriesValue(b, page, `kafka_broker_up{broker="2"}`))
	s.verify(b, page)
	b.ReportMetric(peakMB(b, daemon.PID()), "frozen-peak-MB")
}

func measureCommand(b *testing.B, sim *harness.Simulated, unit string, args ...string) {
	cmd := harness.Command([]string{"LOOKOUT_BROKERS=" + sim.Bootstrap()}, args...)
	start := time.Now()
	result := harness.Run(b, cmd)
	b.ReportMetric(milliseconds(time.Since(start)), unit)

	// A command may find problems, but one that could not tell has not done the work.
	const couldNotTell = 3
	require.Less(b, result.Code, couldNotTell, "%s%s", result.Stdout, result.Stderr)
	require.NotEmpty(b, result.Stdout, result.Stderr)
}

// planArguments asks for a fourth replica of up to 10,000 topics.
func planArguments(s shape) []string {
	args := []string{"plan", fmt.Sprint("--replication-factor=", min(4, s.brokers))}
	for topic := range min(s.topics, 10000) {
		args = append(args, "--topic="+topicName(topic))
	}
	return args
}

// largestReplies notes the size of the simulator's largest metadata reply, and of the largest other one.
type largestReplies struct {
	mu          sync.Mutex
	bytesByUnit map[string]int
}

func (l *largestReplies) watch(exchange *simulator.Exchange) {
	unit := "largest-other-MB"
	if exchange.Request.Key() == kmsg.Metadata.Int16() {
		unit = "largest-metadata-MB"
	}

	exchange.Mangle = func(frame []byte) []byte {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.bytesByUnit[unit] = max(l.bytesByUnit[unit], len(frame))
		return frame
	}
}

func (l *largestReplies) report(b *testing.B) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for unit, size := range l.bytesByUnit {
		b.ReportMetric(float64(size)/1e6, unit)
	}
}

// BenchmarkScrapers compares one scraper with ten, beside one that stops reading an uncompressed page.
func BenchmarkScrapers(b *testing.B) {
	sim := shape{brokers: 3, topics: topics, partitionsOfTopic: partitionsOfTopic, groups: groups}.build(b)
	for _, scrapers := range []int{1, 10} {
		b.Run(strconv.Itoa(scrapers), func(b *testing.B) { measureScrapers(b, sim, scrapers) })
	}
}

func measureScrapers(b *testing.B, sim *harness.Simulated, scrapers int) {
	daemon := startQuickDaemon(b, sim)
	url := daemon.URL("/metrics")
	if scrapers > 1 {
		stalled, err := net.Dial("tcp", daemon.Address)
		require.NoError(b, err)
		defer stalled.Close()

		_, err = fmt.Fprint(stalled, "GET /metrics HTTP/1.1\r\nHost: bench\r\n\r\n")
		require.NoError(b, err)
	}

	var others sync.WaitGroup
	for range scrapers - 1 {
		others.Go(func() { scrapeCycles(b, url, measuredCycles, quickCycle) })
	}
	scrapes := scrapeCycles(b, url, measuredCycles, quickCycle)
	others.Wait()

	hideTimePerOp(b)
	b.ReportMetric(milliseconds(slices.Max(durations(scrapes))), "worst-scrape-ms")
	b.ReportMetric(medianPollMilliseconds(b, scrapes), "poll-ms")
	b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
}

// BenchmarkChurn replaces 20 of 200 topics and groups before each of a thousand polls.
func BenchmarkChurn(b *testing.B) {
	const (
		brokers  = 3
		polls    = 1000
		replaced = 20
		kept     = 200
	)
	sim := shape{brokers: brokers}.build(b)
	daemon := harness.StartDaemon(b, sim.Bootstrap(),
		harness.HastenedRules(b, 150),
		"LOOKOUT_METADATA_INTERVAL=100ms",
		"LOOKOUT_OFFSETS_INTERVAL=100ms",
		"LOOKOUT_CONFIG_INTERVAL=400ms",
		"KAFKA_LOOKOUT_TEST_HASTE=150",
	)

	for poll := range polls {
		for i := poll * replaced; i < (poll+1)*replaced; i++ {
			sim.CreateTopic(topicName(i), simulator.Spread(3, 3, brokers, i), nil)
			sim.Produce(topicName(i), 0, 5)
			sim.Commit(groupName(i), topicName(i), 0, 1)
			sim.DeleteGroup(groupName(i - kept))
			sim.DeleteTopic(topicName(i - kept))
		}

		// Each poll of the offsets asks every broker for its groups.
		mustScrape(b, daemon.URL("/metrics"))
		harness.Until(b, "another poll", func() bool { return sim.Requests(kmsg.ListGroups) > brokers*poll })

		done := poll + 1
		switch done {
		case polls / 10, polls / 2, polls:
			reportFootprint(b, daemon, fmt.Sprint("@", done))
		}
	}
	hideTimePerOp(b)
}

func reportFootprint(b *testing.B, daemon *harness.Daemon, suffix string) {
	page := daemon.Get(b, "/metrics")

	// The garbage collector's next goal follows the live heap, without the garbage.
	b.ReportMetric(seriesValue(b, page, "go_memstats_next_gc_bytes")/1e6, "heap-goal-MB"+suffix)
	b.ReportMetric(seriesValue(b, page, "go_goroutines"), "goroutines"+suffix)
	b.ReportMetric(seriesValue(b, page, "process_open_fds"), "descriptors"+suffix)
}
