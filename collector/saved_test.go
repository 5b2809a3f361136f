package collector

import (
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
)

func saveAll(c *Collector, clusterID string) []SavedMetric {
	var all []SavedMetric
	c.Save(clusterID, func(saved SavedMetric) {
		saved.LabelValues = slices.Clone(saved.LabelValues)
		saved.Values = slices.Clone(saved.Values)
		all = append(all, saved)
	})
	return all
}

func TestARestoredCollectorHoldsWhatTheOldOneWould(t *testing.T) {
	w, old := troubled(t)
	saved := saveAll(old, w.Cluster.ID)
	assert.Empty(t, saveAll(old, "another"))
	w.Readings = cluster.Readings{}

	restored := newCollector(w, everything)
	restored.Restore(w.Cluster.ID, saved)
	assert.Equal(t, scrape(t, old), scrape(t, restored))
	assert.Contains(t, scrape(t, restored), stalled+"1\n")

	// Nothing but the metadata is read, so only the ID says that the stall is not this cluster's.
	w.Cluster.ID = "another"
	w.Read(w.Cluster.Metadata())
	assert.NotContains(t, scrape(t, restored), stalled)
}

func TestRestoredSeriesGoByThePresentFiltersAndLabels(t *testing.T) {
	w, old := troubled(t)
	saved := saveAll(old, w.Cluster.ID)
	for i := range saved {
		if saved[i].Name == "kafka_broker_up" {
			saved[i].Labels = []string{"node"}
		}
	}
	w.Readings = cluster.Readings{}

	options := everything
	options.Groups.Exclude = regexp.MustCompile("billing")
	restored := newCollector(w, options)
	restored.Restore(w.Cluster.ID, saved)
	page := scrape(t, restored)
	assert.Contains(t, page, offline+"1\n")
	assert.NotContains(t, page, "billing")
	assertAbsent(t, page, "kafka_broker_up")
}
