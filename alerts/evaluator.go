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
	// A resolution is kept this long, in case it cannot be sent at once.
	resolvedRetention = 15 * time.Minute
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
	// nextPageAt is when the first pending critical alert is due to fire. It is zero if there is none.
	nextPageAt time.Time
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
	err := e.runRules(ctx, metrics, metrics, now)
	const seesKafka = true
	e.settle(now, seesKafka)
	return err
}

// runRules holds the alerts whose conditions do. It keeps only lateMetrics, which annotations query when they are read.
func (e *Evaluator) runRules(ctx context.Context, metrics, lateMetrics Metrics, now time.Time) error {
	data := newInstant(metrics, now, e.target)
	e.nextPageAt = time.Time{}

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

	if len(failed) > 0 {
		e.keep(now, func(alert *Alert) bool { return failed[alert.name] })
	}
	return errors.Join(errs...)
}

// keep leaves the alerts that cannot be judged as they are.
func (e *Evaluator) keep(now time.Time, cannotJudge func(*Alert) bool) {
	for _, alert := range e.alerts.all() {
		if !alert.held && !alert.resolved() && cannotJudge(alert) {
			alert.hold(now)
		}
	}
}

// settle ends an evaluation, and with it the alerts that nothing has held.
// None resolves while Kafka is out of sight, as its cause may be back.
func (e *Evaluator) settle(now time.Time, seesKafka bool) {
	for _, alert := range e.alerts.all() {
		if !alert.Firing() || alert.held {
			continue
		}
		e.lapse(alert, now)
		if seesKafka && !now.Before(alert.resolvesAt) {
			alert.ResolvedAt = now
		}
		// However long it lapses, Alertmanager must not end it before we do.
		if alert.Firing() && now.Sub(alert.seenAt) > alert.lifetime()/2 {
			alert.seenAt = now
		}
	}
	e.alerts.forget(func(alert *Alert) bool { return !alert.held && isOver(alert, now) })
	for _, alert := range e.alerts.all() {
		alert.held = false
	}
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
		if known.unconfirmed && restored.seenAt.After(known.seenAt) {
			known.seenAt = restored.seenAt
		}
		known.unconfirmed = false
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

	alert.hold(now)
	due := alert.ActiveAt.Add(time.Duration(rule.For))
	if alert.Pending() && !now.Before(due) {
		alert.FiredAt = now
		alert.unconfirmed = false
	}

	isNextPage := e.nextPageAt.IsZero() || due.Before(e.nextPageAt)
	if alert.Pending() && alert.rank <= otherCritical && isNextPage {
		e.nextPageAt = due
	}
	return alert
}

func (a *Alert) hold(now time.Time) {
	a.held = true
	a.seenAt = now
	a.resolvesAt = time.Time{}
}

// lapse notes that a firing alert's condition does not hold, which starts keep_firing_for.
func (e *Evaluator) lapse(alert *Alert, now time.Time) {
	if !alert.isLapsing() {
		alert.resolvesAt = now.Add(e.Rules.keepFiringFor(alert))
		alert.keepLastRead()
	}
}

// isOver reports whether an alert whose condition does not hold has nothing left to send.
func isOver(alert *Alert, now time.Time) bool {
	if alert.resolved() {
		return now.Sub(alert.ResolvedAt) > resolvedRetention
	}
	return alert.Pending()
}
