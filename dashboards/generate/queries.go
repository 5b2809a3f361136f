package main

import (
	"regexp"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
)

// query is a PromQL expression and the legend of its series. Its selectors leave out the cluster, which is added.
type query struct {
	expr   string
	legend string
	// isLimit draws it as a dashed red line.
	isLimit bool
}

// selector matches a metric's name, and its label matchers if it has any.
var selector = regexp.MustCompile(`\b((?:kafka|process)_\w+)(?:\{([^}]*)})?`)

// inChosenCluster adds the dashboard's cluster to every selector: kafka_up becomes kafka_up{cluster="$cluster"}.
func inChosenCluster(expr string) string {
	expr = selector.ReplaceAllString(expr, `$1{cluster="$$cluster",$2}`)
	return strings.ReplaceAll(expr, ",}", "}")
}

// refID names a panel's queries A, B, C and so on, as Grafana does.
func refID(index int) string {
	return string(rune('A' + index))
}

func newTarget(index int, q query) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().
		RefId(refID(index)).
		Expr(inChosenCluster(q.expr)).
		LegendFormat(q.legend)
}

// instantTarget asks for the present values, as a table.
func instantTarget(q query) cog.Builder[variants.Dataquery] {
	return newTarget(0, q).Instant().Format(prometheus.PromQueryFormatTable)
}

// rangeTargets ask for the values over the dashboard's time range.
func rangeTargets(queries []query) []cog.Builder[variants.Dataquery] {
	var targets []cog.Builder[variants.Dataquery]
	for i, q := range queries {
		targets = append(targets, newTarget(i, q).Range())
	}
	return targets
}
