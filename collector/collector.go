// Package collector declares every cluster metric once. It filters the model and
// exposes it: to a scrape, and to the alert rules.
package collector

import (
	"regexp"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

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
	if c.last != nil && c.last.Model.Inventory == view.Model.Inventory {
		view.Selected = c.last.Selected
	} else {
		view.Selected = newSelection(view.Model.Inventory, c.options)
		view.Selected.held = view.holdFrom(c.last, isInventory)
	}
	view.heldLive = view.holdFrom(c.last, isLive)
	c.last = view
	return view
}
