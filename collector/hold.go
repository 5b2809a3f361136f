package collector

import (
	"slices"
	"strings"

	"example.com/kafka-lookout/internal/maybe"
)

// Hold says which of its last values a metric goes on serving while their subject is out of sight.
// Good news is withdrawn, so that it never reads as healthy. The zero Hold keeps nothing.
type Hold struct {
	keeps func(value float64) bool
	until sight
}

// badNews keeps a value above 0.
func badNews(until sight) Hold {
	return Hold{keeps: func(value float64) bool { return value > 0 }, until: until}
}

// slowFact keeps any value.
func slowFact(until sight) Hold {
	return Hold{keeps: func(float64) bool { return true }, until: until}
}

func isZero(value float64) bool { return value <= 0 }

func isBehind(lagSeconds float64) bool { return lagSeconds > 45 }

func isPastHalf(ratio float64) bool { return ratio > 0.5 }

// IsHeld reports whether the metric has a Hold.
func (m Metric) IsHeld() bool { return m.Hold.keeps != nil }

// heldMetrics holds series of one cluster.
type heldMetrics struct {
	clusterID maybe.Of[string]
	byName    map[string][]heldSeries
}

// seriesSource visits a metric's series in an earlier view, or as an earlier process saved them.
type seriesSource func(m Metric, visit func(labelValues []string, value float64))

type heldSeries struct {
	labelValues []string
	value       float64
}

func (v *View) heldSeriesOf(m Metric) []heldSeries {
	if m.Has(live) {
		return v.heldLive.byName[m.Name]
	}
	return v.Selected.held.byName[m.Name]
}

// holdFrom takes over the earlier series, if any, that nothing in this view contradicts.
func (v *View) holdFrom(earlier seriesSource, include func(Metric) bool, clusterID maybe.Of[string]) heldMetrics {
	held := heldMetrics{clusterID: clusterID, byName: map[string][]heldSeries{}}
	if earlier == nil {
		return held
	}
	for _, metric := range Catalog() {
		if include(metric) && metric.IsHeld() && !v.seesAllOf(metric.Hold.until) {
			held.byName[metric.Name] = v.withoutPresent(metric, v.outOfSight(metric, earlier))
		}
	}
	return held
}

func (v *View) outOfSight(metric Metric, earlier seriesSource) []heldSeries {
	var found []heldSeries
	earlier(metric, func(labelValues []string, value float64) {
		if metric.Hold.keeps(value) && !v.sees(metric.Hold.until, metric.subjectOf(labelValues)) {
			found = append(found, heldSeries{labelValues: cloneAll(labelValues), value: value})
		}
	})
	// The order should not depend on what went out of sight first.
	slices.SortFunc(found, func(a, b heldSeries) int { return slices.Compare(a.labelValues, b.labelValues) })
	return found
}

// cloneAll lets go of the model that the strings were part of.
func cloneAll(texts []string) []string {
	clones := make([]string, len(texts))
	for i, text := range texts {
		clones[i] = strings.Clone(text)
	}
	return clones
}

// withoutPresent drops the series whose subject has a present value after all.
func (v *View) withoutPresent(metric Metric, held []heldSeries) []heldSeries {
	if len(held) == 0 {
		return nil
	}
	present := map[subject]bool{}
	v.collectPresent(metric, func(labelValues []string, _ float64) { present[metric.subjectOf(labelValues)] = true })
	isPresent := func(series heldSeries) bool { return present[metric.subjectOf(series.labelValues)] }
	return slices.DeleteFunc(held, isPresent)
}

func (m Metric) subjectOf(labelValues []string) subject {
	return newSubject(func(name string) string {
		if i := slices.Index(m.Labels, name); i >= 0 {
			return labelValues[i]
		}
		return ""
	})
}
