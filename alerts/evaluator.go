package alerts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"example.com/kafka-lookout/collector"
)

// A resolution is kept this long, to be sent again.
const resolvedRetention = 5 * time.Minute

// Evaluator follows alerts through pending, firing and resolved. It is not safe for concurrent use.
type Evaluator struct {
	// Rules may be replaced between evaluations. An alert is known by its
	// labels, so it keeps its state if the new rules produce it too.
	Rules *Rules

	engine *promql.Engine
	origin
	alerts map[string]*Alert
}

// NewEvaluator returns an evaluator that adds the target labels to every series and alert.
func NewEvaluator(rules *Rules, target map[string]string, externalURL *url.URL) *Evaluator {
	engine := promql.NewEngine(promql.EngineOpts{MaxSamples: 50_000_000, Timeout: time.Minute, Parser: parser.NewParser(parser.Options{})})
	return &Evaluator{Rules: rules, engine: engine, origin: origin{labels.FromMap(target), externalURL}, alerts: map[string]*Alert{}}
}

// Evaluate runs every rule once. The alerts of a rule that fails stay as they are.
func (e *Evaluator) Evaluate(ctx context.Context, view *collector.View, now time.Time) error {
	data := newInstant(view, now, e.target)
	holding, failed := make(map[*Alert]bool, len(e.alerts)), map[string]bool{}
	var errs []error
	for _, rule := range e.Rules.rules {
		vector, err := e.query(ctx, data, rule.Expr)
		if err == nil && rule.limit > 0 && len(vector) > rule.limit {
			err = fmt.Errorf("%d results pass the group's limit of %d", len(vector), rule.limit)
		}
		if err != nil {
			failed[rule.Alert], errs = true, append(errs, fmt.Errorf("rule %q: %w", rule.Alert+rule.Record, err))
			continue
		}
		for _, sample := range vector {
			if rule.Record != "" {
				data.extra = append(data.extra, record(rule, sample))
			} else {
				holding[e.hold(ctx, data, rule, sample)] = true
			}
		}
	}
	maps.DeleteFunc(e.alerts, func(_ string, alert *Alert) bool {
		return !holding[alert] && !failed[alert.Name()] && !e.lapse(alert, now)
	})
	return errors.Join(errs...)
}

// Alerts returns the pending, firing and recently resolved alerts, worst first.
func (e *Evaluator) Alerts() []Alert {
	// Pointers are sorted, as there can be an alert for each of tens of thousands of groups.
	alerts := make([]Alert, len(e.alerts))
	for i, alert := range slices.SortedFunc(maps.Values(e.alerts), worstFirst) {
		alerts[i] = *alert
	}
	return alerts
}

// Restore takes alerts that fired before this process started, so that they
// need not wait out their `for` again.
func (e *Evaluator) Restore(firing []Alert) {
	for _, restored := range firing {
		key := restored.key()
		if known := e.alerts[key]; known == nil {
			e.alerts[key] = &restored
		} else if known.FiredAt.IsZero() {
			known.FiredAt = restored.FiredAt
		}
	}
}

// hold notes that an alert's condition holds.
func (e *Evaluator) hold(ctx context.Context, data *instant, rule *rule, sample promql.Sample) *Alert {
	from := source{&e.origin, rule, sample.Metric, sample.F, model.TimeFromUnixNano(data.at.UnixNano())}
	query := func(ctx context.Context, expression string, _ time.Time) (promql.Vector, error) {
		return e.query(ctx, data, expression)
	}
	builder := labels.NewBuilder(e.target)
	sample.Metric.Range(func(label labels.Label) { builder.Set(label.Name, label.Value) })
	for name, text := range rule.Labels {
		builder.Set(name, from.expand(ctx, text, query))
	}
	alertLabels := builder.Del(model.MetricNameLabel).Set(model.AlertNameLabel, rule.Alert).Labels()

	key := Alert{Labels: alertLabels}.key()
	alert := e.alerts[key]
	if alert == nil || !alert.ResolvedAt.IsZero() {
		alert = newAlert(alertLabels, data.at)
		e.alerts[key] = alert
	}
	alert.lapsedAt = time.Time{}
	if alert.FiredAt.IsZero() && data.at.Sub(alert.ActiveAt) >= time.Duration(rule.For) {
		alert.FiredAt = data.at
	}
	if alert.source = from; rule.queries {
		alert.source, alert.fixed = source{}, from.annotations(ctx, query)
	}
	return alert
}

// lapse notes that an alert's condition does not hold, and reports whether to keep the alert.
func (e *Evaluator) lapse(alert *Alert, now time.Time) bool {
	if !alert.Firing() {
		return !alert.ResolvedAt.IsZero() && now.Sub(alert.ResolvedAt) <= resolvedRetention
	}
	if alert.lapsedAt.IsZero() {
		alert.lapsedAt = now
	}
	if now.Sub(alert.lapsedAt) >= e.Rules.keepFiringFor(alert) {
		alert.ResolvedAt = now
	}
	return true
}

// keepFiringFor goes by labels, as a restored or reloaded alert has no rule to point to.
func (r *Rules) keepFiringFor(alert *Alert) time.Duration {
	for _, rule := range r.rules {
		matches := rule.Alert == alert.Name()
		for name, text := range rule.Labels {
			matches = matches && (isTemplate(text) || alert.Labels.Get(name) == text)
		}
		if matches {
			return time.Duration(rule.KeepFiringFor)
		}
	}
	return 0
}

func record(rule *rule, sample promql.Sample) promql.Sample {
	builder := labels.NewBuilder(sample.Metric).Set(model.MetricNameLabel, rule.Record)
	for name, value := range rule.Labels {
		builder.Set(name, value)
	}
	return promql.Sample{Metric: builder.Labels(), F: sample.F}
}

func (e *Evaluator) query(ctx context.Context, data *instant, expression string) (promql.Vector, error) {
	query, err := e.engine.NewInstantQuery(ctx, data, nil, expression, data.at)
	if err != nil {
		return nil, err
	}
	defer query.Close()
	result := query.Exec(ctx)
	if scalar, err := result.Scalar(); err == nil {
		return promql.Vector{{F: scalar.V}}, nil
	}
	return result.Vector()
}
