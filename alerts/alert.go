package alerts

import (
	"cmp"
	"maps"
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
	// ActiveAt is when its condition began to hold.
	ActiveAt time.Time
	// FiredAt is zero while it is pending.
	FiredAt time.Time
	// ResolvedAt is zero until it is over.
	ResolvedAt time.Time

	// name and rank come from the labels, and are kept to make sorting cheap.
	name string
	rank rank
	// held is set during an evaluation that has found its condition to hold.
	held bool
	// seenAt is the last time that its condition held, or that we could not tell.
	seenAt time.Time
	// resolvesAt is set while keep_firing_for runs.
	resolvesAt time.Time
	// unconfirmed is set for one from the saved state, until we see its condition or find it in Alertmanager.
	// It is not sent as firing meanwhile: another daemon may have resolved it, and it would page again.
	unconfirmed bool

	// texts makes the annotations, once a rule has produced the alert.
	texts *lazyTexts
	// lastRead are the latest of its earlier texts that somebody read, if they query.
	lastRead *lazyTexts
	// restoredTexts are the annotations that Alertmanager had from an earlier process.
	restoredTexts map[string]string
}

func newAlert(alertLabels labels.Labels, activeAt time.Time) *Alert {
	alert := &Alert{Labels: alertLabels, ActiveAt: activeAt}
	alert.name = alert.Name()
	alert.rank = rankOf(alert)
	return alert
}

// Name returns the name of the alert's rule.
func (a Alert) Name() string { return a.Labels.Get(model.AlertNameLabel) }

// Class returns the class label: outage, risk, consumer or monitor in the shipped rules.
func (a Alert) Class() string { return a.Labels.Get("class") }

// Severity returns the severity label.
func (a Alert) Severity() string { return a.Labels.Get("severity") }

// Pending reports whether its condition holds, but not yet for as long as the rule's `for`.
func (a Alert) Pending() bool { return a.FiredAt.IsZero() }

// Firing reports whether it has fired and is not resolved.
func (a Alert) Firing() bool { return !a.Pending() && !a.resolved() }

func (a Alert) resolved() bool { return !a.ResolvedAt.IsZero() }

// isLapsing reports whether it fires on although its condition has ended.
func (a Alert) isLapsing() bool { return !a.resolvesAt.IsZero() }

// expiresAt is when Alertmanager ends the alert, unless it hears more.
func (a Alert) expiresAt() time.Time { return a.seenAt.Add(a.lifetime()) }

// isRestored reports whether only an earlier process has seen its condition hold, and we lack that one's memory.
func (a Alert) isRestored() bool { return a.texts == nil }

// namesOtherSeries reports whether it is a page whose texts depend on what else the daemon knows.
func (a Alert) namesOtherSeries() bool {
	return a.rank == criticalOutage && !a.isRestored() && a.texts.from.rule.annotationsQuery
}

// lifetime is how long Alertmanager keeps the alert after we last saw it.
func (a Alert) lifetime() time.Duration {
	if a.Severity() == None {
		return heartbeatLifetime
	}
	return alertLifetime
}

// Annotations returns the expanded annotations, in a map that the caller may keep or change.
// It is safe for concurrent use. The first call expands the templates, so ask only for alerts that will be shown.
// A template's `query` then reads the latest metrics.
func (a Alert) Annotations() map[string]string {
	if a.isRestored() {
		return maps.Clone(a.restoredTexts)
	}
	return a.texts.byName()
}

// rank orders alerts, worst first.
type rank uint8

const (
	criticalOutage rank = iota
	otherCritical
	otherOutage
	lowestRank
)

func rankOf(alert *Alert) rank {
	isCritical := alert.Severity() == Critical
	isOutage := alert.Class() == "outage"
	switch {
	case isCritical && isOutage:
		return criticalOutage
	case isCritical:
		return otherCritical
	case isOutage:
		return otherOutage
	default:
		return lowestRank
	}
}

func worstFirst(a, b *Alert) int {
	if a.rank != b.rank {
		return cmp.Compare(a.rank, b.rank)
	}
	if a.name != b.name {
		return cmp.Compare(a.name, b.name)
	}
	return labels.Compare(a.Labels, b.Labels)
}
