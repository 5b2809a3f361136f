package collector

import (
	"slices"
	"strconv"
	"sync"
)

// Metric declares one family of series.
type Metric struct {
	Name   string
	Help   string
	Labels []string
	Traits Traits
	// collect adds the series. A value that is unknown is not added.
	collect func(*View, *series)
}

// Traits says how a metric differs from a plain gauge of the cluster's state.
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
	// live metrics change without the cluster's state changing, so they are never cached.
	live
	// placement metrics depend on the topology alone, which seldom changes.
	placement
)

// Has reports whether the metric has the trait.
func (m Metric) Has(trait Traits) bool { return m.Traits&trait != 0 }

// Type returns the metric's Prometheus type.
func (m Metric) Type() string {
	if m.Has(Counter) {
		return "counter"
	}
	return "gauge"
}

// Catalog returns every cluster metric. The result is shared: do not change it.
var Catalog = sync.OnceValue(func() []Metric {
	return slices.Concat(monitorMetrics(), brokerMetrics(), lossMetrics(), topicMetrics(), partitionMetrics(), groupMetrics(), progressMetrics(), quorumMetrics(), storageMetrics(), replicaMetrics())
})

// Lookup returns the catalog's metric of this name.
func Lookup(name string) (Metric, bool) {
	i := slices.IndexFunc(Catalog(), func(m Metric) bool { return m.Name == name })
	if i < 0 {
		return Metric{}, false
	}
	return Catalog()[i], true
}

// collect passes a metric's series to sink, which must not keep the slice.
func (v *View) collect(m Metric, sink func(labelValues []string, value float64)) {
	withheld := m.Has(PerPartition) && !v.Options.PartitionMetrics || m.Has(Replication) && !v.Options.ReplicationChecks
	if !withheld && (v.Topology != nil || m.Has(live)) {
		m.collect(v, &series{sink: sink})
	}
}

// series takes a metric's values without allocating.
type series struct {
	sink        func(labelValues []string, value float64)
	labelValues []string
}

func (s *series) add(value float64, labelValues ...string) {
	s.labelValues = append(s.labelValues[:0], labelValues...)
	s.sink(s.labelValues, value)
}

func flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}

// strconv allocates above 99, and most partition numbers and broker IDs are small.
var smallNumbers = sync.OnceValue(func() []string {
	numbers := make([]string, 4096)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return numbers
})

func number(n int32) string {
	if small := smallNumbers(); n >= 0 && int(n) < len(small) {
		return small[n]
	}
	return strconv.Itoa(int(n))
}
