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

// load is a cluster whose groups each read one topic. Its counts are of groups.
type load struct {
	name   string
	groups int
	// The stalled and the lagging groups are the first ones, so they overlap.
	stalled int
	lagging int
	// The stopped groups are the last ones.
	stopped int
	firing  bool
	// The first ones have an owner, and are within an objective.
	owned  int
	judged int
}

// BenchmarkMinute does a minute's work: four evaluations of the shipped rules,
// and one push of every firing alert to each of three Alertmanagers.
func BenchmarkMinute(b *testing.B) {
	for _, groups := range []int{6_500, 65_000} {
		most := groups * 11 / 13
		loads := []load{
			{name: "healthy"},
			{name: "few lagging, few stopped", lagging: 20, stopped: 10},
			{name: "few lagging, few stopped, firing", lagging: 20, stopped: 10, firing: true},
			{name: "stalled, pending", stalled: most},
			{name: "stalled, pending, owned", stalled: most, owned: groups},
			{name: "stalled, owned, within objectives", stalled: most, owned: groups, judged: most},
			{name: "stalled, firing", stalled: most, firing: true},
			{name: "lagging, pending", lagging: groups},
			{name: "stalled and lagging, pending", stalled: most, lagging: groups},
			{name: "stalled and lagging, firing", stalled: most, lagging: groups, firing: true},
			{name: "stalled and lagging, few stopped, pending", stalled: most, lagging: groups - 10, stopped: 10},
		}
		for _, load := range loads {
			load.groups = groups
			b.Run(fmt.Sprintf("%d groups/%s", groups, load.name), load.measure)
		}
	}
}

// behind counts the groups that are stalled or lagging. Each has one alert.
func (l load) behind() int { return max(l.stalled, l.lagging) }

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
	require.Len(b, service.evaluator.Alerts(), l.behind()-l.judged+l.stopped+heartbeat)
	for _, sender := range service.senders {
		require.NoError(b, *sender.failure.Load())
	}
}

func runMinute(b *testing.B, service *Service, metrics *groupMetrics, now time.Time) {
	for _, sender := range service.senders {
		sender.resendAt = time.Time{}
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
	return NewService(func() View { return fakeView{Metrics: metrics} }, ServiceOptions{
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
	load   load
	names  []string
	series []groupSeries
	// polls makes the lag of a lagging group differ at each evaluation.
	polls int
}

func newGroupMetrics(l load) *groupMetrics {
	metrics := &groupMetrics{load: l}
	for group := range l.groups {
		metrics.names = append(metrics.names, fmt.Sprintf("group-%05d", group))
	}
	metrics.series = metrics.allSeries()
	return metrics
}

// groupSeries is one series for each of some groups.
type groupSeries struct {
	metric string
	// The groups are those from first up to, but without, end.
	first int
	end   int
	// The labels come after consumergroup.
	labelNames  []string
	labelValues []string
	value       func(group int) float64
}

func (g *groupMetrics) Select(wanted func(name string) bool, visit func(collector.Sample)) {
	for _, series := range g.series {
		if !wanted(series.metric) {
			continue
		}
		sample := collector.Sample{
			Name:        series.metric,
			LabelNames:  append([]string{"consumergroup"}, series.labelNames...),
			LabelValues: append([]string{""}, series.labelValues...),
		}
		for group := series.first; group < series.end; group++ {
			sample.LabelValues[0] = g.names[group]
			sample.Value = series.value(group)
			visit(sample)
		}
	}
}

func (g *groupMetrics) allSeries() []groupSeries {
	one := func(int) float64 { return 1 }
	running := g.load.groups - g.load.stopped

	return []groupSeries{
		g.everyPosition("kafka_consumergroup_lag_seconds", g.lagSeconds),
		{
			metric:      "kafka_consumergroup_overdue_seconds",
			end:         g.load.lagging,
			labelNames:  []string{"topic"},
			labelValues: []string{"orders"},
			value:       g.lagSeconds,
		},
		{
			metric:      "kafka_consumergroup_owner_info",
			end:         g.load.owned,
			labelNames:  []string{"owner"},
			labelValues: []string{"payments"},
			value:       one,
		},
		{metric: "kafka_consumergroup_judged_by_objective", end: g.load.judged, value: one},
		g.everyPosition("kafka_consumergroup_stalled_partitions", g.stalledPartitions),
		g.everyPosition("kafka_consumergroup_retention_used_ratio", func(int) float64 { return 0.01 }),
		{
			metric:      "kafka_consumergroup_topic_info",
			end:         running,
			labelNames:  []string{"topic", "state"},
			labelValues: []string{"orders", "running"},
			value:       one,
		},
		{
			metric:      "kafka_consumergroup_topic_info",
			first:       running,
			end:         g.load.groups,
			labelNames:  []string{"topic", "state"},
			labelValues: []string{"orders", "stopped"},
			value:       one,
		},
		{metric: "kafka_consumergroup_stopped_topics", first: running, end: g.load.groups, value: one},
		{
			metric:      "kafka_consumergroup_lag_cause_info",
			end:         g.load.stalled,
			labelNames:  []string{"topic", "cause"},
			labelValues: []string{"orders", "stall"},
			value:       one,
		},
		{
			metric:      "kafka_consumergroup_oldest_unread_offset",
			end:         g.load.behind(),
			labelNames:  []string{"topic", "partition", "client_id", "host"},
			labelValues: []string{"orders", "3", "worker-1", "10.0.0.7"},
			value:       func(group int) float64 { return float64(group) },
		},
	}
}

func (g *groupMetrics) everyPosition(metric string, value func(group int) float64) groupSeries {
	return groupSeries{
		metric:      metric,
		end:         g.load.groups,
		labelNames:  []string{"topic"},
		labelValues: []string{"orders"},
		value:       value,
	}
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
