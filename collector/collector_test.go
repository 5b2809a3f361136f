package collector

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	prommodel "github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/modeltest"
	"example.com/kafka-lookout/internal/text"
)

var everything = Options{PartitionMetrics: true, ReplicationChecks: true}

func smallCluster() *clustertest.Cluster {
	c := clustertest.New(2, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("orders", clustertest.InSync(2)),
	)
	c.SetLog("orders", 0, 0, 12345678901)
	c.Commit("billing", "orders", 0, 1)
	return c
}

func newCollector(w *modeltest.Watch, options Options) *Collector {
	live := model.NewLive(func() model.Snapshot { return w.Snapshot })
	return New(live.Model, prometheus.NewRegistry(), options)
}

func scrape(t require.TestingT, c *Collector) string {
	var page strings.Builder
	require.NoError(t, c.View().WriteText(&page))
	return page.String()
}

func pageOf(t require.TestingT, c *clustertest.Cluster, options Options) string {
	return scrape(t, newCollector(modeltest.Watching(c), options))
}

// assertAbsent takes whole names, so that a misspelt one cannot pass.
func assertAbsent(t *testing.T, page string, names ...string) {
	t.Helper()
	for _, name := range names {
		_, exists := Lookup(name)
		assert.True(t, exists, "%s is not in the catalog", name)
		assert.NotContains(t, page, "# TYPE "+name+" ")
	}
}

func namesWith(trait Traits) []string {
	var names []string
	for _, metric := range Catalog() {
		if metric.Has(trait) {
			names = append(names, metric.Name)
		}
	}
	return names
}

func TestAnyGroupNameSurvivesPrometheusParser(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{`"`, `\`, "\n", "n", "\xff", "😀", "}", "\x00"}))
	groupName := rapid.Map(pieces, func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		c := smallCluster()
		clear(c.Groups)
		names := rapid.SliceOfNDistinct(groupName, 1, 5, rapid.ID).Draw(t, "names")
		slices.Sort(names)
		var want []string
		for _, name := range names {
			c.Commit(name, "orders", 0, 1)
			want = append(want, text.Label(name))
		}

		parser := expfmt.NewTextParser(prommodel.LegacyValidation)
		families, err := parser.TextToMetricFamilies(strings.NewReader(pageOf(t, c, everything)))
		require.NoError(t, err)
		for _, family := range []string{"kafka_consumergroup_lag", "kafka_consumergroup_members"} {
			var got []string
			for _, metric := range families[family].GetMetric() {
				got = append(got, metric.GetLabel()[0].GetValue())
			}
			require.Equal(t, want, got)
		}
	})
}

func TestGzipIsOneStreamThatFollowsTheSnapshot(t *testing.T) {
	w := modeltest.Watching(smallCluster())
	c := newCollector(w, everything)
	changes := []func(){
		func() {},
		func() { w.Monitor.Requests = map[string]uint64{"Metadata": 7} },
		func() { w.Read(&cluster.Pings{}) },
		func() { w.Readings.Groups = nil },
		func() { w.Readings = cluster.Readings{} },
	}

	var last string
	for _, change := range changes {
		change()
		var compressed bytes.Buffer
		require.NoError(t, c.WriteGzip(&compressed))
		reader, err := gzip.NewReader(&compressed)
		require.NoError(t, err)
		reader.Multistream(false)
		page, err := io.ReadAll(reader)
		require.NoError(t, err)

		assert.Equal(t, scrape(t, c), string(page))
		assert.NotEqual(t, last, string(page))
		assert.Zero(t, compressed.Len())
		last = string(page)
	}
}

func TestFiltersSpareInternalTopicsAndLossPrediction(t *testing.T) {
	options := everything
	options.Topics = Filter{Include: regexp.MustCompile(".*"), Exclude: regexp.MustCompile(".*")}
	options.Groups = Filter{Include: regexp.MustCompile("^other$")}
	page := pageOf(t, smallCluster(), options)

	assert.NotContains(t, page, "orders")
	assert.NotContains(t, page, "billing")
	assertAbsent(t, page, namesWith(PerPartition)...)
	assert.Contains(t, page, `kafka_topic_replication_factor{topic="__consumer_offsets"} 1`)
	assert.Contains(t, page, `kafka_broker_loss_halted_groups{broker="2"} 1`)
}

func TestAGroupKeepsItsOwnSeriesWhenItsTopicIsFiltered(t *testing.T) {
	options := everything
	options.Topics = Filter{Exclude: regexp.MustCompile("orders")}
	page := pageOf(t, smallCluster(), options)

	assert.Contains(t, page, `kafka_consumergroup_members{consumergroup="billing"} 0`)
	assertAbsent(t, page, "kafka_consumergroup_lag_sum", "kafka_consumergroup_idle_since_timestamp_seconds")
}

func TestSwitchesKeepLag(t *testing.T) {
	page := pageOf(t, smallCluster(), Options{})
	assert.Contains(t, page, `kafka_consumergroup_lag_sum{consumergroup="billing",topic="orders"} 12345678900`+"\n")
	for _, absent := range []string{"partition=", "replication_factor", "_loss_", "_isr_"} {
		assert.NotContains(t, page, absent)
	}
}

func TestUnknownSettingsAreLeftOut(t *testing.T) {
	c := smallCluster()
	clear(c.Configs)
	assertAbsent(t, pageOf(t, c, everything),
		"kafka_topic_at_min_isr_partitions",
		"kafka_topic_under_min_isr_partitions",
		"kafka_topic_min_insync_replicas",
		"kafka_topic_unclean_leader_election_enabled",
		"kafka_broker_loss_halted_groups",
	)
}

func TestWhereTopicsMayBeHiddenACountOfZeroIsLeftOut(t *testing.T) {
	w := modeltest.Watching(smallCluster())
	w.Read(cluster.ACLs{HideTopics: true})
	page := scrape(t, newCollector(w, everything))

	assert.Contains(t, page, `kafka_broker_leader_partitions{broker="1"} 1`)
	assertAbsent(t, page, "kafka_broker_out_of_sync_replicas", "kafka_broker_loss_offline_partitions")
}

func TestWithoutRecentMetadataOnlyOurOwnStateIsLeft(t *testing.T) {
	w := modeltest.Watching(smallCluster())
	w.Readings.Topology = nil

	var names []string
	anyName := func(string) bool { return true }
	newCollector(w, everything).View().Select(anyName, func(s Sample) { names = append(names, s.Name) })
	want := []string{
		"kafka_up",
		"kafka_lookout_recent_disconnections",
		"kafka_broker_reachable",
		"kafka_consumergroup_default_max_lag_seconds",
	}
	assert.Equal(t, want, slices.Compact(names))
}
