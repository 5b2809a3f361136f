package alerts

import (
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/prometheus/prometheus/promql/parser"

	"example.com/kafka-lookout/collector"
)

// Rules is a rule file that the daemon can evaluate.
type Rules struct {
	// Interval is the shortest among the file's groups.
	Interval time.Duration
	rules    []*rule
}

// rule is a definition from the file, with its group's labels added, and what was parsed from it.
type rule struct {
	rulefmt.Rule
	expression  parser.Expr
	labels      []text
	annotations []text
	// limit is the most results that its group allows, or 0 for any number.
	limit int
	// metrics names what the expression reads.
	metrics []string
	// annotationsQuery is set if an annotation may read other metrics.
	annotationsQuery bool
	// annotationsReadClock is set if an annotation may read the time of the evaluation.
	annotationsReadClock bool
}

func nameOf(definition rulefmt.Rule) string {
	if definition.Record != "" {
		return definition.Record
	}
	return definition.Alert
}

// All yields the rules in the file's order.
func (r *Rules) All(yield func(rulefmt.Rule) bool) {
	for _, rule := range r.rules {
		if !yield(rule.Rule) {
			return
		}
	}
}

// ForOnePoll returns the rules that need no history.
func (r *Rules) ForOnePoll() *Rules {
	kept := &Rules{Interval: r.Interval}
	for _, rule := range r.rules {
		if !slices.ContainsFunc(rule.metrics, r.needsHistory) {
			kept.rules = append(kept.rules, rule)
		}
	}
	return kept
}

// NeedingHistory names the alerts that a single poll cannot decide. Where several
// rules share a name, the first is the usual case, and the others special ones.
func (r *Rules) NeedingHistory() []string {
	names := []string{}
	seen := map[string]bool{}
	for _, rule := range r.rules {
		if rule.Alert != "" && !seen[rule.Alert] && slices.ContainsFunc(rule.metrics, r.needsHistory) {
			names = append(names, rule.Alert)
		}
		seen[rule.Alert] = true
	}
	return names
}

func (r *Rules) needsHistory(name string) bool {
	if metric, inCatalog := collector.Lookup(name); inCatalog {
		return metric.Has(collector.History)
	}

	// What is neither in the catalog nor recorded comes from a running daemon, such as the probe's results.
	recorded := slices.ContainsFunc(r.rules, func(rule *rule) bool { return rule.Record == name })
	return !recorded && name != upMetric
}

// keepFiringFor finds the rule by labels, as the alert may have been restored, or the rules reloaded.
func (r *Rules) keepFiringFor(alert *Alert) time.Duration {
	for _, rule := range r.rules {
		if rule.couldRaise(alert) {
			return time.Duration(rule.KeepFiringFor)
		}
	}
	return 0
}

// canJudge reports whether the daemon sees all that the alert's rule reads.
func (r *Rules) canJudge(alert *Alert, view View) bool {
	age := time.Since(alert.FiredAt)
	cannotJudge := func(metric string) bool { return !view.CanJudge(metric, alert.Labels.Get, age) }
	for _, rule := range r.rules {
		if rule.couldRaise(alert) && slices.ContainsFunc(rule.metrics, cannotJudge) {
			return false
		}
	}
	return true
}

func (r *rule) couldRaise(alert *Alert) bool {
	if r.Alert != alert.name {
		return false
	}
	for _, label := range r.labels {
		if !label.isTemplate() && alert.Labels.Get(label.name) != label.source {
			return false
		}
	}
	return true
}
