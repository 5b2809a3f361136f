package alerts

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/template"
)

const (
	// A resolution is kept this long, to be sent again.
	resolvedRetention = 5 * time.Minute
	// If a rule has no more alerts than this, those that fire run their texts' queries during the evaluation.
	// By the time that they are read, the trouble that they should name may be over.
	fewAlerts = 10
)

// Evaluator follows alerts through pending, firing and resolved. It is not safe for concurrent use.
type Evaluator struct {
	// Rules may be replaced between evaluations. An alert is known by its
	// labels, so it keeps its state if the new rules produce it too.
	Rules *Rules

	engine  engine
	target  labels.Labels
	origin  *origin
	alerts  *roster
	builder *labels.Builder
}

// NewEvaluator returns an evaluator that adds the target labels to every series and alert.
func NewEvaluator(rules *Rules, target map[string]string, externalURL *url.URL) *Evaluator {
	targetLabels := labels.FromMap(target)
	return &Evaluator{
		Rules:   rules,
		engine:  newEngine(),
		target:  targetLabels,
		origin:  &origin{externalLabels: targetLabels.Map(), externalURL: externalURL},
		alerts:  newRoster(),
		builder: labels.NewBuilder(labels.EmptyLabels()),
	}
}

// Evaluate runs every rule once. The alerts of a rule that fails stay as they are.
// Unless the metrics have a series named `up`, the rules see one that says that the daemon is up.
// The metrics are kept until the next evaluation, for annotations that query.
func (e *Evaluator) Evaluate(ctx context.Context, metrics Metrics, now time.Time) error {
	return e.evaluate(ctx, metrics, metrics, now)
}

// evaluate keeps only lateMetrics, which annotations query when they are read.
func (e *Evaluator) evaluate(ctx context.Context, metrics, lateMetrics Metrics, now time.Time) error {
	data := newInstant(metrics, now, e.target)

	failed := map[string]bool{}
	var errs []error
	for _, rule := range e.Rules.rules {
		if err := e.evaluateRule(ctx, rule, data); err != nil {
			failed[rule.Alert] = true
			errs = append(errs, fmt.Errorf("rule %q: %w", nameOf(rule.Rule), err))
		}
	}

	late := *data
	late.metrics = lateMetrics
	e.origin.lookups.Store(newLookups(e.engine, &late))

	for _, alert := range e.alerts.all() {
		if alert.Firing() && !alert.held && !failed[alert.name] {
			e.lapse(alert, now)
		}
	}
	e.alerts.forget(func(alert *Alert) bool {
		return !alert.held && !failed[alert.name] && isOver(alert, now)
	})
	for _, alert := range e.alerts.all() {
		alert.held = false
	}

	return errors.Join(errs...)
}

// Alerts returns the pending, firing and recently resolved alerts, worst first.
// Later evaluations change nothing in them but what an annotation that is still unread will find by `query`.
func (e *Evaluator) Alerts() []Alert {
	sorted := e.alerts.all()
	alerts := make([]Alert, len(sorted))
	for i, alert := range sorted {
		alerts[i] = *alert
	}
	return alerts
}

// Restore takes alerts that fired before this process started, so that they
// need not be pending for their `for` again.
func (e *Evaluator) Restore(firing []Alert) {
	for _, restored := range firing {
		known := e.alerts.find(restored.Labels)
		if known == nil {
			e.alerts.add(&restored)
			continue
		}
		if known.Pending() {
			known.FiredAt = restored.FiredAt
		}
	}
}

func (e *Evaluator) evaluateRule(ctx context.Context, rule *rule, data *instant) error {
	vector, err := e.engine.query(ctx, data, rule.expression)
	if err != nil {
		return err
	}
	if rule.limit > 0 && len(vector) > rule.limit {
		return fmt.Errorf("%d results pass the group's limit of %d", len(vector), rule.limit)
	}

	if rule.Record != "" {
		for _, sample := range vector {
			data.add(recordedLabels(rule, sample.Metric), sample.F)
		}
		return nil
	}

	query := e.engine.forTemplates(data)
	at := model.TimeFromUnixNano(data.at.UnixNano())
	for _, sample := range vector {
		from := result{origin: e.origin, rule: rule, series: sample.Metric, value: sample.F, at: at}
		alert := e.hold(e.alertLabels(ctx, from, query), rule, data.at)

		alert.describe(from)
		if rule.annotationsQuery && alert.Firing() && len(vector) <= fewAlerts {
			alert.texts.expand(ctx, query)
		}
	}
	return nil
}

func recordedLabels(rule *rule, series labels.Labels) labels.Labels {
	builder := labels.NewBuilder(series)
	builder.Set(model.MetricNameLabel, rule.Record)
	for name, value := range rule.Labels {
		builder.Set(name, value)
	}
	return builder.Labels()
}

func (e *Evaluator) alertLabels(ctx context.Context, from result, query template.QueryFunc) labels.Labels {
	e.builder.Reset(from.series)

	// An aggregation may have dropped the target's labels, which tell this cluster's alerts from another's.
	e.target.Range(func(label labels.Label) {
		if !from.series.Has(label.Name) {
			e.builder.Set(label.Name, label.Value)
		}
	})
	for _, label := range from.rule.labels {
		e.builder.Set(label.name, label.expand(ctx, from, query))
	}

	e.builder.Del(model.MetricNameLabel)
	e.builder.Set(model.AlertNameLabel, from.rule.Alert)
	return e.builder.Labels()
}

// hold notes that the condition of the alert with these labels holds, and returns the alert.
func (e *Evaluator) hold(alertLabels labels.Labels, rule *rule, now time.Time) *Alert {
	alert := e.alerts.find(alertLabels)
	if alert == nil {
		alert = newAlert(alertLabels, now)
		e.alerts.add(alert)
	}
	if alert.resolved() {
		*alert = *newAlert(alertLabels, now)
	}

	alert.held = true
	alert.lapsedAt = time.Time{}
	if alert.Pending() && now.Sub(alert.ActiveAt) >= time.Duration(rule.For) {
		alert.FiredAt = now
	}
	return alert
}

// lapse notes that a firing alert's condition does not hold, and resolves it once keep_firing_for has passed.
func (e *Evaluator) lapse(alert *Alert, now time.Time) {
	if alert.lapsedAt.IsZero() {
		alert.lapsedAt = now
		alert.keepLastRead()
	}
	if now.Sub(alert.lapsedAt) >= e.Rules.keepFiringFor(alert) {
		alert.ResolvedAt = now
	}
}

// isOver reports whether an alert whose condition does not hold has nothing left to send.
func isOver(alert *Alert, now time.Time) bool {
	if alert.resolved() {
		return now.Sub(alert.ResolvedAt) > resolvedRetention
	}
	return alert.Pending()
}
