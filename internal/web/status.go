package web

import (
	"slices"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
)

// Lists are cut to these lengths, so that the page is as small on any cluster.
const (
	hitsShown   = 5
	hitsInJSON  = 100
	namesShown  = 4
	lossesShown = 8
	groupsShown = 15
)

// Status is the status page's data, and the reply of /api/v1/status. A null number is unknown.
type Status struct {
	Version  string    `json:"version"`
	Time     time.Time `json:"time"`
	Cluster  string    `json:"cluster,omitempty"`
	Clusters []string  `json:"clusters,omitempty"`
	Notice   string    `json:"notice,omitempty"`
	// Verdict is critical, pending, unknown, warning or healthy.
	Verdict string           `json:"verdict"`
	Firing  []alerts.Finding `json:"firing"`
	Pending []alerts.Finding `json:"pending"`
	Totals  Totals           `json:"totals"`
	Racks   []Rack           `json:"racks"`
	// Losses holds the worst of the LossCount losses that would, or might, do harm.
	Losses      []Loss   `json:"worst_losses"`
	LossCount   *int64   `json:"harmful_losses"`
	WorstGroups []Group  `json:"worst_groups"`
	Sources     []Source `json:"sources"`
}

// Totals sums up the cluster.
type Totals struct {
	Brokers      *int64 `json:"brokers"`
	BrokersUp    *int64 `json:"brokers_up"`
	Partitions   *int64 `json:"partitions"`
	Offline      *int64 `json:"offline_partitions"`
	Groups       *int64 `json:"groups"`
	HaltedGroups *int64 `json:"groups_without_coordinator"`
}

// Source is the state of one source.
type Source struct {
	Name            string   `json:"name"`
	OK              bool     `json:"ok"`
	Supported       bool     `json:"supported"`
	Error           string   `json:"error,omitempty"`
	AgeSeconds      *float64 `json:"age_seconds"`
	DurationSeconds float64  `json:"duration_seconds"`
}

func newStatus(cluster Cluster, version string, hits int, now time.Time) Status {
	view, active := cluster.Collector.View(), cluster.Alerts.Latest().Value.Alerts
	status := Status{
		Version: version, Time: now, Notice: cluster.Notice,
		Firing:      alerts.Findings(active, alerts.Alert.Firing, hits),
		Pending:     alerts.Findings(active, func(a alerts.Alert) bool { return a.FiredAt.IsZero() }, hits),
		WorstGroups: worstGroups(view), Racks: []Rack{}, Losses: []Loss{},
	}
	for _, source := range view.Sources {
		entry := Source{Name: source.Name, OK: source.OK(), Supported: !source.Unsupported, DurationSeconds: source.Duration.Seconds()}
		if source.Err != nil {
			entry.Error = source.Err.Error()
		}
		if !source.LastSuccess.IsZero() {
			entry.AgeSeconds = new(now.Sub(source.LastSuccess).Seconds())
		}
		status.Sources = append(status.Sources, entry)
	}
	if view.Topology != nil {
		status.Totals, status.Racks = totals(view), racks(view)
		status.Losses, status.LossCount = worstLosses(view)
	}
	status.Verdict = status.verdict(active != nil && view.Topology != nil && !view.InternalTopicsHidden())
	return status
}

func (s Status) verdict(informed bool) string {
	critical := func(f alerts.Finding) bool { return f.Severity == alerts.Critical }
	switch {
	case slices.ContainsFunc(s.Firing, critical):
		return "critical"
	case slices.ContainsFunc(s.Pending, critical), hurt(s.Totals):
		return "pending"
	case !informed || slices.ContainsFunc(s.Sources, func(source Source) bool { return !source.OK }):
		return "unknown"
	case len(s.Firing)+len(s.Pending) > 0:
		return "warning"
	default:
		return "healthy"
	}
}

// hurt catches an outage that began after the rules were last evaluated.
func hurt(t Totals) bool {
	return t.Brokers != nil && (*t.BrokersUp < *t.Brokers || *t.Offline > 0)
}

func totals(view *collector.View) Totals {
	partitions, offline, halted := 0, 0, 0
	for _, topic := range view.Topics {
		partitions, offline = partitions+len(topic.Partitions), offline+topic.Offline
	}
	groupsKnown := view.Offsets != nil && view.Offsets.GroupsComplete && len(view.Offsets.Unseen) == 0
	haltedKnown := groupsKnown
	for _, group := range view.Groups {
		haltedKnown = haltedKnown && group.AvailabilityKnown
		if group.AvailabilityKnown && !group.Available {
			halted++
		}
	}
	return Totals{
		Brokers: count(len(view.Topology.Brokers), true), BrokersUp: count(len(view.Topology.LiveBrokers()), true),
		Partitions: count(partitions, true), Offline: count(offline, true),
		Groups: count(len(view.Groups), groupsKnown), HaltedGroups: count(halted, haltedKnown || halted > 0),
	}
}

func count(n int, known bool) *int64 {
	if !known {
		return nil
	}
	return new(int64(n))
}
