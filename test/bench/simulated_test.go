//go:build bench

package bench

import (
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// The simulator runs in this process and the daemon in its own, at twice its usual pace.
const quickCycle = cycle / 2

// Enough to cover the failover.
const frozenCycles = 3

const farAway = 70 * time.Millisecond

func startQuickly(b *testing.B, sim *harness.Simulated) *harness.Daemon {
	daemon := harness.StartDaemon(b, sim.Bootstrap(), harness.HastenedRules(b, 2),
		"LOOKOUT_METADATA_INTERVAL=2.5s", "LOOKOUT_OFFSETS_INTERVAL=7.5s", "LOOKOUT_CONFIG_INTERVAL=30s")
	harness.Retry(b, func() error {
		_, err := harness.Get(daemon.URL("/-/ready"))
		return err
	})
	mustScrape(b, daemon.URL("/metrics"))
	time.Sleep(quickCycle * 3 / 4) // Off the daemon's own beat.
	return daemon
}

func BenchmarkSizes(b *testing.B) {
	for _, s := range []shape{
		{name: "20k-partitions", brokers: 100, topics: 1000, partitionsOfTopic: 20, groups: 100},
		{name: "200k-partitions", brokers: 100, topics: 10000, partitionsOfTopic: 20, groups: 1000},
		{name: "200k-partitions-70ms", brokers: 100, topics: 10000, partitionsOfTopic: 20, groups: 1000, latency: farAway},
		{name: "6.5k-groups", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 6500},
		{name: "65k-groups", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000},
		{name: "65k-groups-70ms", brokers: 6, topics: 500, partitionsOfTopic: 5, groups: 65000, latency: farAway},
		{name: "small", brokers: 3, topics: 10, partitionsOfTopic: 5, groups: 10},
		{name: "small-70ms", brokers: 3, topics: 10, partitionsOfTopic: 5, groups: 10, latency: farAway},
		{name: "50k-topics-of-one", brokers: 12, topics: 50000, partitionsOfTopic: 1, groups: 5000},
		{name: "4-wide-topics", brokers: 12, topics: 4, partitionsOfTopic: 10000, groups: 20},
		{name: "20-mirrors", brokers: 12, topics: 2000, partitionsOfTopic: 10, groups: 20, topicsOfGroup: 2000},
		{name: "busy", brokers: 12, topics: 2000, partitionsOfTopic: 24, groups: 4000, topicsOfGroup: 2, members: 12, busy: true},
	} {
		b.Run(s.name, func(b *testing.B) { measureShape(b, s) })
	}
}

func measureShape(b *testing.B, s shape) {
	sim := s.build(b)
	defer reportLargestReplies(b, sim)()
	daemon := startQuickly(b, sim)
	url, cpu := daemon.URL("/metrics"), cpuTime(b, daemon.PID())
	_, pages := cycles(b, url, measuredCycles, quickCycle)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(cpuTime(b, daemon.PID())-cpu)/measuredCycles, "cpu-ms/cycle")
	b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
	reportScrapes(b, "", sweep(b, url, quickCycle))
	b.ReportMetric(medianPoll(b, pages), "poll-ms")
	b.ReportMetric(float64(countSeries(pages[0]())), "series")
	s.verify(b, pages[0]())
	for unit, path := range map[string]string{"page-ms": "/", "api-ms": "/api/v1/status"} {
		times, _ := cycles(b, daemon.URL(path), 5, 100*time.Millisecond)
		b.ReportMetric(milliseconds(median(times)), unit)
	}

	sim.Freeze(2)
	reportScrapes(b, "frozen-", sweep(b, url, frozenCycles*quickCycle))
	cpu = cpuTime(b, daemon.PID())
	_, pages = cycles(b, url, frozenCycles, quickCycle)
	b.ReportMetric(milliseconds(cpuTime(b, daemon.PID())-cpu)/frozenCycles, "frozen-cpu-ms/cycle")
	b.ReportMetric(medianPoll(b, pages), "frozen-poll-ms")
	require.Zero(b, value(b, pages[0](), `kafka_broker_up{broker="2"}`))
	s.verify(b, pages[0]())
	b.ReportMetric(peakMB(b, daemon.PID()), "frozen-peak-MB")
	sim.Restart(2)
	daemon.Kill()

	plan := []string{"plan", fmt.Sprint("--replication-factor=", min(4, s.brokers))}
	for topic := range min(s.topics, 10000) {
		plan = append(plan, "--topic="+topicName(topic))
	}
	for unit, args := range map[string][]string{"check-ms": {"check"}, "gate-ms": {"check", "--without-rack=a"}, "plan-ms": plan} {
		start := time.Now()
		result := harness.Run(b, harness.Command([]string{"LOOKOUT_BROKERS=" + sim.Bootstrap()}, args...))
		b.ReportMetric(milliseconds(time.Since(start)), unit)
		require.True(b, result.Code < 3 && result.Stdout != "", "%s%s", result.Stdout, result.Stderr)
	}
}

