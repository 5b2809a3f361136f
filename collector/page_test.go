package collector

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/klauspost/compress/gzip"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/modeltest"
)

func largeCluster() *clustertest.Cluster {
	const (
		topicCount = 750
		partitions = 20
		groups     = 2500
	)
	var topics []cluster.Topic
	for i := range topicCount {
		placement := slices.Repeat([]cluster.Partition{clustertest.InSync(1, 2, 3)}, partitions)
		topics = append(topics, clustertest.Topic(fmt.Sprint("topic-", i), placement...))
	}

	c := clustertest.New(3, 2, topics...)
	for i := range groups {
		topic := topics[i%topicCount].Name
		for partition := range int32(partitions) {
			end := int64(1000003 + 7919*(i%topicCount) + 104729*int(partition))
			c.SetLog(topic, partition, 0, end)
			c.Commit(fmt.Sprint("group-", i), topic, partition, end-int64(i%13))
		}
	}
	return c
}

// writeWithExpfmt is the plain way, at its cheapest: a few reused messages at a time.
func writeWithExpfmt(b *testing.B, view *View, metric Metric, w io.Writer) {
	messages := make([]*dto.Metric, 100)
	for i := range messages {
		messages[i] = &dto.Metric{Gauge: &dto.Gauge{Value: new(0.0)}}
		for _, name := range metric.Labels {
			messages[i].Label = append(messages[i].Label, &dto.LabelPair{Name: &name, Value: new("")})
		}
	}

	filled := 0
	flush := func() {
		if filled > 0 {
			family := &dto.MetricFamily{
				Name:   &metric.Name,
				Type:   dto.MetricType_GAUGE.Enum(),
				Metric: messages[:filled],
			}
			_, err := expfmt.MetricFamilyToText(w, family)
			require.NoError(b, err)
		}
		filled = 0
	}
	view.collect(metric, func(labelValues []string, value float64) {
		message := messages[filled]
		filled++
		*message.Gauge.Value = value
		for i, labelValue := range labelValues {
			*message.Label[i].Value = labelValue
		}
		if filled == len(messages) {
			flush()
		}
	})
	flush()
}

// BenchmarkPage shows what our own text writer saves after a poll.
func BenchmarkPage(b *testing.B) {
	view := newCollector(modeltest.Watching(largeCluster()), everything).View()
	compressor, err := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed)
	require.NoError(b, err)

	b.Run("expfmt", func(b *testing.B) {
		for b.Loop() {
			for _, metric := range Catalog() {
				writeWithExpfmt(b, view, metric, compressor)
			}
		}
	})
	b.Run("own-writer", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, view.WriteText(compressor))
		}
	})
}
