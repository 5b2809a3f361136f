package alerts

import (
	"slices"

	"github.com/prometheus/prometheus/model/labels"
)

// roster holds alerts by their labels, and keeps them worst first. An outage can
// raise one for every group, so only the new ones are ever sorted.
type roster struct {
	// Like Prometheus, it knows an alert by the hash of its labels.
	byLabels map[uint64]*Alert
	sorted   []*Alert
	// added are not yet merged into sorted.
	added []*Alert
}

func newRoster() *roster {
	return &roster{byLabels: map[uint64]*Alert{}}
}

// find returns nil if no alert has these labels.
func (r *roster) find(alertLabels labels.Labels) *Alert {
	return r.byLabels[alertLabels.Hash()]
}

func (r *roster) add(alert *Alert) {
	r.byLabels[alert.Labels.Hash()] = alert
	r.added = append(r.added, alert)
}

// all returns the alerts, worst first.
func (r *roster) all() []*Alert {
	if len(r.added) > 0 {
		r.mergeAdded()
	}
	return r.sorted
}

func (r *roster) mergeAdded() {
	slices.SortFunc(r.added, worstFirst)

	merged := make([]*Alert, 0, len(r.byLabels))
	rest := r.sorted
	for _, alert := range r.added {
		position, _ := slices.BinarySearchFunc(rest, alert, worstFirst)
		merged = append(merged, rest[:position]...)
		merged = append(merged, alert)
		rest = rest[position:]
	}

	r.sorted = append(merged, rest...)
	r.added = nil
}

// forget removes the alerts that are unwanted.
func (r *roster) forget(unwanted func(*Alert) bool) {
	r.sorted = slices.DeleteFunc(r.all(), func(alert *Alert) bool {
		if !unwanted(alert) {
			return false
		}
		delete(r.byLabels, alert.Labels.Hash())
		return true
	})
}
