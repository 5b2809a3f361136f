//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// dashboardQueries holds the parts of a dashboard that query Prometheus.
type dashboardQueries struct {
	Templating struct {
		List []struct{ Query string }
	}
	Panels []struct {
		Title   string
		Targets []struct{ Expr string }
	}
}

var dashboardVariables = strings.NewReplacer(
	"$cluster", "main",
	"${group:doublequote}", `"billing"`,
	"$owner", ".*",
	"$topic", "orders",
	"$__rate_interval", "5m",
)

// needsPolicy matches the queries that are empty without a policy. TestRealConsumersDashboard runs those.
var needsPolicy = regexp.MustCompile(`kafka_topic_silence_seconds|, owner\)$`)

func readDashboard(t *testing.T, path string) dashboardQueries {
	var board dashboardQueries
	require.NoError(t, json.Unmarshal([]byte(harness.ReadFile(t, path)), &board))
	return board
}

// requireDashboardsHaveData runs every query as Grafana would, with its variables filled in.
// It calls makeTraffic before each try, as some panels have data only while records flow.
func requireDashboardsHaveData(t *testing.T, prometheus *harness.Prometheus, makeTraffic func()) {
	paths, err := filepath.Glob(harness.Path("dashboards/*.json"))
	require.NoError(t, err)
	require.Len(t, paths, 4)

	for _, path := range paths {
		board := readDashboard(t, path)
		for _, variable := range board.Templating.List {
			if !needsPolicy.MatchString(variable.Query) {
				requireVariableHasValues(t, prometheus, variable.Query)
			}
		}
		for _, panel := range board.Panels {
			for _, target := range panel.Targets {
				if !needsPolicy.MatchString(target.Expr) {
					awaitPanelData(t, prometheus, target.Expr, makeTraffic)
				}
			}
		}
	}
}

// requireVariableHasValues checks a variable that is defined as label_values(series, label), and skips any other.
func requireVariableHasValues(t *testing.T, prometheus *harness.Prometheus, definition string) {
	arguments, ok := strings.CutPrefix(definition, "label_values(")
	if !ok {
		return
	}
	series, label, _ := strings.Cut(strings.TrimSuffix(arguments, ")"), ", ")

	result := prometheus.Query(t, dashboardVariables.Replace(series))
	require.NotEmpty(t, result, definition)
	require.NotEmpty(t, result[0].Metric[model.LabelName(label)], definition)
}

func awaitPanelData(t *testing.T, prometheus *harness.Prometheus, expression string, makeTraffic func()) {
	harness.Retry(t, func() error {
		makeTraffic()
		result := prometheus.Query(t, dashboardVariables.Replace(expression))
		if len(result) == 0 || math.IsNaN(float64(result[0].Value)) {
			return fmt.Errorf("no data for %s", expression)
		}
		return nil
	})
}
