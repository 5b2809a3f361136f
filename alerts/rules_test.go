package alerts

import (
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/probe"
)

const cutOffSeries = "instance:kafka_up:cut_off"

// daemonMetrics are not in the catalog, and alwaysKnown need no sight of Kafka.
var (
	daemonMetrics = []string{
		upMetric,
		cutOffSeries,
		successMetric,
		evaluatedMetric,
		pushSuccessMetric,
		"kafka_lookout_state_success",
	}
	alwaysKnown = []string{
		"kafka_up",
		"kafka_lookout_recent_disconnections",
		"kafka_lookout_poll_success",
		"kafka_lookout_policy_load_success",
		"kafka_lookout_policy_unused_entry_info",
		"kafka_broker_unresponsive",
		"kafka_tls_certificate_start_timestamp_seconds",
		"kafka_tls_certificate_expiry_timestamp_seconds",
	}
)

func TestEveryShippedAlertIsComplete(t *testing.T) {
	cases, err := os.ReadFile(casesFile)
	require.NoError(t, err)

	for _, rule := range mustParse(t, Shipped()).rules {
		if rule.Alert == "" {
			continue
		}
		t.Run(rule.Alert, func(t *testing.T) {
			assertDescribed(t, rule)
			assertHasRunbook(t, rule)
			assertHasCases(t, rule, string(cases))
			assertReadsRollups(t, rule)
		})
	}
}

func assertDescribed(t *testing.T, rule *rule) {
	assert.NotEmpty(t, rule.Annotations["summary"])
	assert.NotEmpty(t, rule.Annotations["description"])
	assert.Contains(t, []string{"outage", "risk", "consumer", "monitor"}, rule.Labels["class"])
	if slices.Contains(rule.metrics, upMetric) || rule.Labels["severity"] == None {
		return
	}
	assert.GreaterOrEqual(t, time.Duration(rule.KeepFiringFor), 5*time.Minute, "a restart would read as recovery")
	if rule.Labels["severity"] == Critical {
		assert.Contains(t, rule.metrics, cutOffSeries, "one blind daemon of two would page")
	}
}

func assertHasRunbook(t *testing.T, rule *rule) {
	assert.Equal(t, shippedURL+"/runbooks/"+rule.Alert, rule.Annotations["runbook_url"])

	runbook, _ := Runbook(rule.Alert)
	assert.Regexp(t, `(?s)^# `+rule.Alert+`\n.*## Meaning.*## Impact.*## Diagnosis.*## Fix`, string(runbook))
	assert.NotEmpty(t, NextStep(rule.Alert))
}

func assertHasCases(t *testing.T, rule *rule, cases string) {
	assert.Positive(t, strings.Count(cases, rule.Alert+" fires"), "it has no firing test")
	if rule.Labels["severity"] != None {
		assert.Positive(t, strings.Count(cases, rule.Alert+" is quiet"), "it has no quiet test")
	}
}

func assertReadsRollups(t *testing.T, rule *rule) {
	for _, name := range rule.metrics {
		if slices.Contains(daemonMetrics, name) || isProbeMetric(name) {
			continue
		}
		metric, inCatalog := collector.Lookup(name)
		assert.True(t, inCatalog, "%s does not exist", name)
		assert.False(t, metric.Has(collector.PerPartition), "%s grows with the partitions", name)
		assert.True(t, metric.IsHeld() || slices.Contains(alwaysKnown, name), "%s goes when we are blind", name)
	}
}

func isProbeMetric(name string) bool {
	return slices.ContainsFunc(probe.Catalog(), func(metric probe.Metric) bool { return metric.Name == name })
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	messageFor := map[string]string{
		`{alert: A, expr: "rate(x[5m]) > 0"}`:         `line 5: rule "A": a range`,
		`{alert: A, expr: "max_over_time(x[5m:1m])"}`: `line 5: rule "A": a subquery`,
		`{alert: A, expr: "x offset 5m"}`:             `line 5: rule "A": an offset`,
		`{alert: A, expr: "x @ 100"}`:                 `line 5: rule "A": an offset or @`,
		`{alert: A, expr: "x >"}`:                     `5:26: group "test"`,
		`{alert: A, expr: x, fro: 5m}`:                `line 5: field fro not found`,
	}
	for rule, message := range messageFor {
		_, err := Parse(ruleFile("{alert: Fine, expr: x}", rule))
		assert.ErrorContains(t, err, message)
	}

	_, err := Parse(nil)
	assert.ErrorContains(t, err, "no rules")
}

func TestHastenDividesEveryDuration(t *testing.T) {
	slow := mustParse(t, Shipped())
	quick := mustParse(t, Hasten(Shipped(), 20))

	assert.Equal(t, 750*time.Millisecond, quick.Interval)
	for i, rule := range slow.rules {
		assert.Equal(t, rule.For/20, quick.rules[i].For)
		assert.Equal(t, rule.KeepFiringFor/20, quick.rules[i].KeepFiringFor)
	}
}

func TestHastenShortensHowLongALossIsRecent(t *testing.T) {
	const rule = `{alert: Lost, expr: "heat > time() - 900"}`
	evaluator := NewEvaluator(mustParse(t, Hasten(ruleFile(rule), 30)), nil, &url.URL{})
	lostAt := heat(rooms{"1": 1000})

	assert.True(t, evaluate(t, evaluator, lostAt, time.Unix(1029, 0))[0].Firing())
	assert.False(t, evaluate(t, evaluator, lostAt, time.Unix(1030, 0))[0].Firing())
	assert.Contains(t, string(Hasten(Shipped(), 30)), "last_loss_timestamp_seconds) > time() - 900 / 30")
}
