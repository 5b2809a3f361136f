//go:build bench

package bench

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// The simulator runs in this process and the daemon in its own, at twice its usual pace.
const quickCycle = cycle / 2

// Enough to cover the failover.
const frozenCycles = 3

type shape struct {
	name                                       string
	brokers, topics, partitionsOfTopic, groups int
	latency                                    time.Duration
}

func (s shape) build(b *testing.B) *harness.Simulated {
	sim := harness.Simulate(b, simulator.Options{Brokers: s.brokers, Racks: []string{"a", "b", "c"}, Latency: s.latency, SessionTimeout: 9 * time.Second})
	sim.CreateTopic("__consumer_offsets", simulator.Spread(50, 3, s.brokers, 0), nil)
	for topic := range s.topics {
		sim.CreateTopic(topicName(topic), simulator.Spread(s.partitionsOfTopic, 3, s.brokers, topic*s.partitionsOfTopic), map[string]string{"min.insync.replicas": "2"})
		for partition := range s.partitionsOfTopic {
			sim.Produce(topicName(topic), int32(partition), 1000003+7919*topic+104729*partition)
		}
	}
	for group := range s.groups {
		sim.SetMembers(groupName(group), "classic", 1, topicName(group%s.topics))
		for partition := range s.partitionsOfTopic {
			sim.Commit(groupName(group), topicName(group%s.topics), int32(partition), int64(1000003+7919*(group%s.topics)+104729*partition-group%13))
		}
	}
	return sim
}

func startQuickly(b *testing.B, sim *harness.Simulated) *harness.Daemon {
	daemon := harness.StartDaemon(b, sim.Bootstrap(), harness.HastenedRules(b, 2),
		"LOOKOUT_METADATA_INTERVAL=2.5s", "LOOKOUT_OFFSETS_INTERVAL=7.5s", "LOOKOUT_CONFIG_INTERVAL=30s")
	harness.Retry(b, func() error {
		_, err := harness.Get(daemon.URL("/-/ready"))
		return err
	})
	scrape(b, daemon.URL("/metrics"))
	time.Sleep(quickCycle * 3 / 4) // Off the daemon's own beat.
	return daemon
}

func BenchmarkSizes(b *testing.B) {
	for _, s := range []shape{
		{"20k-partitions", 100, 1000, 20, 100, 0},
		{"200k-partitions", 100, 10000, 20, 1000, 0},
		{"200k-partitions-70ms", 100, 10000, 20, 1000, 70 * time.Millisecond},
		{"6.5k-groups", 6, 500, 5, 6500, 0},
		{"65k-groups", 6, 500, 5, 65000, 0},
		{"65k-groups-70ms", 6, 500, 5, 65000, 70 * time.Millisecond},
		{"50k-topics-of-one", 12, 50000, 1, 5000, 0},
		{"4-wide-topics", 12, 4, 10000, 20, 0},
		{"small-70ms", 3, 10, 5, 10, 70 * time.Millisecond},
	} {
		b.Run(s.name, func(b *testing.B) { measureShape(b, s) })
	}
}

func measureShape(b *testing.B, s shape) {
	sim := s.build(b)
	daemon := startQuickly(b, sim)
	url, cpu := daemon.URL("/metrics"), cpuTime(b, daemon.PID())
	times, pages := cycles(b, url, measuredCycles, quickCycle)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(cpuTime(b, daemon.PID())-cpu)/measuredCycles, "cpu-ms/cycle")
	b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
	b.ReportMetric(milliseconds(median(times)), "scrape-ms")
	b.ReportMetric(medianPoll(pages), "poll-ms")
	b.ReportMetric(float64(countSeries(pages[0]())), "series")
	require.Equal(b, s.groups*s.partitionsOfTopic, strings.Count(pages[0](), "\nkafka_consumergroup_lag{"))
	for unit, path := range map[string]string{"page-ms": "/", "api-ms": "/api/v1/status"} {
		times, _ := cycles(b, daemon.URL(path), 5, 100*time.Millisecond)
		b.ReportMetric(milliseconds(median(times)), unit)
	}

	sim.Freeze(2)
	cpu = cpuTime(b, daemon.PID())
	times, _ = cycles(b, url, frozenCycles, quickCycle)
	b.ReportMetric(milliseconds(median(times)), "frozen-scrape-ms")
	b.ReportMetric(milliseconds(cpuTime(b, daemon.PID())-cpu)/frozenCycles, "frozen-cpu-ms/cycle")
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
			b.ReportMetric(medianPoll(pages), "poll-ms")
			b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
		})
	}
}

// BenchmarkChurn replaces 20 of 200 topics and groups before each of a thousand polls.
func BenchmarkChurn(b *testing.B) {
	const polls, replaced, kept, pace = 1000, 20, 200, 100 * time.Millisecond
	sim := shape{brokers: 3}.build(b)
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
		_, pages := cycles(b, daemon.URL("/metrics"), 1, pace)
		if poll+1 == polls/10 || poll+1 == polls {
			page := pages[0]()
			// The collector's next goal follows the live heap, without the garbage.
			b.ReportMetric(value(page, "go_memstats_next_gc_bytes")/1e6, fmt.Sprint("heap-goal-MB@", poll+1))
			b.ReportMetric(value(page, "go_goroutines"), fmt.Sprint("goroutines@", poll+1))
			b.ReportMetric(value(page, "process_open_fds"), fmt.Sprint("descriptors@", poll+1))
		}
	}
	b.ReportMetric(0, "ns/op")
}
