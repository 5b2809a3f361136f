package alerts

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/internal/maybe"
)

const (
	casesFile = "rules_test.yml"
	// Prometheus sees a sample for this long, unless the series is marked stale.
	lookback = 5 * time.Minute
)

// promtoolFile is the part of promtool's format that casesFile uses. It is decoded
// strictly, so a case that needs more fails here rather than being passed over.
type promtoolFile struct {
	RuleFiles          []string       `yaml:"rule_files"`
	EvaluationInterval time.Duration  `yaml:"evaluation_interval"`
	Tests              []promtoolCase `yaml:"tests"`
}

type promtoolCase struct {
	Name        string        `yaml:"name"`
	Interval    time.Duration `yaml:"interval"`
	InputSeries []inputSeries `yaml:"input_series"`
	AlertChecks []alertCheck  `yaml:"alert_rule_test"`
	QueryChecks []queryCheck  `yaml:"promql_expr_test"`
}

type inputSeries struct {
	Series string `yaml:"series"`
	Values string `yaml:"values"`
}

type alertCheck struct {
	Alert    string        `yaml:"alertname"`
	EvalTime time.Duration `yaml:"eval_time"`
	Want     []firingAlert `yaml:"exp_alerts"`
}

type firingAlert struct {
	Labels      map[string]string `yaml:"exp_labels"`
	Annotations map[string]string `yaml:"exp_annotations"`
}

type queryCheck struct {
	Expr     string        `yaml:"expr"`
	EvalTime time.Duration `yaml:"eval_time"`
	Want     []struct {
		Labels string  `yaml:"labels"`
		Value  float64 `yaml:"value"`
	} `yaml:"exp_samples"`
}

func TestTheEvaluatorPassesEveryPromtoolCase(t *testing.T) {
	skipIfShort(t)
	file := readCases(t)
	require.Equal(t, []string{"rules.yml"}, file.RuleFiles)
	require.NotEmpty(t, file.Tests)

	rules := mustParse(t, Shipped())
	for _, test := range file.Tests {
		t.Run(test.Name, func(t *testing.T) {
			require.Positive(t, len(test.AlertChecks)+len(test.QueryChecks), "the case checks nothing")

			// As in promtool, the interval of the series defaults to that of the evaluations.
			input := parseInput(t, test.InputSeries, cmp.Or(test.Interval, file.EvaluationInterval))
			run := replay{rules: rules, input: input, interval: file.EvaluationInterval}
			for _, check := range test.AlertChecks {
				check.assert(t, run.alertsAt(t, check.EvalTime))
			}
			for _, check := range test.QueryChecks {
				check.assert(t, input.at(check.EvalTime), run.alertsAt(t, check.EvalTime))
			}
		})
	}
}

func readCases(t *testing.T) promtoolFile {
	content, err := os.Open(casesFile)
	require.NoError(t, err)
	defer content.Close()

	decoder := yaml.NewDecoder(content)
	decoder.KnownFields(true)
	var file promtoolFile
	require.NoError(t, decoder.Decode(&file))
	return file
}

// clock returns the time of a case, which starts at the epoch.
func clock(elapsed time.Duration) time.Time {
	return time.Unix(0, 0).Add(elapsed)
}

// timeline is the input of a case.
type timeline []timelineSeries

type timelineSeries struct {
	labels   labels.Labels
	values   []parser.SequenceValue
	interval time.Duration
}

func parseInput(t *testing.T, input []inputSeries, interval time.Duration) timeline {
	var parsed timeline
	for _, series := range input {
		seriesLabels, values, err := parser.ParseSeriesDesc(series.Series + " " + series.Values)
		require.NoError(t, err)
		parsed = append(parsed, timelineSeries{labels: seriesLabels, values: values, interval: interval})
	}
	return parsed
}

// at returns the series that Prometheus would see.
func (l timeline) at(elapsed time.Duration) fakeMetrics {
	metrics := fakeMetrics{}
	for _, series := range l {
		if current := series.at(elapsed); current.Known {
			metrics.add(series.labels, current.Value)
		}
	}
	return metrics
}

func (s timelineSeries) at(elapsed time.Duration) maybe.Of[float64] {
	for index, sample := range slices.Backward(s.values) {
		age := elapsed - time.Duration(index)*s.interval
		if age < 0 || sample.Omitted {
			continue
		}
		return maybe.If(age < lookback && !value.IsStaleNaN(sample.Value), sample.Value)
	}
	return maybe.Of[float64]{}
}

// replay runs the daemon's evaluator over the input of a case.
type replay struct {
	rules    *Rules
	input    timeline
	interval time.Duration
}

// alertsAt returns the alerts as the last evaluation up to that time leaves them.
func (r replay) alertsAt(t *testing.T, end time.Duration) []Alert {
	evaluator := NewEvaluator(r.rules, nil, &url.URL{})
	for elapsed := time.Duration(0); elapsed <= end; elapsed += r.interval {
		require.NoError(t, evaluator.Evaluate(t.Context(), r.input.at(elapsed), clock(elapsed)))
	}
	return evaluator.Alerts()
}

// assert compares the firing alerts of one name, with all their labels and annotations.
func (c alertCheck) assert(t *testing.T, alerts []Alert) {
	var want []firingAlert
	for _, alert := range c.Want {
		allLabels := map[string]string{model.AlertNameLabel: c.Alert}
		maps.Copy(allLabels, alert.Labels)
		want = append(want, firingAlert{Labels: allLabels, Annotations: alert.Annotations})
	}

	var got []firingAlert
	for _, alert := range alerts {
		if alert.Name() == c.Alert && alert.Firing() {
			got = append(got, firingAlert{Labels: alert.Labels.Map(), Annotations: alert.Annotations()})
		}
	}
	assert.ElementsMatch(t, want, got, "at %s", c.EvalTime)
}

// assert runs the query on the input, and on the ALERTS series that Prometheus would write for these alerts.
func (c queryCheck) assert(t *testing.T, metrics fakeMetrics, alerts []Alert) {
	for _, alert := range alerts {
		if alert.Pending() {
			metrics.add(alertsSeries(alert, "pending"), 1)
		}
		if alert.Firing() {
			metrics.add(alertsSeries(alert, "firing"), 1)
		}
	}
	data := newInstant(metrics, clock(c.EvalTime), labels.EmptyLabels())
	got, err := newEngine().run(t.Context(), wholeStorage(data), c.Expr, data.at)
	require.NoError(t, err)

	var want promql.Vector
	for _, sample := range c.Want {
		series, err := parser.ParseMetric(sample.Labels)
		require.NoError(t, err)
		want = append(want, promql.Sample{Metric: series, F: sample.Value})
	}
	assert.Equal(t, printed(want), printed(got), "at %s", c.EvalTime)
}

func alertsSeries(alert Alert, state string) labels.Labels {
	series := labels.NewBuilder(alert.Labels)
	series.Set(model.MetricNameLabel, "ALERTS")
	series.Set("alertstate", state)
	return series.Labels()
}
