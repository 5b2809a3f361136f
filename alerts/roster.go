package alerts

import (
	"slices"

	"github.com/prometheus/prometheus/model/labels"
)

// roster holds alerts by their labels, and keeps them worst first. An outage can
// raise one for every group, so only the new ones are ever sorted.
type roster struct {
	// Like Prometheus, it knows an alert by the hash of its labels.
	byLabels      map[uint64]*Alert
	sorted, added []*Alert
}

func (r *roster) find(alertLabels labels.Labels) *Alert { return r.byLabels[alertLabels.Hash()] }

func (r *roster) add(alert *Alert) {
	r.byLabels[alert.Labels.Hash()], r.added = alert, append(r.added, alert)
}

// all returns the alerts, worst first.
func (r *roster) all() []*Alert {
	if len(r.added) == 0 {
		return r.sorted
	}
	slices.SortFunc(r.added, worstFirst)
	merged, rest := make([]*Alert, 0, len(r.byLabels)), r.sorted
	for _, alert := range r.added {
		at, _ := slices.BinarySearchFunc(rest, alert, worstFirst)
		merged, rest = append(append(merged, rest[:at]...), alert), rest[at:]
	}
	r.sorted, r.added = append(merged, rest...), nil
	return r.sorted
}

// retain forgets every alert that keep rejects.
func (r *roster) retain(keep func(*Alert) bool) {
	r.sorted = slices.DeleteFunc(r.all(), func(alert *Alert) bool {
		if keep(alert) {
			return false
		}
		delete(r.byLabels, alert.Labels.Hash())
		return true
	})
}
