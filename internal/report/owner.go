package report

import (
	"slices"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
)

// AlertsFor keeps the owner's own alerts, the outages that hit it, and what keeps us from telling.
// The view must have only the owner's groups. It may change the slice.
func AlertsFor(owner string, view *collector.View, all []alerts.Alert) []alerts.Alert {
	concerns := func(alert alerts.Alert) bool {
		topic := alert.Labels.Get("topic")
		isAboutOne := topic != "" || alert.Labels.Has("consumergroup") || alert.Labels.Has("broker")
		switch {
		case alert.Labels.Get("owner") == owner:
			return true
		case alert.Class() == "outage" && topic != "":
			// Whom a coordinator serves cannot be read while it is away.
			isInternal := slices.Contains(cluster.InternalTopics(), topic)
			return isInternal || slices.Contains(view.Selected.OwnersHit(topic), owner)
		default:
			return !isAboutOne && alert.Class() != "risk"
		}
	}
	return slices.DeleteFunc(all, func(alert alerts.Alert) bool { return !concerns(alert) })
}
