package alerts

import (
	"maps"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
)

// fakeMetrics holds samples by the name of their metric.
type fakeMetrics map[string][]collector.Sample

func (f fakeMetrics) Select(wanted func(name string) bool, visit func(collector.Sample)) {
	for name, samples := range f {
		if !wanted(name) {
			continue
		}
		for _, sample := range samples {
			visit(sample)
		}
	}
}

// add takes a series whose labels include its name.
func (f fakeMetrics) add(series labels.Labels, value float64) {
	sample := collector.Sample{Name: series.Get(model.MetricNameLabel), Value: value}
	series.Range(func(label labels.Label) {
		if label.Name != model.MetricNameLabel {
			sample.LabelNames = append(sample.LabelNames, label.Name)
			sample.LabelValues = append(sample.LabelValues, label.Value)
		}
	})
	f[sample.Name] = append(f[sample.Name], sample)
}

// rooms holds a gauge's value for each value of its one label, room.
type rooms map[string]float64

// gauges returns a metric for each name.
func gauges(byName map[string]rooms) fakeMetrics {
	metrics := fakeMetrics{}
	for name, values := range byName {
		for _, room := range slices.Sorted(maps.Keys(values)) {
			metrics.add(labels.FromStrings(model.MetricNameLabel, name, "room", room), values[room])
		}
	}
	return metrics
}

// heat returns the one gauge that most tests' rules read.
func heat(values rooms) fakeMetrics {
	return gauges(map[string]rooms{"heat": values})
}

// fakeView has full sight unless it is told otherwise.
type fakeView struct {
	Metrics
	blind       bool
	lacksGroups bool
	starting    bool
}

func (f fakeView) CanJudge(string, func(string) string, time.Duration) bool { return !f.blind }

func (f fakeView) HasTriedAll() bool { return !f.starting }

func (f fakeView) ClusterID() maybe.Of[string] { return maybe.Known("") }

func (f fakeView) SeesKafka() bool { return !f.blind }

func (f fakeView) ListsAllGroups() bool { return !f.lacksGroups }
