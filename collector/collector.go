// Package collector declares every cluster metric once. It filters the model and
// exposes it: to a scrape, and to the alert rules.
package collector

import (
	"regexp"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

// Options chooses the series.
type Options struct {
	Topics            Filter
	Groups            Filter
	PartitionMetrics  bool
	ReplicationChecks bool
}

// Filter selects names. A nil expression does not restrict.
type Filter struct {
	Include *regexp.Regexp
	Exclude *regexp.Regexp
}

func (f Filter) allows(name string) bool {
	if f.Include != nil && !f.Include.MatchString(name) {
		return false
	}
	return f.Exclude == nil || !f.Exclude.MatchString(name)
}

// Collector turns models into metrics. It never touches Kafka.
type Collector struct {
	options  Options
	model    func() *model.Model
	registry prometheus.Gatherer
	page     gzipPage

	mu sync.Mutex
	// last is the view that the next one takes its held series from.
	last *View
	// restored waits for the first view of its cluster.
	restored *restored
}

// New returns a collector. The registry's metrics are served beside the cluster's.
func New(currentModel func() *model.Model, registry prometheus.Gatherer, options Options) *Collector {
	return &Collector{options: options, model: currentModel, registry: registry}
}

// View returns the present model with what the filters select of it.
func (c *Collector) View() *View {
	c.mu.Lock()
	defer c.mu.Unlock()

	view := &View{Model: c.model(), options: c.options, gathered: sync.OnceValues(c.registry.Gather)}
	clusterID, earlier := c.followCluster(view.Model)
	if c.last != nil && c.last.Model.Inventory == view.Model.Inventory && c.last.ClusterID() == clusterID {
		view.Selected = c.last.Selected
	} else {
		view.Selected = newSelection(view.Model.Inventory, c.options)
		view.Selected.findMisses(earlier)
		view.Selected.held = view.holdFrom(earlier, isInventory, clusterID)
	}
	view.heldLive = view.holdFrom(earlier, isLive, clusterID)
	c.last = view
	return view
}

// followCluster returns which cluster a model is of, and the series to hold of it, if any.
func (c *Collector) followCluster(m *model.Model) (clusterID maybe.Of[string], earlier seriesSource) {
	if c.last != nil {
		clusterID = c.last.ClusterID()
	}
	if m.Connected() {
		clusterID = maybe.Known(m.Topology.ClusterID)
	}

	waiting := c.restored
	switch {
	case waiting != nil && clusterID.Or(waiting.clusterID) == waiting.clusterID:
		c.restored = nil
		return maybe.Known(waiting.clusterID), waiting.collect
	case c.last != nil && c.last.ClusterID() == clusterID:
		return clusterID, c.last.collect
	default:
		return clusterID, nil
	}
}
