//go:build bench

package bench

import (
	"encoding/json"
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// BenchmarkRules has Prometheus evaluate our rules on the same topics and groups, with ten times the partitions.
func BenchmarkRules(b *testing.B) {
	var samplesRead [][]int
	for _, partitions := range []int{partitionsOfTopic / 10, partitionsOfTopic} {
		b.Run(fmt.Sprint(topics*partitions), func(b *testing.B) {
			sim := shape{brokers: 3, topics: topics, partitionsOfTopic: partitions, groups: groups}.build(b)
			samplesRead = append(samplesRead, measurePrometheus(b, sim.Bootstrap()))
		})
	}
	require.Equal(b, samplesRead[0], samplesRead[len(samplesRead)-1], "a rule reads more samples on more partitions")
}

// measurePrometheus returns how many samples each rule reads.
func measurePrometheus(b *testing.B, brokers string) (samplesRead []int) {
	prometheus := harness.StartPrometheus(b, harness.StartDaemon(b, brokers), harness.StartAlertmanager(b, 1), 1)
	prometheus.Await(b, "count_over_time(kafka_consumergroup_lag_sum[5m]) >= 5")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1000*float64(prometheus.Query(b, "scrape_duration_seconds")[0].Value), "scrape-ms")
	b.ReportMetric(float64(prometheus.Query(b, "scrape_samples_scraped")[0].Value), "series")
	own, err := harness.Get("http://" + prometheus.Address + "/metrics")
	require.NoError(b, err)
	for _, seconds := range harness.ParseMetrics(b, own).Matching("prometheus_rule_group_last_duration_seconds") {
		b.ReportMetric(1000*seconds, "all-rules-ms")
	}

	rules, err := alerts.Parse(alerts.Shipped())
	require.NoError(b, err)
	samples, seconds := 0, 0.0
	for rule := range rules.All {
		var runs []float64
		for range 5 {
			runs = append(runs, queryStats(b, prometheus, rule.Expr).Timings.EvalTotalTime)
		}
		read := queryStats(b, prometheus, rule.Expr).Samples.TotalQueryableSamples
		samplesRead, samples, seconds = append(samplesRead, read), samples+read, seconds+median(runs)
	}
	require.Positive(b, samples)
	b.ReportMetric(float64(samples), "samples-read")
	b.ReportMetric(1000*seconds, "all-queries-ms")
	return samplesRead
}

type stats struct {
	Timings struct{ EvalTotalTime float64 }
	Samples struct{ TotalQueryableSamples int }
}

func queryStats(b *testing.B, prometheus *harness.Prometheus, expression string) stats {
	body, err := harness.Get("http://" + prometheus.Address + "/api/v1/query?stats=all&query=" + url.QueryEscape(expression))
	require.NoError(b, err)
	var reply struct{ Data struct{ Stats stats } }
	require.NoError(b, json.Unmarshal([]byte(body), &reply))
	return reply.Data.Stats
}
