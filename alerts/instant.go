package alerts

import (
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"

	"example.com/kafka-lookout/collector"
)

// Job is the job label that the rules expect of the daemon.
const Job = "kafka-lookout"

const upMetric = "up"

// Metrics is what rules read: the series that a scrape would show at one moment.
type Metrics interface {
	// Select visits the series of every metric whose name is wanted. It is called many times
	// in one evaluation, and should show the same series each time.
	Select(wanted func(name string) bool, visit func(collector.Sample))
}

// instant shows metrics as Prometheus would have stored them: one sample a series, with the target's labels added.
type instant struct {
	metrics Metrics
	at      time.Time
	target  labels.Labels
	// extra holds the daemon's own `up`, and what recording rules have produced so far.
	extra promql.Vector
}

func newInstant(metrics Metrics, at time.Time, target labels.Labels) *instant {
	data := &instant{metrics: metrics, at: at, target: target}

	// Prometheus adds `up` when it scrapes, so the daemon's metrics lack it. The daemon is up,
	// by any job name, whenever it can evaluate a rule.
	isUp := labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, upMetric)
	if !data.has(selection{matchers: []*labels.Matcher{isUp}}) {
		up := labels.NewBuilder(target)
		up.Set(model.MetricNameLabel, upMetric)
		up.Set(model.JobLabel, Job)
		data.add(up.Labels(), 1)
	}
	return data
}

// add shows one more series to the rules that follow.
func (i *instant) add(series labels.Labels, value float64) {
	i.extra = append(i.extra, promql.Sample{Metric: series, T: i.at.UnixMilli(), F: value})
}

// has reports whether a selection picks any series.
func (i *instant) has(wanted selection) bool {
	found := false
	i.metrics.Select(wanted.matchesName, func(sample collector.Sample) {
		// On a healthy cluster nearly every series fails on its value, so that is tested before anything else.
		if found || !wanted.passes(sample.Value) {
			return
		}
		found = wanted.picks(sample.Value, func(name string) string { return i.label(sample, name) })
	})

	return found || slices.ContainsFunc(i.extra, func(sample promql.Sample) bool {
		return wanted.picks(sample.F, sample.Metric.Get)
	})
}

// read returns the series that are picked by wanted, and also by at least one of useful.
func (i *instant) read(wanted selection, useful []selection) promql.Vector {
	var vector promql.Vector
	builder := labels.NewScratchBuilder(0)
	i.metrics.Select(wanted.matchesName, func(sample collector.Sample) {
		if !wanted.passes(sample.Value) {
			return
		}
		label := func(name string) string { return i.label(sample, name) }
		if anyPicks(useful, sample.Value, label) && wanted.picks(sample.Value, label) {
			series := i.labels(sample, &builder)
			vector = append(vector, promql.Sample{Metric: series, T: i.at.UnixMilli(), F: sample.Value})
		}
	})

	for _, sample := range i.extra {
		if anyPicks(useful, sample.F, sample.Metric.Get) && wanted.picks(sample.F, sample.Metric.Get) {
			vector = append(vector, sample)
		}
	}
	return vector
}

// readAll returns every series that is picked by wanted.
func (i *instant) readAll(wanted selection) promql.Vector {
	return i.read(wanted, []selection{wanted})
}

func anyPicks(selections []selection, value float64, label func(name string) string) bool {
	for _, candidate := range selections {
		if candidate.picks(value, label) {
			return true
		}
	}
	return false
}

// label returns one label of a sample, without the cost of building them all.
func (i *instant) label(sample collector.Sample, name string) string {
	if name == model.MetricNameLabel {
		return sample.Name
	}
	if index := slices.Index(sample.LabelNames, name); index >= 0 {
		return sample.LabelValues[index]
	}
	return i.target.Get(name)
}

func (i *instant) labels(sample collector.Sample, builder *labels.ScratchBuilder) labels.Labels {
	builder.Reset()
	builder.Add(model.MetricNameLabel, sample.Name)

	for index, name := range sample.LabelNames {
		// To Prometheus, an empty label is no label.
		if value := sample.LabelValues[index]; value != "" {
			builder.Add(name, value)
		}
	}
	i.target.Range(func(label labels.Label) {
		if !slices.Contains(sample.LabelNames, label.Name) {
			builder.Add(label.Name, label.Value)
		}
	})

	builder.Sort()
	return builder.Labels()
}
