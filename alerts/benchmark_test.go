//go:build unix

package alerts

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/collector"
)

const groupsInBenchmark = 65_000

// load is a cluster whose groups each read one topic. Its counts are of groups.
type load struct {
	name      string
	stalled   int
	lagging   int
	leftTopic int
	firing    bool
}

// BenchmarkMinute does a minute's work: four evaluations of the shipped rules,
// and one push of every firing alert to each of three Alertmanagers.
func BenchmarkMinute(b *testing.B) {
	loads := []load{
		{name: "healthy"},
		{name: "few lagging, few left", lagging: 20, leftTopic: 10},
		{name: "stalled, pending", stalled: 55_000},
		{name: "stalled, firing", stalled: 55_000, firing: true},
		{name: "stalled and lagging, pending", stalled: 55_000, lagging: 65_000},
		{name: "stalled and lagging, firing", stalled: 55_000, lagging: 65_000, firing: true},
		{name: "stalled and lagging, few left, pending", stalled: 55_000, lagging: 65_000, leftTopic: 10},
	}
	for _, load := range loads {
		b.Run(load.name, load.measure)
	}
}

func (l load) measure(b *testing.B) {
	metrics := newGroupMetrics(l)
	service := newBenchmarkService(b, metrics)

	// The clock then stands still, so that pending alerts stay pending.
	now := time.Now()
	service.evaluate(b.Context(), now)
	if l.firing {
		now = now.Add(time.Hour)
	}
	runMinute(b, service, metrics, now)

	b.ReportAllocs()
	cpuAtStart := userCPU(b)
	for b.Loop() {
		runMinute(b, service, metrics, now)
	}
	cpu := userCPU(b) - cpuAtStart
	b.ReportMetric(float64(cpu.Milliseconds())/float64(b.N), "user-ms/op")
	b.ReportMetric(liveHeapMB(), "live-MB")

	const heartbeat = 1
	require.Len(b, service.evaluator.Alerts(), l.stalled+l.lagging-l.leftTopic+heartbeat)
	for _, sender := range service.senders {
		require.False(b, sender.resentAt.IsZero(), "the push failed")
	}
}

func runMinute(b *testing.B, service *Service, metrics *groupMetrics, now time.Time) {
	for _, sender := range service.senders {
		sender.resentAt = time.Time{}
	}
	for range 4 {
		metrics.polls++
		service.evaluate(b.Context(), now)
		for _, sender := range service.senders {
			sender.push(b.Context())
		}
	}
}

func newBenchmarkService(b *testing.B, metrics Metrics) *Service {
	rules, err := Parse(Shipped())
	require.NoError(b, err)

	peer := &url.URL{Scheme: "http", Host: "alertmanager"}
	return NewService(func() Metrics { return metrics }, ServiceOptions{
		Rules:         rules,
		Labels:        map[string]string{"job": Job, "instance": "kafka:9092"},
		ExternalURL:   &url.URL{},
		Alertmanagers: []*url.URL{peer, peer, peer},
		Client:        &http.Client{Transport: discardingTransport{}},
		Registerer:    prometheus.NewRegistry(),
		Logger:        slog.New(slog.DiscardHandler),
	})
}

// groupMetrics makes its samples as they are read, as the collector does.
type groupMetrics struct {
	load  load
	names []string
	// polls makes the lag of a lagging group differ at each evaluation.
	polls int
}

func newGroupMetrics(l load) *groupMetrics {
	metrics := &groupMetrics{load: l}
	for group := range groupsInBenchmark {
		metrics.names = append(metrics.names, fmt.Sprintf("group-%05d", group))
	}
	return metrics
}

func (g *groupMetrics) Select(wanted func(name string) bool, visit func(collector.Sample)) {
	emit := func(name string, groups int, value func(group int) float64) {
		if !wanted(name) {
			return
		}
		sample := collector.Sample{
			Name:        name,
			LabelNames:  []string{"consumergroup", "topic"},
			LabelValues: []string{"", "orders"},
		}
		for group := range groups {
			sample.LabelValues[0] = g.names[group]
			sample.Value = value(group)
			visit(sample)
		}
	}

	emit("kafka_consumergroup_lag_seconds", groupsInBenchmark, g.lagSeconds)
	emit("kafka_consumergroup_stalled_partitions", groupsInBenchmark, g.stalledPartitions)
	emit("kafka_consumergroup_retention_used_ratio", groupsInBenchmark, func(int) float64 { return 0.01 })
	emit("kafka_consumergroup_topic_left", g.load.leftTopic, func(int) float64 { return 1 })
}

func (g *groupMetrics) lagSeconds(group int) float64 {
	if group < g.load.lagging {
		return float64(3600 + group + 15*g.polls)
	}
	return 30
}

func (g *groupMetrics) stalledPartitions(group int) float64 {
	if group < g.load.stalled {
		return 5
	}
	return 0
}

// discardingTransport accepts every request.
type discardingTransport struct{}

func (discardingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	_, err := io.Copy(io.Discard, request.Body)
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody, Request: request}, err
}

// userCPU includes the garbage collector, and unlike wall time it holds on a busy machine.
func userCPU(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano())
}

func liveHeapMB() float64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()

	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
