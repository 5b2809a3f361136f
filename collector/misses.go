package collector

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// missedObjective is a position with its miss.
type missedObjective struct {
	groupPosition
	miss model.Miss
}

func missedObjectiveMetric() Metric {
	return Metric{
		Name: "kafka_consumergroup_missed_objective_seconds",
		Help: "The same for a group with an objective, unless an outage caused it. " +
			"The reason is how that began: lagging, stalled or stopped. The page label is true or false.",
		Hold:   badNews(progressIsRead),
		Series: Series{Labels: []string{"consumergroup", "topic", "owner", "reason", "page"}, collect: collectMisses},
	}
}

// findMisses keeps the reason of a miss that goes on. A consumer that hangs,
// leaves, is restarted and catches up would otherwise page three times.
func (s *Selection) findMisses(earlier seriesSource) {
	reasons := map[subject]model.Reason{}
	if earlier != nil {
		metric := missedObjectiveMetric()
		reason := slices.Index(metric.Labels, "reason")
		earlier(metric, func(labelValues []string, _ float64) {
			reasons[metric.subjectOf(labelValues)] = model.Reason(labelValues[reason])
		})
	}

	for _, p := range s.positions {
		if miss := p.Miss(); miss.Known {
			miss.Value.Reason = cmp.Or(reasons[subject{group: p.groupLabel, topic: p.Topic.Label}], miss.Value.Reason)
			s.misses = append(s.misses, missedObjective{groupPosition: p, miss: miss.Value})
		}
	}
}

func collectMisses(v *View, out *sink) {
	for _, p := range v.Selected.misses {
		lag := maybe.Known(p.miss.Lag.Seconds())
		out.add(lag, p.groupLabel, p.Topic.Label, p.Owner(), string(p.miss.Reason), strconv.FormatBool(p.miss.Pages))
	}
}

// collectJudged marks only the groups that the other rules could alert on, so that it is held along with what they read.
func collectJudged(v *View, out *sink) {
	if v.Model.Policy == nil {
		return
	}
	inTrouble := func(p *model.Position) bool {
		return p.Stalled.Or(0) > 0 || p.StoppedWithBacklog() || p.Overdue().Known
	}
	for _, group := range v.Selected.Groups {
		out.add(onlyIf(group.HasObjective() && v.Selected.count(group, inTrouble) > 0), group.Label)
	}
}