// reportLargestReplies watches the replies until the result is called.
func reportLargestReplies(b *testing.B, sim *harness.Simulated) (report func()) {
	var mu sync.Mutex
	largest := map[string]int{}
	sim.Intercept(func(exchange *simulator.Exchange) {
		exchange.Mangle = func(frame []byte) []byte {
			mu.Lock()
			defer mu.Unlock()
			unit := "largest-other-MB"
			if exchange.Request.Key() == kmsg.Metadata.Int16() {
				unit = "largest-metadata-MB"
			}
			largest[unit] = max(largest[unit], len(frame))
			return frame
		}
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		for unit, size := range largest {
			b.ReportMetric(float64(size)/1e6, unit)
		}
	}
}

// BenchmarkScrapers compares one scraper with ten, beside one that stops reading an uncompressed page.
func BenchmarkScrapers(b *testing.B) {
	sim := shape{brokers: 3, topics: topics, partitionsOfTopic: partitionsOfTopic, groups: groups}.build(b)
	for _, scrapers := range []int{1, 10} {
		b.Run(fmt.Sprint(scrapers), func(b *testing.B) {
			daemon := startQuickly(b, sim)
			if scrapers > 1 {
				stalled, err := net.Dial("tcp", daemon.Address)
				require.NoError(b, err)
				defer stalled.Close()
				_, err = fmt.Fprint(stalled, "GET /metrics HTTP/1.1\r\nHost: bench\r\n\r\n")
				require.NoError(b, err)
			}
			var others sync.WaitGroup
			for range scrapers - 1 {
				others.Go(func() { cycles(b, daemon.URL("/metrics"), measuredCycles, quickCycle) })
			}
			times, pages := cycles(b, daemon.URL("/metrics"), measuredCycles, quickCycle)
			others.Wait()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(milliseconds(slices.Max(times)), "worst-scrape-ms")
			b.ReportMetric(medianPoll(b, pages), "poll-ms")
			b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
		})
	}
}

// BenchmarkChurn replaces 20 of 200 topics and groups before each of a thousand polls.
func BenchmarkChurn(b *testing.B) {
	const polls, replaced, kept, brokers = 1000, 20, 200, 3
	sim := shape{brokers: brokers}.build(b)
	daemon := harness.StartDaemon(b, sim.Bootstrap(), harness.HastenedRules(b, 150),
		"LOOKOUT_METADATA_INTERVAL=100ms", "LOOKOUT_OFFSETS_INTERVAL=100ms", "LOOKOUT_CONFIG_INTERVAL=400ms")
	for poll := range polls {
		for i := poll * replaced; i < (poll+1)*replaced; i++ {
			sim.CreateTopic(topicName(i), simulator.Spread(3, 3, 3, i), nil)
			sim.Produce(topicName(i), 0, 5)
			sim.Commit(groupName(i), topicName(i), 0, 1)
			sim.DeleteGroup(groupName(i - kept))
			sim.DeleteTopic(topicName(i - kept))
		}
		mustScrape(b, daemon.URL("/metrics"))
		harness.Until(b, "another poll", func() bool { return sim.Requests(kmsg.ListGroups) > brokers*poll })
		if poll+1 == polls/10 || poll+1 == polls/2 || poll+1 == polls {
			page := daemon.Get(b, "/metrics")
			// The collector's next goal follows the live heap, without the garbage.
			b.ReportMetric(value(b, page, "go_memstats_next_gc_bytes")/1e6, fmt.Sprint("heap-goal-MB@", poll+1))
			b.ReportMetric(value(b, page, "go_goroutines"), fmt.Sprint("goroutines@", poll+1))
			b.ReportMetric(value(b, page, "process_open_fds"), fmt.Sprint("descriptors@", poll+1))
		}
	}
	b.ReportMetric(0, "ns/op")
}
