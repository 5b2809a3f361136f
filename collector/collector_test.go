package collector

import (
	"bytes"
	"compress/gzip"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
)

var everything = Options{PartitionMetrics: true, ReplicationChecks: true}

func smallCluster() *cluster.Snapshot {
	state := clustertest.State(2, 1, clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)), clustertest.Topic("orders", clustertest.InSync(2)))
	state.Offsets.Logs["orders"] = cluster.TopicLogs{Partitions: []cluster.Log{{End: 12345678901, Current: true}}}
	state.Offsets.Groups = []cluster.Group{clustertest.Group("billing", "orders", 0, 1)}
	return &cluster.Snapshot{State: state}
}

func collect(snapshot *cluster.Snapshot, options Options) *Collector {
	return New(func() *cluster.Snapshot { return snapshot }, prometheus.NewRegistry(), options)
}

func text(t require.TestingT, c *Collector) string {
	var page strings.Builder
	require.NoError(t, c.View().WriteText(&page))
	return page.String()
}

func TestAnyGroupNameSurvivesPrometheusParser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{`"`, `\`, "\n", "n", "\xff", "😀", "}", "\x00"})), func(parts []string) string { return strings.Join(parts, "") })
		snapshot := smallCluster()
		snapshot.Offsets.Groups = nil
		var want []string
		for _, group := range rapid.SliceOfNDistinct(name, 1, 5, rapid.ID).Draw(t, "names") {
			snapshot.Offsets.Groups, want = append(snapshot.Offsets.Groups, clustertest.Group(group, "orders", 0, 1)), append(want, cluster.Label(group))
		}
		parser := expfmt.NewTextParser(model.LegacyValidation)
		families, err := parser.TextToMetricFamilies(strings.NewReader(text(t, collect(snapshot, everything))))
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
	snapshot := smallCluster()
	c := collect(snapshot, everything)
	for _, change := range []func(){
		func() {},
		func() { snapshot.Requests = map[string]uint64{"Metadata": 7} },
		func() { snapshot.Offsets = &cluster.Offsets{} },
		func() { snapshot.State = cluster.State{} },
	} {
		change()
		var compressed bytes.Buffer
		require.NoError(t, c.WriteGzip(&compressed))
		reader, err := gzip.NewReader(&compressed)
		require.NoError(t, err)
		reader.Multistream(false)
		page, err := io.ReadAll(reader)
		require.NoError(t, err)
		assert.Equal(t, text(t, c), string(page))
		assert.Zero(t, compressed.Len())
	}
}

func TestFiltersSpareInternalTopicsAndLossPrediction(t *testing.T) {
	options := everything
	options.Topics = Filter{Include: regexp.MustCompile(".*"), Exclude: regexp.MustCompile(".*")}
	options.Groups = Filter{Include: regexp.MustCompile("^other$")}
	page := text(t, collect(smallCluster(), options))
	for _, absent := range []string{"orders", "billing", "partition="} {
		assert.NotContains(t, page, absent)
	}
	assert.Contains(t, page, `kafka_topic_replication_factor{topic="__consumer_offsets"} 1`)
	assert.Contains(t, page, `kafka_broker_loss_halted_groups{broker="2"} 1`)
}

func TestSwitchesKeepLag(t *testing.T) {
	page := text(t, collect(smallCluster(), Options{}))
	assert.Contains(t, page, `kafka_consumergroup_lag_sum{consumergroup="billing",topic="orders"} 12345678900`+"\n")
	for _, absent := range []string{"partition=", "replication_factor", "_loss_", "_isr_"} {
		assert.NotContains(t, page, absent)
	}
}

func TestUnknownSettingsAreLeftOut(t *testing.T) {
	snapshot := smallCluster()
	snapshot.Configs = nil
	page := text(t, collect(snapshot, everything))
	assert.NotContains(t, page, "min_isr")
	assert.NotContains(t, page, "halted_groups")
}
