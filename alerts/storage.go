package alerts

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"

	"example.com/kafka-lookout/collector"
)

// Job is the job label that the rules expect of the daemon.
const Job = "kafka-lookout"

const upMetric = "up"

// instant shows a view to the PromQL engine as Prometheus would have stored
// it: one sample a series, with the target's labels added.
type instant struct {
	view   *collector.View
	at     time.Time
	target labels.Labels
	// extra holds `up` and what recording rules have produced so far.
	extra promql.Vector
}

func newInstant(view *collector.View, at time.Time, target labels.Labels) *instant {
	// The daemon is up, by any job name, whenever it can evaluate a rule.
	up := labels.NewBuilder(target).Set(model.MetricNameLabel, upMetric).Set(model.JobLabel, Job).Labels()
	return &instant{view: view, at: at, target: target, extra: promql.Vector{{Metric: up, F: 1}}}
}

func (i *instant) Querier(int64, int64) (storage.Querier, error) {
	return querier{storage.NoopQuerier(), i}, nil
}

type querier struct {
	storage.Querier
	*instant
}

func (q querier) Select(_ context.Context, _ bool, _ *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	return &seriesSet{vector: q.vector(matchers)}
}

// vector returns the series that a selector finds.
func (i *instant) vector(matchers []*labels.Matcher) promql.Vector {
	var vector promql.Vector
	builder := labels.NewScratchBuilder(8)
	for sample := range i.matching(matchers) {
		builder.Reset()
		builder.Add(model.MetricNameLabel, sample.Name)
		for at, name := range sample.LabelNames {
			if sample.LabelValues[at] != "" {
				builder.Add(name, sample.LabelValues[at])
			}
		}
		i.target.Range(func(label labels.Label) {
			if !slices.Contains(sample.LabelNames, label.Name) {
				builder.Add(label.Name, label.Value)
			}
		})
		builder.Sort()
		vector = append(vector, promql.Sample{Metric: builder.Labels(), T: i.at.UnixMilli(), F: sample.Value})
	}
	return append(vector, i.matchingExtra(matchers)...)
}

// has reports whether a selector would find any series.
func (i *instant) has(matchers []*labels.Matcher) bool {
	for range i.matching(matchers) {
		return true
	}
	return len(i.matchingExtra(matchers)) > 0
}

func (i *instant) matchingExtra(matchers []*labels.Matcher) (found promql.Vector) {
	passes := passes(matchers)
	for _, sample := range i.extra {
		if sample.T = i.at.UnixMilli(); passes(sample.F) && matchAll(matchers, sample.Metric.Get) {
			found = append(found, sample)
		}
	}
	return found
}

// matching yields the view's series that a selector finds.
func (i *instant) matching(matchers []*labels.Matcher) iter.Seq[collector.Sample] {
	wanted := func(metric string) bool {
		return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return m.Name == model.MetricNameLabel && !m.Matches(metric) })
	}
	return func(yield func(collector.Sample) bool) {
		passes, more := passes(matchers), true
		i.view.Select(wanted, func(sample collector.Sample) {
			valueOf := func(name string) string {
				if at := slices.Index(sample.LabelNames, name); at >= 0 {
					return sample.LabelValues[at]
				} else if name == model.MetricNameLabel {
					return sample.Name
				}
				return i.target.Get(name)
			}
			if more && passes(sample.Value) && matchAll(matchers, valueOf) {
				more = yield(sample)
			}
		})
	}
}

func matchAll(matchers []*labels.Matcher, valueOf func(name string) string) bool {
	return !slices.ContainsFunc(matchers, func(m *labels.Matcher) bool { return !m.Matches(valueOf(m.Name)) })
}

type seriesSet struct {
	vector promql.Vector
	passed int
}

func (s *seriesSet) At() storage.Series {
	sample := s.vector[s.passed-1]
	return promql.NewStorageSeries(promql.Series{Metric: sample.Metric, Floats: []promql.FPoint{{T: sample.T, F: sample.F}}})
}

func (s *seriesSet) Next() bool                        { s.passed++; return s.passed <= len(s.vector) }
func (s *seriesSet) Err() error                        { return nil }
func (s *seriesSet) Warnings() annotations.Annotations { return nil }
