package main

import (
	"regexp"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/cog/variants"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

const (
	tag       = "kafka-lookout"
	gridWidth = 24
)

var (
	dataSource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}
	selector   = regexp.MustCompile(`\b((?:kafka|process)_\w+)(?:\{([^}]*)})?`)
)

// board builds one dashboard.
type board struct {
	*dashboard.DashboardBuilder
	name   string
	panels uint32
}

// query is an expression and its legend. Selectors get the cluster added.
type query struct{ expr, legend string }

func newBoard(name, title, description string) *board {
	b := &board{name: name, DashboardBuilder: dashboard.NewDashboardBuilder("Kafka / "+title).
		Uid(tag+"-"+name).Description(description).Tags([]string{tag}).Time("now-3h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("Kafka").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{tag}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus"))}
	// Where targets have no cluster label, the variable stays empty and matches them all the same.
	b.variable("cluster", "Cluster", "label_values(kafka_up, cluster)")
	return b
}

func (b *board) variable(name, label, definition string) {
	b.WithVariable(dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(dataSource).Query(dashboard.StringOrMap{String: &definition}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc))
}

func (b *board) row(title string) {
	b.panels++
	b.WithRow(dashboard.NewRowBuilder(title).Id(b.panels))
}

func targets(instant bool, queries ...query) (built []cog.Builder[variants.Dataquery]) {
	for i, q := range queries {
		expr := strings.ReplaceAll(selector.ReplaceAllString(q.expr, `$1{cluster="$$cluster",$2}`), ",}", "}")
		target := prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Expr(expr).LegendFormat(q.legend).Range()
		if instant {
			target.Instant().Format(prometheus.PromQueryFormatTable)
		}
		built = append(built, target)
	}
	return built
}

// verdict is one of the six tiles of a top row. It is red from the limit up, and never green for no data.
func (b *board) verdict(title, description, unit string, limit float64, expr string) {
	b.panels++
	b.WithPanel(stat.NewPanelBuilder().Id(b.panels).Title(title).Description(description).Datasource(dataSource).Span(gridWidth / 6).Height(4).
		Unit(unit).NoValue("Unknown").Orientation(common.VizOrientationAuto).ColorMode(common.BigValueColorModeBackground).GraphMode(common.BigValueGraphModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"last"})).Targets(targets(true, query{expr, title})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
			Steps([]dashboard.Threshold{{Color: "gray"}, {Value: new(0.0), Color: "green"}, {Value: &limit, Color: "red"}})))
}

// graph takes half a row.
func (b *board) graph(title, description, unit string, queries ...query) {
	b.panels++
	b.WithPanel(timeseries.NewPanelBuilder().Id(b.panels).Title(title).Description(description).Datasource(dataSource).Span(gridWidth / 2).Height(8).
		Unit(unit).Min(0).Targets(targets(false, queries...)).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeTable).Placement(common.LegendPlacementRight).Calcs([]string{"last"})))
}

// ranking is a table of half a row, largest value first, whose rows may link somewhere.
func (b *board) ranking(title, description, unit, expr, link string) {
	b.panels++
	panel := table.NewPanelBuilder().Id(b.panels).Title(title).Description(description).Datasource(dataSource).Span(gridWidth/2).Height(9).
		Targets(targets(true, query{expr: expr})).OverrideByName("Value", []dashboard.DynamicConfigValue{{Id: "unit", Value: unit}}).
		Footer(common.NewTableFooterOptionsBuilder().Reducer([]string{})).
		SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName("Value").Desc(true)}).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: map[string]map[string]bool{"excludeByName": {"Time": true}}})
	if link != "" {
		panel.DataLinks([]cog.Builder[dashboard.DashboardLink]{dashboard.NewDashboardLinkBuilder("Show this group").Type(dashboard.DashboardLinkTypeLink).Url(link)})
	}
	b.WithPanel(panel)
}
