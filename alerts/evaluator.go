package alerts

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/template"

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
	alerts  roster
	builder *labels.Builder
}

// NewEvaluator returns an evaluator that adds the target labels to every series and alert.
func NewEvaluator(rules *Rules, target map[string]string, externalURL *url.URL) *Evaluator {
	engine := promql.NewEngine(promql.EngineOpts{MaxSamples: 50_000_000, Timeout: time.Minute, Parser: promqlParser})
	return &Evaluator{
		Rules: rules, engine: engine, origin: origin{labels.FromMap(target), externalURL},
		alerts: roster{byLabels: map[uint64]*Alert{}}, builder: labels.NewBuilder(labels.EmptyLabels()),
	}
}

// Evaluate runs every rule once. The alerts of a rule that fails stay as they are.
func (e *Evaluator) Evaluate(ctx context.Context, view *collector.View, now time.Time) error {
	data := newInstant(view, now, e.target)
	query := func(ctx context.Context, expression string, _ time.Time) (promql.Vector, error) {
		parsed, err := promqlParser.ParseExpr(expression)
		if err != nil {
			return nil, err
		}
		return e.query(ctx, data, pushDown(parsed))
	}
	failed := map[string]bool{}
	var errs []error
	for _, rule := range e.Rules.rules {
		vector, err := e.query(ctx, data, rule.expression)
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
				e.hold(ctx, rule, sample, now, query)
			}
		}
	}
	e.alerts.retain(func(alert *Alert) bool {
		held := alert.held
		alert.held = false
		return held || failed[alert.name] || e.lapse(alert, now)
	})
	return errors.Join(errs...)
}

// Alerts returns the pending, firing and recently resolved alerts, worst first.
func (e *Evaluator) Alerts() []Alert {
	sorted := e.alerts.all()
	alerts := make([]Alert, len(sorted))
	for i, alert := range sorted {
		alerts[i] = *alert
	}
	return alerts
}

// Restore takes alerts that fired before this process started, so that they
// need not wait out their `for` again.
func (e *Evaluator) Restore(firing []Alert) {
	for _, restored := range firing {
		if known := e.alerts.find(restored.Labels); known == nil {
			e.alerts.add(&restored)
		} else if known.FiredAt.IsZero() {
			known.FiredAt = restored.FiredAt
		}
	}
}

// hold notes that an alert's condition holds.
func (e *Evaluator) hold(ctx context.Context, rule *rule, sample promql.Sample, now time.Time, query template.QueryFunc) {
	from := source{&e.origin, rule, sample.Metric, sample.F, model.TimeFromUnixNano(now.UnixNano())}
	e.builder.Reset(sample.Metric)
	e.target.Range(func(label labels.Label) {
		if !sample.Metric.Has(label.Name) {
			e.builder.Set(label.Name, label.Value)
		}
	})
	for name, text := range rule.Labels {
		if isTemplate(text) {
			text = sources{from}.expand(ctx, text, query)[0]
		}
		e.builder.Set(name, text)
	}
	alertLabels := e.builder.Del(model.MetricNameLabel).Set(model.AlertNameLabel, rule.Alert).Labels()

	alert := e.alerts.find(alertLabels)
	if alert == nil {
		alert = newAlert(alertLabels, now)
		e.alerts.add(alert)
	} else if !alert.ResolvedAt.IsZero() {
		*alert = *newAlert(alertLabels, now)
	}
	alert.held, alert.lapsedAt = true, time.Time{}
	if alert.FiredAt.IsZero() && now.Sub(alert.ActiveAt) >= time.Duration(rule.For) {
		alert.FiredAt = now
	}
	if alert.source = from; rule.queries {
		alert.source, alert.fixed = source{}, sources{from}.annotations(ctx, query)[0]
	}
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
		matches := rule.Alert == alert.name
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

// query needs the engine only if more than a selector is left of the expression.
func (e *Evaluator) query(ctx context.Context, data *instant, expression parser.Expr) (promql.Vector, error) {
	switch pruned := data.prune(expression).(type) {
	case nil:
		return nil, nil
	case *parser.VectorSelector:
		return data.vector(pruned.LabelMatchers), nil
	default:
		return e.askEngine(ctx, data, pruned.String())
	}
}

func (e *Evaluator) askEngine(ctx context.Context, data *instant, expression string) (promql.Vector, error) {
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
