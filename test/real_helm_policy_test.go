//go:build e2e

package test

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/test/harness"
)

func chartMountsPolicies(t *testing.T) {
	const (
		shared = `{topics: [{match: 'pay\.\d{1,3}\\{{ .x }}"<&', owner: '{{ payments }}'}]}`
		own    = `groups: [{match: 'a\.{{b}}', max_lag: 26h}] # Text is kept whole.`
		values = `
clusters: {prod: "a:1", eu-dr: "b:1", dev: "c:1"}
clusterPolicies:
  dev: {}
  eu-dr: |
    ` + own + `
policy: `
	)
	rendered := renderChart(t, values+shared)
	assert.YAMLEq(t, shared, mountedFile(t, rendered, "LOOKOUT_POLICY_FILE"))
	assert.Equal(t, own+"\n", mountedFile(t, rendered, "LOOKOUT_EU_DR_POLICY_FILE"))
	assert.Empty(t, variable(statefulPod(t, rendered), "LOOKOUT_DEV_POLICY_FILE"))

	edited := renderChart(t, values+"{defaults: {max_lag: 1m}}")
	assert.Equal(t, statefulPod(t, rendered), statefulPod(t, edited), "an edit restarts no pod")
}

// KafkaLookoutBlind has several rules.
const changedRules = `
brokers: a:1
alerts: {labels: {team: data, account: 123456789012}, disabled: [KafkaLookoutBlind, KafkaRackRisk]}
`

func chartChangesRules(t *testing.T) {
	rendered := renderChart(t, changedRules+"prometheusRule: {enabled: true}")
	text := string(decodeManifest[prometheusRule](t, rendered, "PrometheusRule").Spec)
	harness.MustRun(t, exec.Command("promtool", "check", "rules", harness.WriteFile(t, "rules.yml", text)))
	assert.YAMLEq(t, text, mountedFile(t, rendered, "LOOKOUT_RULES_FILE"))

	shipped := slices.Collect(parseRules(t, alerts.Shipped()).All)
	want := shipped[:0]
	for _, rule := range shipped {
		if rule.Alert != "" {
			rule.Labels["team"] = "data"
			rule.Labels["account"] = "123456789012"
		}
		if rule.Alert != "KafkaLookoutBlind" && rule.Alert != "KafkaRackRisk" {
			want = append(want, rule)
		}
	}
	assert.Equal(t, want, slices.Collect(parseRules(t, []byte(text)).All))
}

func chartChangesTheDaemonsRules(t *testing.T) {
	alertmanager := harness.StartAlertmanager(t, 60)
	values := changedRules + "env: {LOOKOUT_ALERTMANAGER_URLS: 'http://" + alertmanager.Address + "'}"
	values = strings.Replace(values, "a:1", harness.FreeAddress(), 1)
	rendered := renderChart(t, values)

	harness.StartDaemon(t, "", containerEnv(t, rendered)...)
	alertmanager.Await(t, "heartbeat", "firing", "KafkaLookoutHeartbeat")
	labels := alertmanager.Notifications("heartbeat")[0].Alerts[0].Labels
	assert.Subset(t, labels, map[string]string{"team": "data", "cluster": "main", "severity": "none"})

	edited := renderChart(t, strings.Replace(values, "team: data", "team: web", 1))
	assert.NotEqual(t, statefulPod(t, rendered), statefulPod(t, edited), "only a restart loads the new rules")
}

// chartRefusesLabelsInUse keeps the chart's list in step with the rules and the metrics that they read.
func chartRefusesLabelsInUse(t *testing.T) {
	inUse := []string{"owner", "cluster", "job", "instance"}
	for rule := range parseRules(t, alerts.Shipped()).All {
		inUse = slices.AppendSeq(inUse, maps.Keys(rule.Labels))
		for _, metric := range collector.Catalog() {
			if strings.Contains(rule.Expr, metric.Name) {
				inUse = append(inUse, metric.Labels...)
			}
		}
	}
	slices.Sort(inUse)
	inUse = slices.Compact(inUse)

	labels := "{" + strings.Join(inUse, ": x, ") + ": x}"
	rendered := renderChart(t, "{brokers: 'a:1', prometheusRule: {enabled: true}, alerts: {labels: "+labels+"}}")
	assert.Contains(t, rendered.Stderr, "already carry: "+strings.Join(inUse, ", "))
}

func parseRules(t *testing.T, text []byte) *alerts.Rules {
	rules, err := alerts.Parse(text)
	require.NoError(t, err)
	return rules
}
