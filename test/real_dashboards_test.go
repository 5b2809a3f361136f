//go:build e2e

package test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// requireDashboardsHaveData runs every query as Grafana would, with its variables filled in.
func requireDashboardsHaveData(t *testing.T, prometheus *harness.Prometheus) {
	variables := strings.NewReplacer("$cluster", "main", "${group:doublequote}", `"billing"`, "$topic", "orders", "$__rate_interval", "5m")
	paths, err := filepath.Glob(harness.Path("dashboards/*.json"))
	require.NoError(t, err)
	require.Len(t, paths, 4)
	for _, path := range paths {
		var board struct {
			Templating struct{ List []struct{ Query string } }
			Panels     []struct{ Targets []struct{ Expr string } }
		}
		require.NoError(t, json.Unmarshal([]byte(harness.ReadFile(t, path)), &board))
		for _, variable := range board.Templating.List {
			if arguments, ok := strings.CutPrefix(variable.Query, "label_values("); ok {
				series, label, _ := strings.Cut(strings.TrimSuffix(arguments, ")"), ", ")
				require.NotEmpty(t, prometheus.Query(t, variables.Replace(series))[0].Metric[model.LabelName(label)], variable.Query)
			}
		}
		for _, panel := range board.Panels {
			for _, target := range panel.Targets {
				harness.Retry(t, func() error {
					if result := prometheus.Query(t, variables.Replace(target.Expr)); len(result) == 0 || math.IsNaN(float64(result[0].Value)) {
						return fmt.Errorf("no data for %s", target.Expr)
					}
					return nil
				})
			}
		}
	}
}

func TestRealServiceDiscovery(t *testing.T) {
	prod, dr := harness.Simulate(t, simulator.Options{Brokers: 3}), harness.Simulate(t, simulator.Options{Brokers: 1})
	daemon := hastyDaemon(t, "", "LOOKOUT_CLUSTERS=prod,dr", "LOOKOUT_PROD_BROKERS="+prod.Bootstrap(), "LOOKOUT_DR_BROKERS="+dr.Bootstrap())
	prometheus := harness.RunPrometheus(t, harness.WriteFile(t, "prometheus.yml",
		fmt.Sprintf("scrape_configs: [{job_name: kafka-lookout, scrape_interval: 1s, http_sd_configs: [{url: %q}]}]", daemon.URL("/api/v1/targets"))))
	prometheus.Await(t, `kafka_brokers{cluster="prod"} == 3 and on () kafka_brokers{cluster="dr"} == 1`)
}
