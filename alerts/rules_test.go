package alerts

import (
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

func TestEveryShippedAlertIsComplete(t *testing.T) {
	rules, err := Parse(Shipped())
	require.NoError(t, err)
	tests, err := os.ReadFile("rules_test.yml")
	require.NoError(t, err)
	for _, rule := range rules.rules {
		t.Run(rule.Alert, func(t *testing.T) {
			assert.NotEmpty(t, rule.Annotations["summary"])
			assert.NotEmpty(t, rule.Annotations["description"])
			assert.Equal(t, shippedURL+"/runbooks/"+rule.Alert, rule.Annotations["runbook_url"])
			assert.Contains(t, []string{"outage", "risk", "consumer", "monitor"}, rule.Labels["class"])
			assert.True(t, rule.Labels["severity"] != Critical || rule.KeepFiringFor > 0, "going blind would read as recovery")

			runbook, _ := Runbook(rule.Alert)
			assert.Regexp(t, `(?s)^# `+rule.Alert+`\n.*## Meaning.*## Impact.*## Diagnosis.*## Fix`, string(runbook))
			assert.NotEmpty(t, nextStep(rule.Alert))

			assert.Positive(t, strings.Count(string(tests), rule.Alert+" fires"), "it has no firing test")
			assert.True(t, strings.Contains(string(tests), rule.Alert+" is quiet") || rule.Labels["severity"] == None, "it has no quiet test")
			for _, name := range rule.metrics {
				metric, known := collector.Lookup(name)
				assert.True(t, known || name == upMetric || slices.ContainsFunc(probe.Catalog(), func(m probe.Metric) bool { return m.Name == name }), "%s does not exist", name)
				assert.False(t, metric.Has(collector.PerPartition), "%s grows with the partitions", name)
			}
		})
	}
}

func ruleFile(rules ...string) string {
	return "groups:\n  - name: test\n    rules:\n      - " + strings.Join(rules, "\n      - ") + "\n"
}

func TestABadFileIsRefusedWithItsLine(t *testing.T) {
	for rule, message := range map[string]string{
		`{alert: A, expr: "rate(x[5m]) > 0"}`:         `line 5: rule "A": a range`,
		`{alert: A, expr: "max_over_time(x[5m:1m])"}`: `line 5: rule "A": a subquery`,
		`{alert: A, expr: "x offset 5m"}`:             `line 5: rule "A": an offset`,
		`{alert: A, expr: "x @ 100"}`:                 `line 5: rule "A": an offset or @`,
		`{alert: A, expr: "x >"}`:                     `5:26: group "test"`,
		`{alert: A, expr: x, fro: 5m}`:                `line 5: field fro not found`,
	} {
		_, err := Parse([]byte(ruleFile("{alert: Fine, expr: x}", rule)))
		assert.ErrorContains(t, err, message)
	}
	_, err := Parse(nil)
	assert.ErrorContains(t, err, "no rules")
}

func TestHastenDividesEveryDuration(t *testing.T) {
	slow, err := Parse(Shipped())
	require.NoError(t, err)
	quick, err := Parse(Hasten(Shipped(), 30))
	require.NoError(t, err)
	assert.Equal(t, 500*time.Millisecond, quick.Interval)
	for i, rule := range slow.rules {
		assert.Equal(t, rule.For/30, quick.rules[i].For)
		assert.Equal(t, rule.KeepFiringFor/30, quick.rules[i].KeepFiringFor)
	}
}
