package collector

import (
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// SavedMetric has the series of one metric that would be held if Kafka went out of sight.
type SavedMetric struct {
	Name   string
	Labels []string
	// LabelValues has those of the first series, then those of the second, and so on.
	LabelValues []string
	Values      []float64
}

// restored is what an earlier process saved of a cluster.
type restored struct {
	clusterID string
	metrics   []SavedMetric
	options   Options
}

// ClusterID is that of the cluster that last answered or, until one does, of the one that was restored.
func (v *View) ClusterID() maybe.Of[string] { return v.heldLive.clusterID }

// HasTriedAll reports whether every source has been polled, so that no series is held only for want of a first poll.
func (v *View) HasTriedAll() bool { return v.Model.Ready() }

// Save visits what a later process should hold of a cluster. The slices are valid only during the call.
func (c *Collector) Save(clusterID string, visit func(SavedMetric)) {
	view := c.View()
	if !maybe.Is(view.ClusterID(), clusterID) {
		return
	}

	var saved SavedMetric
	for _, metric := range Catalog() {
		if !metric.IsHeld() {
			continue
		}
		saved = SavedMetric{
			Name:        metric.Name,
			Labels:      metric.Labels,
			LabelValues: saved.LabelValues[:0],
			Values:      saved.Values[:0],
		}
		view.collect(metric, func(labelValues []string, value float64) {
			if !metric.Hold.keeps(value) {
				return
			}
			saved.LabelValues = append(saved.LabelValues, labelValues...)
			saved.Values = append(saved.Values, value)
			if len(saved.Values) == seriesAtOnce {
				visit(saved)
				saved.LabelValues = saved.LabelValues[:0]
				saved.Values = saved.Values[:0]
			}
		})
		if len(saved.Values) > 0 {
			visit(saved)
		}
	}
}

// A metric with more series is saved in parts, which keeps the buffers small.
const seriesAtOnce = 2000

// Restore has these series held until the cluster contradicts them. They wait for it if another is being watched.
func (c *Collector) Restore(clusterID string, metrics []SavedMetric) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.restored = &restored{clusterID: clusterID, metrics: metrics, options: c.options}
}

// collect passes over a metric whose labels have changed since, and what the options now leave out.
func (r *restored) collect(metric Metric, visit func(labelValues []string, value float64)) {
	if metric.Has(Replication) && !r.options.ReplicationChecks {
		return
	}
	width := len(metric.Labels)
	for _, saved := range r.metrics {
		fits := slices.Equal(saved.Labels, metric.Labels) && len(saved.LabelValues) == width*len(saved.Values)
		if saved.Name != metric.Name || !fits {
			continue
		}
		for i, value := range saved.Values {
			labelValues := saved.LabelValues[i*width : (i+1)*width]
			if r.options.selects(metric.subjectOf(labelValues)) {
				visit(labelValues, value)
			}
		}
	}
}

func (o Options) selects(about subject) bool {
	if about.group != "" && !o.Groups.allows(about.group) {
		return false
	}
	return about.topic == "" || o.Topics.allows(about.topic) || slices.Contains(cluster.InternalTopics(), about.topic)
}
