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

	mu        sync.Mutex
	selection *Selection
}

// New returns a collector. The registry's metrics are served beside the cluster's.
func New(currentModel func() *model.Model, registry prometheus.Gatherer, options Options) *Collector {
	return &Collector{options: options, model: currentModel, registry: registry}
}

// View returns the present model with what the filters select of it.
func (c *Collector) View() *View {
	c.mu.Lock()
	defer c.mu.Unlock()

	m := c.model()
	if c.selection == nil || c.selection.inventory != m.Inventory {
		c.selection = newSelection(m.Inventory, c.options)
	}
	return &View{Model: m, Selected: c.selection, options: c.options, gathered: sync.OnceValues(c.registry.Gather)}
}
