package alerts

import (
	"cmp"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// The severities of the shipped rules.
const (
	Critical = "critical"
	Warning  = "warning"
	// None is the heartbeat's.
	None = "none"
)

// Alert is one instance of a rule.
type Alert struct {
	Labels labels.Labels
	// ActiveAt is when its condition began to hold. FiredAt is zero while it is
	// pending, and ResolvedAt until it is over.
	ActiveAt, FiredAt, ResolvedAt time.Time

	name string
	// rank puts critical alerts first, and outages first among equals.
	rank uint8
	// held is set while an evaluation has found its condition to hold.
	held bool
	// lapsedAt is when the condition stopped holding, while keep_firing_for runs.
	lapsedAt time.Time
	// Templates are slow, an outage can raise an alert for every group, and few are
	// ever shown. So the annotations are kept as source, unless they had to be fixed.
	source source
	fixed  map[string]string
}

// Severity returns the alert's severity label.
func (a Alert) Severity() string { return a.Labels.Get("severity") }

// Firing reports whether it has fired and is not resolved.
func (a Alert) Firing() bool { return !a.FiredAt.IsZero() && a.ResolvedAt.IsZero() }

func newAlert(alertLabels labels.Labels, activeAt time.Time) *Alert {
	alert := &Alert{Labels: alertLabels, ActiveAt: activeAt, name: alertLabels.Get(model.AlertNameLabel)}
	if alert.Severity() != Critical {
		alert.rank += 2
	}
	if alertLabels.Get("class") != "outage" {
		alert.rank++
	}
	return alert
}

func worstFirst(a, b *Alert) int {
	if order := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.name, b.name)); order != 0 {
		return order
	}
	return labels.Compare(a.Labels, b.Labels)
}
