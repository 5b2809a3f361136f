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
)

func largeCluster() *cluster.Snapshot {
	const topicCount, partitions, groups = 750, 20, 2500
	var topics []cluster.Topic
	for i := range topicCount {
		topics = append(topics, clustertest.Topic(fmt.Sprint("topic-", i), slices.Repeat([]cluster.Partition{clustertest.InSync(1, 2, 3)}, partitions)...))
	}
	state := clustertest.State(3, 2, topics...)
	for i := range groups {
		group := cluster.Group{Name: fmt.Sprint("group-", i), Current: true, Topics: []cluster.TopicCommits{{Topic: topics[i%topicCount].Name}}}
		var logs []cluster.Log
		for partition := range int32(partitions) {
			end := int64(1000003 + 7919*(i%topicCount) + 104729*int(partition))
			logs = append(logs, cluster.Log{End: end, Current: true})
			group.Topics[0].Commits = append(group.Topics[0].Commits, cluster.Commit{Partition: partition, Offset: end - int64(i%13)})
		}
		state.Offsets.Logs[group.Topics[0].Topic], state.Offsets.Groups = cluster.TopicLogs{Partitions: logs}, append(state.Offsets.Groups, group)
	}
	return &cluster.Snapshot{State: state}
}

// writeWithExpfmt is the plain way, at its cheapest: a few reused messages at a time.
func writeWithExpfmt(b *testing.B, view *View, w io.Writer) {
	for _, metric := range Catalog() {
		room := make([]*dto.Metric, 100)
		for i := range room {
			room[i] = &dto.Metric{Gauge: &dto.Gauge{Value: new(0.0)}}
			for _, name := range metric.Labels {
				room[i].Label = append(room[i].Label, &dto.LabelPair{Name: &name, Value: new("")})
			}
		}
		family := &dto.MetricFamily{Name: &metric.Name, Type: dto.MetricType_GAUGE.Enum(), Metric: room[:0]}
		flush := func() {
			if len(family.Metric) > 0 {
				_, err := expfmt.MetricFamilyToText(w, family)
				require.NoError(b, err)
			}
			family.Metric = room[:0]
		}
		view.collect(metric, func(labelValues []string, value float64) {
			next := room[len(family.Metric)]
			*next.Gauge.Value, family.Metric = value, room[:len(family.Metric)+1]
			for i, labelValue := range labelValues {
				*next.Label[i].Value = labelValue
			}
			if len(family.Metric) == len(room) {
				flush()
			}
		})
		flush()
	}
}

// BenchmarkPage shows what our own writer, and keeping the placement compressed, each save after a poll.
func BenchmarkPage(b *testing.B) {
	snapshot := largeCluster()
	c := collect(snapshot, everything)
	compressor, err := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed)
	require.NoError(b, err)
	for _, way := range []struct {
		name  string
		write func()
	}{
		{"expfmt", func() { writeWithExpfmt(b, c.View(), compressor) }},
		{"own-writer", func() { require.NoError(b, c.View().WriteText(compressor)) }},
		{"shipped", func() { require.NoError(b, c.WriteGzip(io.Discard)) }},
	} {
		b.Run(way.name, func(b *testing.B) {
			for b.Loop() {
				snapshot.Offsets = new(*snapshot.Offsets)
				way.write()
			}
		})
	}
}
