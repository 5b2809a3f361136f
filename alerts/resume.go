package alerts

import (
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"example.com/kafka-lookout/internal/maybe"
)

// followCluster ends the alerts of a cluster that another has replaced, and takes up those saved of the present one.
// It returns what it took up, if anything.
func (s *Service) followCluster(clusterID maybe.Of[string], now time.Time) *restored {
	if s.clusterID.Known && s.clusterID != clusterID {
		s.evaluator.endAll(now)
	}
	s.clusterID = clusterID

	waiting := s.restored.Load()
	if waiting == nil || !maybe.Is(clusterID, waiting.clusterID) {
		return nil
	}
	s.evaluator.resume(waiting.Saved, now)
	return waiting
}

// endAll resolves the firing alerts, so that Alertmanager hears of it, and forgets the pending ones.
func (e *Evaluator) endAll(now time.Time) {
	e.alerts.forget(func(alert *Alert) bool { return alert.Pending() })
	for _, alert := range e.alerts.all() {
		if alert.Firing() {
			alert.ResolvedAt = now
		}
	}
}

// resume takes the alerts of an earlier process. Their waits have stood still since it saved them.
func (e *Evaluator) resume(saved Saved, now time.Time) {
	away := now.Sub(time.UnixMilli(saved.At))
	for i := range saved.Alerts {
		alert := e.resumed(&saved.Alerts[i], away)
		if alert == nil || !hasLabels(alert.Labels, e.target) {
			continue
		}
		known := e.alerts.find(alert.Labels)
		switch {
		case known == nil:
			e.alerts.add(alert)
		case known.resolved():
			*known = *alert
		}
	}
}

// resumed returns nil for an alert that cannot be used.
func (e *Evaluator) resumed(saved *SavedAlert, away time.Duration) *Alert {
	if len(saved.Labels)%2 != 0 {
		return nil
	}
	// What has happened keeps its date, unless the clock has gone back past it.
	clockStep := min(away, 0)
	alert := newAlert(labels.FromStrings(saved.Labels...), fromMillis(saved.ActiveAt, clockStep))
	alert.FiredAt = fromMillis(saved.FiredAt, clockStep)
	alert.seenAt = fromMillis(saved.SeenAt, clockStep)
	alert.resolvesAt = fromMillis(saved.ResolvesAt, away)
	alert.unconfirmed = true
	if alert.Pending() {
		alert.ActiveAt = fromMillis(saved.ActiveAt, away)
	}

	rule := e.Rules.closestTo(alert)
	if saved.ReadBack || rule == nil {
		alert.restoredTexts = saved.Texts
		return alert
	}
	e.builder.Reset(alert.Labels)
	e.builder.Set(model.MetricNameLabel, saved.Metric)
	from := result{
		origin: e.origin,
		rule:   rule,
		series: e.builder.Labels(),
		value:  saved.Value,
		at:     model.Time(saved.SeenAt),
	}
	alert.texts = &lazyTexts{from: from, saved: saved.Texts}
	return alert
}

// closestTo returns the rule that could raise the alert and sets the most of its labels, or nil.
func (r *Rules) closestTo(alert *Alert) *rule {
	var closest *rule
	for _, rule := range r.rules {
		if rule.couldRaise(alert) && (closest == nil || len(rule.labels) > len(closest.labels)) {
			closest = rule
		}
	}
	return closest
}

// confirm follows an evaluation's rules. Until every source has been polled, a saved
// alert may hold only by a series that was saved too, or lack one that is yet to come.
func (e *Evaluator) confirm(now time.Time, hasTriedAll bool) {
	for _, alert := range e.alerts.all() {
		switch {
		case !alert.unconfirmed:
		case hasTriedAll && alert.held:
			alert.unconfirmed = false
		case !hasTriedAll && alert.Pending():
			alert.hold(now)
		}
	}
}
