package probe

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/producer"
)

const interval = 5 * time.Second

// rig runs a probe against a fake Kafka, inside a synctest bubble.
type rig struct {
	t        *testing.T
	kafka    *fakeKafka
	registry *prometheus.Registry
	log      *logBuffer
	stop     func()
}

// setup says how a rig starts.
type setup struct {
	topology *cluster.Topology
	faults   faults
	// producer holds settings such as "retries=3 acks=1". linger.ms is 0 unless it is among them.
	producer string
	explain  func(error) error
}

// runProbe calls test once the probe has done all that it can without time passing.
func runProbe(t *testing.T, s setup, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, kafka: newFakeKafka(s.topology), registry: prometheus.NewRegistry(), log: &logBuffer{}}
		r.kafka.setFaults(s.faults)
		probe := New(r.kafka, Options{
			Policy:     policyOf(t, "linger.ms=0 "+s.producer),
			Interval:   interval,
			Cluster:    r.kafka,
			Registerer: r.registry,
			Logger:     slog.New(slog.NewTextHandler(r.log, nil)),
			Explain:    s.explain,
		})

		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { probe.Run(ctx) })
		r.stop = func() {
			cancel()
			running.Wait()
		}
		defer r.stop()

		synctest.Wait()
		test(t, r)
	})
}

func policyOf(t *testing.T, settings string) producer.Policy {
	values := map[string]producer.Value{}
	for setting := range strings.FieldsSeq(settings) {
		name, text, _ := strings.Cut(setting, "=")
		values[name] = producer.Value{Text: text}
	}
	policy := producer.NewClient(values, producer.Latest).Policy()
	require.True(t, policy.Known, "a Java producer refuses %q", settings)
	return policy.Value
}

// pass lets time pass, and the probe do all that is due by then.
func (r *rig) pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// produceTimes returns when each Produce request arrived, in seconds since the start.
func (r *rig) produceTimes() []float64 {
	var times []float64
	for _, request := range r.kafka.requests().produces {
		times = append(times, float64(request.at.Milliseconds())/1000)
	}
	return times
}

// values are a metric's values, by their label values joined with a space, such as "1 DELIVERY_TIMEOUT".
type values map[string]float64

// read returns a metric's values, or a histogram's sums. The name lacks the prefix kafka_probe_.
func (r *rig) read(name string) values {
	r.t.Helper()
	name = "kafka_probe_" + name
	inCatalog := slices.ContainsFunc(Catalog(), func(metric Metric) bool { return metric.Name == name })
	require.True(r.t, inCatalog, "%s is not in the catalog", name)

	families, err := r.registry.Gather()
	require.NoError(r.t, err)

	found := values{}
	for _, family := range families {
		if family.GetName() != name {
			continue
		}
		for _, series := range family.GetMetric() {
			found[labelValues(series)] = valueOf(series)
		}
	}
	return found
}

func labelValues(series *dto.Metric) string {
	var labels []string
	for _, label := range series.GetLabel() {
		labels = append(labels, label.GetValue())
	}
	return strings.Join(labels, " ")
}

func valueOf(series *dto.Metric) float64 {
	switch {
	case series.Counter != nil:
		return series.GetCounter().GetValue()
	case series.Histogram != nil:
		return series.GetHistogram().GetSampleSum()
	default:
		return series.GetGauge().GetValue()
	}
}

// expect checks the series of a metric that has these label values.
func (r *rig) expect(name, labels string, want float64) {
	r.t.Helper()
	series := fmt.Sprintf("%s{%s}", name, labels)
	got, exists := r.read(name)[labels]
	require.True(r.t, exists, "there is no %s", series)
	assert.InDelta(r.t, want, got, 1e-9, series)
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
