// Package collector declares every cluster metric once, and serves it from a
// snapshot: to a scrape, and to the alert rules.
package collector

import (
	"regexp"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/internal/cluster"
)

// Options chooses the series.
type Options struct {
	Topics, Groups    Filter
	PartitionMetrics  bool
	ReplicationChecks bool
}

// Filter selects names. A nil expression does not restrict.
type Filter struct {
	Include, Exclude *regexp.Regexp
}

func (f Filter) allows(name string) bool {
	return (f.Include == nil || f.Include.MatchString(name)) && (f.Exclude == nil || !f.Exclude.MatchString(name))
}

// Collector turns snapshots into metrics. It never touches Kafka.
type Collector struct {
	options  Options
	snapshot func() *cluster.Snapshot
	registry prometheus.Gatherer
	page     gzipPage

	mu      sync.Mutex
	rollups *Rollups
}

// New returns a collector. The registry's metrics are served beside the cluster's.
func New(snapshot func() *cluster.Snapshot, registry prometheus.Gatherer, options Options) *Collector {
	return &Collector{options: options, snapshot: snapshot, registry: registry}
}

// Ready reports whether every source has been tried once.
func (c *Collector) Ready() bool { return c.snapshot().Ready() }

// View returns the present snapshot with its roll-ups, which are computed once for each state.
func (c *Collector) View() *View {
	c.mu.Lock()
	defer c.mu.Unlock()
	snapshot := c.snapshot()
	if c.rollups == nil || c.rollups.state != snapshot.State {
		c.rollups = newRollups(snapshot.State, c.options)
	}
	return &View{Snapshot: snapshot, Rollups: c.rollups, Options: c.options, gathered: sync.OnceValues(c.registry.Gather)}
}
