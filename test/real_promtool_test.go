//go:build e2e

package test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/rulefmt"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

type promtoolFile struct {
	RuleFiles []string    `yaml:"rule_files"`
	Interval  string      `yaml:"evaluation_interval"`
	Tests     []yaml.Node `yaml:"tests"`
}

// TestRealPromtool gives each case only the alerts that it names, as all rules on all cases take over a minute.
func TestRealPromtool(t *testing.T) {
	harness.MustRun(t, exec.Command("promtool", "check", "config", harness.Path("deploy/prometheus.yml")))
	harness.MustRun(t, exec.Command("amtool", "check-config", harness.Path("deploy/alertmanager.yml")))

	var all promtoolFile
	require.NoError(t, yaml.Unmarshal([]byte(harness.ReadFile(t, harness.Path("alerts/rules_test.yml"))), &all))
	rules := parseRules(t, alerts.Shipped())

	var paths []string
	for _, test := range all.Tests {
		one := promtoolFile{Interval: all.Interval, Tests: []yaml.Node{test}}
		one.RuleFiles = []string{writeRulesNamedIn(t, toYAML(t, one), rules)}
		paths = append(paths, harness.WriteFile(t, "case.yml", toYAML(t, one)))
	}
	require.NotEmpty(t, paths)
	output := harness.MustRun(t, exec.Command("promtool", append([]string{"test", "rules"}, paths...)...))
	assert.Equal(t, len(paths), strings.Count(output, "SUCCESS"))
}

func writeRulesNamedIn(t *testing.T, text string, rules *alerts.Rules) string {
	group := rulefmt.RuleGroup{Name: "named"}
	hasAlert := false
	for rule := range rules.All {
		isNamed := rule.Alert != "" && strings.Contains(text, rule.Alert)
		if isNamed || rule.Record != "" {
			group.Rules = append(group.Rules, rule)
		}
		hasAlert = hasAlert || isNamed
	}
	require.True(t, hasAlert, text)
	return harness.WriteFile(t, "rules.yml", toYAML(t, rulefmt.RuleGroups{Groups: []rulefmt.RuleGroup{group}}))
}

func toYAML[T promtoolFile | rulefmt.RuleGroups](t *testing.T, value T) string {
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(text)
}
