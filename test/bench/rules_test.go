//go:build bench

package bench

import (
	"encoding/json"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// BenchmarkRules has Prometheus evaluate our rules on the same topics and groups, with ten times the partitions.
func BenchmarkRules(b *testing.B) {
	var samplesRead [][]int
	for _, partitions := range []int{partitionsOfTopic / 10, partitionsOfTopic} {
		b.Run(strconv.Itoa(topics*partitions), func(b *testing.B) {
			sim := shape{brokers: 3, topics: topics, partitionsOfTopic: partitions, groups: groups}.build(b)
			samplesRead = append(samplesRead, measurePrometheus(b, sim.Bootstrap()))
		})
	}

	smallest := samplesRead[0]
	largest := samplesRead[len(samplesRead)-1]
	require.Equal(b, smallest, largest, "a rule reads more samples on more partitions")
}

// measurePrometheus returns how many samples each rule reads.
func measurePrometheus(b *testing.B, brokers string) []int {
	daemon := harness.StartDaemon(b, brokers)
	alertmanager := harness.StartAlertmanager(b, 1)
	prometheus := harness.StartPrometheus(b, daemon, alertmanager, 1)
	prometheus.Await(b, "count_over_time(kafka_consumergroup_lag_sum[5m]) >= 5")

	hideTimePerOp(b)
	b.ReportMetric(1000*float64(prometheus.Query(b, "scrape_duration_seconds")[0].Value), "scrape-ms")
	b.ReportMetric(float64(prometheus.Query(b, "scrape_samples_scraped")[0].Value), "series")

	ownPage, err := harness.Get("http://" + prometheus.Address + "/metrics")
	require.NoError(b, err)
	ownMetrics := harness.ParseMetrics(b, ownPage)
	for _, seconds := range ownMetrics.Matching("prometheus_rule_group_last_duration_seconds") {
		b.ReportMetric(1000*seconds, "all-rules-ms")
	}

	return measureQueries(b, prometheus)
}

// measureQueries times the rules' expressions without their templates, and returns how many samples each reads.
func measureQueries(b *testing.B, prometheus *harness.Prometheus) []int {
	rules, err := alerts.Parse(alerts.Shipped())
	require.NoError(b, err)

	var samplesByRule []int
	totalSamples := 0
	totalSeconds := 0.0
	for rule := range rules.All {
		var runs []float64
		for range 5 {
			runs = append(runs, runQuery(b, prometheus, rule.Expr).Timings.EvalTotalTime)
		}
		totalSeconds += median(runs)

		samples := runQuery(b, prometheus, rule.Expr).Samples.TotalQueryableSamples
		samplesByRule = append(samplesByRule, samples)
		totalSamples += samples
	}

	require.Positive(b, totalSamples)
	b.ReportMetric(float64(totalSamples), "samples-read")
	b.ReportMetric(1000*totalSeconds, "all-queries-ms")
	return samplesByRule
}

type queryStats struct {
	Timings struct{ EvalTotalTime float64 }
	Samples struct{ TotalQueryableSamples int }
}

func runQuery(b *testing.B, prometheus *harness.Prometheus, expression string) queryStats {
	path := "/api/v1/query?stats=all&query=" + url.QueryEscape(expression)
	body, err := harness.Get("http://" + prometheus.Address + path)
	require.NoError(b, err)

	var reply struct {
		Data struct{ Stats queryStats }
	}
	require.NoError(b, json.Unmarshal([]byte(body), &reply))
	return reply.Data.Stats
}
