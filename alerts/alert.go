package alerts

import (
	"cmp"
	"context"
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

	// lapsedAt is when the condition stopped holding, while keep_firing_for runs.
	lapsedAt time.Time
	// Templates are slow, an outage can raise an alert for every group, and few are
	// ever shown. So the annotations are kept as source, unless they had to be fixed.
	source source
	fixed  map[string]string
}

// Annotations returns its texts.
func (a Alert) Annotations() map[string]string {
	if a.source.rule == nil {
		return a.fixed
	}
	return a.source.annotations(context.Background(), nil)
}

// key identifies it among all alerts.
func (a Alert) key() string { return string(a.Labels.Bytes(nil)) }

// Name returns the alert's name.
func (a Alert) Name() string { return a.Labels.Get(model.AlertNameLabel) }

// Severity returns the alert's severity label.
func (a Alert) Severity() string { return a.Labels.Get("severity") }

// Firing reports whether it has fired and is not resolved.
func (a Alert) Firing() bool { return !a.FiredAt.IsZero() && a.ResolvedAt.IsZero() }

// worstFirst orders by severity, outages before the rest, then by name and labels.
func worstFirst(a, b Alert) int {
	rank := func(alert Alert) (rank int) {
		if alert.Severity() != Critical {
			rank += 2
		}
		if alert.Labels.Get("class") != "outage" {
			rank++
		}
		return rank
	}
	if order := cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name(), b.Name())); order != 0 {
		return order
	}
	return labels.Compare(a.Labels, b.Labels)
}
