package collector

import (
	"slices"
	"sync"
)

// Metric declares one family of series.
type Metric struct {
	Name   string
	Help   string
	Traits Traits
	// Hold is set for what the rules read, so that no alert ends while Kafka is out of sight.
	Hold Hold
	Series
}

// Series says which labels a metric has, and where its values come from.
type Series struct {
	Labels  []string
	collect func(*View, *sink)
}

// Traits says how a metric differs from a plain gauge of the inventory.
type Traits uint8

// The traits.
const (
	Counter Traits = 1 << iota
	// PerPartition metrics go with Options.PartitionMetrics. No rule may read them.
	PerPartition
	// Replication metrics go with Options.ReplicationChecks.
	Replication
	// History metrics mean nothing after a single poll.
	History
	// live metrics read more of the model than its inventory, so they are never
	// cached. They are collected also while there is no recent metadata.
	live
)

// Has reports whether the metric has the trait.
func (m Metric) Has(trait Traits) bool { return m.Traits&trait != 0 }

func isLive(m Metric) bool { return m.Has(live) }

func isInventory(m Metric) bool { return !m.Has(live) }

// Type returns the metric's Prometheus type.
func (m Metric) Type() string {
	if m.Has(Counter) {
		return "counter"
	}
	return "gauge"
}

// Catalog returns every cluster metric. The result is shared: do not change it.
var Catalog = sync.OnceValue(func() []Metric {
	return slices.Concat(
		monitorMetrics(),
		brokerMetrics(),
		lossMetrics(),
		topicMetrics(),
		partitionMetrics(),
		groupMetrics(),
		progressMetrics(),
		useMetrics(),
		lostOffsetMetrics(),
		trafficMetrics(),
		quorumMetrics(),
		storageMetrics(),
		replicaMetrics(),
		culpritMetrics(),
		policyMetrics(),
	)
})

// Lookup returns the catalog's metric of this name.
func Lookup(name string) (Metric, bool) {
	i := slices.IndexFunc(Catalog(), func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return Metric{}, false
	}
	return Catalog()[i], true
}

// collect passes a metric's series to visit, which must not keep the slice.
func (v *View) collect(m Metric, visit func(labelValues []string, value float64)) {
	v.collectPresent(m, visit)
	for _, series := range v.heldSeriesOf(m) {
		visit(series.labelValues, series.value)
	}
}

func (v *View) collectPresent(m Metric, visit func(labelValues []string, value float64)) {
	switch {
	case m.Has(PerPartition) && !v.options.PartitionMetrics:
	case m.Has(Replication) && !v.options.ReplicationChecks:
	case !m.Has(live) && !v.Model.Connected():
	default:
		m.collect(v, &sink{visit: visit})
	}
}
