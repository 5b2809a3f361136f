package alerts

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
)

// These tests run every case of casesFile again under a policy, so that no rule can forget it.

const (
	groupLabel = "consumergroup"
	topicLabel = "topic"
)

// eachCase passes those without a policy of their own, with the times at which they are checked.
func eachCase(t *testing.T, test func(t *testing.T, run replay, at time.Duration)) {
	skipIfShort(t)
	file := readCases(t)
	rules := mustParse(t, Shipped())
	hasOwner := func(series timelineSeries) bool { return series.labels.Has("owner") }

	for _, c := range file.Tests {
		input := parseInput(t, c.InputSeries, cmp.Or(c.Interval, file.EvaluationInterval))
		if slices.ContainsFunc(input, hasOwner) {
			continue
		}
		var last time.Duration
		for _, check := range c.AlertChecks {
			last = max(last, check.EvalTime)
		}
		for _, check := range c.QueryChecks {
			last = max(last, check.EvalTime)
		}
		// Pending alerts count too, so the first and the last evaluation are enough.
		run := replay{rules: rules, input: input, interval: max(last, time.Second)}
		t.Run(c.Name, func(t *testing.T) { test(t, run, last) })
	}
}

// with adds a series of the metric for each value that the label has in the input.
func (r replay) with(metric, label, owner string) replay {
	input := slices.Clone(r.input)
	for _, series := range r.input {
		name := series.labels.Get(label)
		isExempt := owner == "" && slices.Contains(cluster.InternalTopics(), name)
		if name == "" || isExempt {
			continue
		}
		builder := labels.NewBuilder(series.labels).Keep(label, "job", "instance", "cluster", "team")
		added := builder.Set(model.MetricNameLabel, metric).Set("owner", owner).Labels()
		if !slices.ContainsFunc(input, func(s timelineSeries) bool { return labels.Equal(s.labels, added) }) {
			ones := slices.Repeat([]parser.SequenceValue{{Value: 1}}, 200)
			input = append(input, timelineSeries{labels: added, values: ones, interval: time.Minute})
		}
	}
	r.input = input
	return r
}

func TestEveryAlertAboutAGroupOrTopicGetsItsOwnerAndNothingElseChanges(t *testing.T) {
	eachCase(t, func(t *testing.T, run replay, at time.Duration) {
		var want []string
		for _, alert := range run.alertsAt(t, at) {
			owned := labels.NewBuilder(alert.Labels)
			if alert.Labels.Has(groupLabel) {
				owned.Set("owner", "readers")
			} else if alert.Labels.Has(topicLabel) {
				owned.Set("owner", "writers")
			}
			want = append(want, owned.Labels().String()+alert.Annotations()["description"])
		}

		run = run.with("kafka_consumergroup_owner_info", groupLabel, "readers")
		run = run.with("kafka_topic_owner_info", topicLabel, "writers")
		var got []string
		for _, alert := range run.alertsAt(t, at) {
			description := strings.ReplaceAll(alert.Annotations()["description"], " Owners hit: readers.", "")
			got = append(got, alert.Labels.String()+description)
		}
		assert.ElementsMatch(t, want, got)
	})
}

func TestAGroupInheritsNoOwnerFromItsTopic(t *testing.T) {
	eachCase(t, func(t *testing.T, run replay, at time.Duration) {
		for _, alert := range run.with("kafka_topic_owner_info", topicLabel, "writers").alertsAt(t, at) {
			assert.False(t, alert.Labels.Has(groupLabel) && alert.Labels.Has("owner"), alert.Labels)
		}
	})
}

func TestNoAlertIsAboutWhatIsIgnored(t *testing.T) {
	metricFor := map[string]string{groupLabel: "kafka_consumergroup_ignored", topicLabel: "kafka_topic_ignored"}
	eachCase(t, func(t *testing.T, run replay, at time.Duration) {
		for label, metric := range metricFor {
			for _, alert := range run.with(metric, label, "").alertsAt(t, at) {
				// The collector gives this rule no series for what is ignored.
				isLeftOut := alert.Name() == "KafkaConsumerLagging"
				assert.True(t, isLeftOut || !isAboutOrdinary(alert, label), alert.Labels)
			}
		}
	})
}

func TestAnExpendableTopicNeverPagesAndIsNoRisk(t *testing.T) {
	eachCase(t, func(t *testing.T, run replay, at time.Duration) {
		for _, alert := range run.with("kafka_topic_expendable", topicLabel, "").alertsAt(t, at) {
			isLoud := alert.Severity() == Critical || alert.Class() == "risk"
			assert.False(t, isLoud && isAboutOrdinary(alert, topicLabel), alert.Labels)
		}
	})
}

func isAboutOrdinary(alert Alert, label string) bool {
	return alert.Labels.Has(label) && !slices.Contains(cluster.InternalTopics(), alert.Labels.Get(label))
}
