//go:build e2e

package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const dashboardPolicy = `
defaults: {max_lag: 2h}
groups:
  - {match: billing, owner: payments, max_lag: 30m}
  - {match: nightly, owner: reports, max_lag: 10h}
  - {match: sandbox, ignore: true}
topics:
  - {match: orders, owner: shop, max_silence: 15m}
`

// Two daemons watch each cluster. Those of "mixed" disagree, as during a reload.
const dashboardScrapes = `
scrape_configs:
  - job_name: kafka-lookout
    scrape_interval: 500ms
    static_configs:
      - {targets: [%[1]s, %[2]s], labels: {cluster: main}}
      - {targets: [%[3]s, %[4]s], labels: {cluster: plain}}
      - {targets: [%[1]s, %[3]s, %[5]s], labels: {cluster: mixed}}
`

// consumersView is the consumers dashboard with its variables chosen.
type consumersView struct {
	prometheus *harness.Prometheus
	board      dashboardQueries
	cluster    string
	owner      string
}

func TestRealConsumersDashboard(t *testing.T) {
	t.Parallel()
	prometheus := scrapeGroupsAnHourBehind(t)
	board := readDashboard(t, harness.Path("dashboards/consumers.json"))
	for _, definition := range board.Templating.List {
		requireVariableHasValues(t, prometheus, definition.Query)
	}

	all := consumersView{prometheus: prometheus, board: board, cluster: "main", owner: ".*"}
	all.await(t, "Groups over their objective", "{} 1")
	all.await(t, "Lag against objective", "{} 2")
	const billing = `{consumergroup="billing", objective="1800", owner="payments", topic="orders"}`
	all.await(t, "By lag against objective",
		billing+" 2",
		`{consumergroup="nightly", objective="36000", owner="reports", topic="orders"} 0.1`,
		`{consumergroup="search", objective="7200", topic="orders"} 0.5`,
	)
	all.await(t, "By lag in seconds",
		billing+" 4e+03",
		`{consumergroup="sandbox", topic="orders"} 4e+03`,
		`{consumergroup="search", objective="7200", topic="orders"} 4e+03`,
	)
	all.await(t, "Lag in seconds", `{topic="orders"} 4e+03`, `{consumergroup="billing"} 2e+03`)

	reports := all
	reports.owner = "reports"
	reports.await(t, "Groups over their objective", "{} 0")
	reports.await(t, "Lag against objective", "{} 0.1")
	reports.await(t, "By lag in seconds")
	reports.await(t, "Closest to max_silence")

	shop := all
	shop.owner = "shop"
	silent := shop.rows(t, "Closest to max_silence")
	require.Len(t, silent, 1)
	assert.Contains(t, silent[0], `{max_silence="900", owner="shop", topic="orders"}`)

	plain := all
	plain.cluster = "plain"
	plain.await(t, "Groups over their objective", "{} 3")
	plain.await(t, "By lag against objective",
		`{consumergroup="billing", objective="600", topic="orders"} 6`,
		`{consumergroup="sandbox", objective="600", topic="orders"} 6`,
		`{consumergroup="search", objective="600", topic="orders"} 6`,
	)

	// A many-to-many match would fail the query.
	mixed := all
	mixed.cluster = "mixed"
	for _, panel := range board.Panels {
		mixed.rows(t, panel.Title)
	}
	assert.Len(t, mixed.rows(t, "By lag in seconds"), 3)
}

// scrapeGroupsAnHourBehind has three running groups, and nightly, which is idle.
func scrapeGroupsAnHourBehind(t *testing.T) *harness.Prometheus {
	sim := harness.Simulate(t, simulator.Options{Brokers: 1})
	createOffsetsTopic(sim, [][]int32{{1}})
	sim.CreateTopic("orders", [][]int32{{1}}, nil)
	sim.ProduceAt("orders", 0, 10, time.Now().Add(-time.Hour))
	sim.Commit("nightly", "orders", 0, 0)
	for _, group := range []string{"billing", "search", "sandbox"} {
		sim.Commit(group, "orders", 0, 0)
		sim.SetMembers(group, cluster.ClassicGroup, 1, "orders")
	}

	start := func(policy string) string {
		file := ""
		if policy != "" {
			file = harness.WriteFile(t, "policy.yml", policy)
		}
		return harness.StartDaemon(t, sim.Bootstrap(), harness.Quick("LOOKOUT_POLICY_FILE="+file)...).Address
	}
	edited := strings.NewReplacer("owner: ", "owner: new-", "30m", "20m", "15m", "5m").Replace(dashboardPolicy)
	config := fmt.Sprintf(dashboardScrapes,
		start(dashboardPolicy), start(dashboardPolicy), start(""), start(""), start(edited))

	prometheus := harness.RunPrometheus(t, harness.WriteFile(t, "prometheus.yml", config))
	prometheus.Await(t, `count(kafka_consumergroup_lag_seconds{consumergroup="billing"} > 0) == 7`)
	prometheus.Await(t, `count(kafka_topic_silence_seconds) == 4`)
	return prometheus
}

// rows returns a panel's series. Their values have one digit, as the lag grows meanwhile.
func (v consumersView) rows(t *testing.T, title string) []string {
	chosen := strings.NewReplacer("$cluster", v.cluster, "$owner", v.owner)

	var rows []string
	for _, panel := range v.board.Panels {
		if panel.Title != title {
			continue
		}
		for _, target := range panel.Targets {
			for _, sample := range v.prometheus.Query(t, dashboardVariables.Replace(chosen.Replace(target.Expr))) {
				rows = append(rows, fmt.Sprintf("%s %.1g", sample.Metric, float64(sample.Value)))
			}
		}
	}
	return rows
}

func (v consumersView) await(t *testing.T, title string, want ...string) {
	t.Helper()
	slices.Sort(want)
	harness.Retry(t, func() error {
		rows := v.rows(t, title)
		slices.Sort(rows)
		if !slices.Equal(rows, want) {
			return fmt.Errorf("%s shows %q, and not %q", title, rows, want)
		}
		return nil
	})
}
