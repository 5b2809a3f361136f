package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// tile is one of the six numbers in a top row. It is red from redFrom up, and grey rather than green without data.
type tile struct {
	title       string
	description string
	unit        string
	redFrom     float64
	expr        string
}

func (b *board) addTile(t tile) {
	colors := dashboard.NewThresholdsConfigBuilder().
		Mode(dashboard.ThresholdsModeAbsolute).
		Steps([]dashboard.Threshold{
			{Color: "gray"},
			{Value: new(0.0), Color: "green"},
			{Value: &t.redFrom, Color: "red"},
		})

	panel := stat.NewPanelBuilder().
		Id(b.nextID()).
		Title(t.title).
		Description(t.description).
		Datasource(dataSource).
		Span(gridWidth / 6).
		Height(4).
		Unit(t.unit).
		NoValue("Unknown").
		Orientation(common.VizOrientationAuto).
		ColorMode(common.BigValueColorModeBackground).
		GraphMode(common.BigValueGraphModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"last"})).
		WithTarget(instantTarget(query{expr: t.expr, legend: t.title})).
		Thresholds(colors)
	b.builder.WithPanel(panel)
}

// graph shows series over time, in half a row.
type graph struct {
	title       string
	description string
	unit        string
	queries     []query
}

func (b *board) addGraph(g graph) {
	legend := common.NewVizLegendOptionsBuilder().
		ShowLegend(true).
		DisplayMode(common.LegendDisplayModeTable).
		Placement(common.LegendPlacementRight).
		Calcs([]string{"last"})

	panel := timeseries.NewPanelBuilder().
		Id(b.nextID()).
		Title(g.title).
		Description(g.description).
		Datasource(dataSource).
		Span(gridWidth / 2).
		Height(8).
		Unit(g.unit).
		Min(0).
		Targets(rangeTargets(g.queries)).
		Legend(legend)

	for i, q := range g.queries {
		if q.isLimit {
			panel.OverrideByQuery(refID(i), dashedRed())
		}
	}
	b.builder.WithPanel(panel)
}

func dashedRed() []dashboard.DynamicConfigValue {
	dashed := common.LineStyle{Fill: new(common.LineStyleFillDash), Dash: []float64{10, 10}}
	red := dashboard.FieldColor{Mode: dashboard.FieldColorModeIdFixed, FixedColor: new("red")}
	return []dashboard.DynamicConfigValue{{Id: "custom.lineStyle", Value: dashed}, {Id: "color", Value: red}}
}

// ranking is a table in half a row, with the largest value first.
type ranking struct {
	title       string
	description string
	unit        string
	expr        string
	// secondsColumn, if set, is a label that holds a number of seconds.
	secondsColumn string
	// redFrom, if set, is the value from which a cell's text is red.
	redFrom float64
	// groupLink, if set, is the URL that shows a row's group.
	groupLink string
}

func (b *board) addRanking(r ranking) {
	largestFirst := common.NewTableSortByFieldStateBuilder().DisplayName("Value").Desc(true)
	hideTime := dashboard.DataTransformerConfig{
		Id:      "organize",
		Options: map[string]map[string]bool{"excludeByName": {"Time": true}},
	}

	panel := table.NewPanelBuilder().
		Id(b.nextID()).
		Title(r.title).
		Description(r.description).
		Datasource(dataSource).
		Span(gridWidth/2).
		Height(9).
		WithTarget(instantTarget(query{expr: r.expr})).
		OverrideByName("Value", r.valueStyle()).
		Footer(common.NewTableFooterOptionsBuilder().Reducer([]string{})).
		SortBy([]cog.Builder[common.TableSortByFieldState]{largestFirst}).
		WithTransformation(hideTime)

	if r.secondsColumn != "" {
		panel.OverrideByName(r.secondsColumn, []dashboard.DynamicConfigValue{{Id: "unit", Value: "s"}})
	}
	if r.groupLink != "" {
		link := dashboard.NewDashboardLinkBuilder("Show this group").
			Type(dashboard.DashboardLinkTypeLink).
			Url(r.groupLink)
		panel.DataLinks([]cog.Builder[dashboard.DashboardLink]{link})
	}
	b.builder.WithPanel(panel)
}

func (r ranking) valueStyle() []dashboard.DynamicConfigValue {
	style := []dashboard.DynamicConfigValue{{Id: "unit", Value: r.unit}}
	if r.redFrom == 0 {
		return style
	}

	colors := dashboard.ThresholdsConfig{
		Mode:  dashboard.ThresholdsModeAbsolute,
		Steps: []dashboard.Threshold{{Color: "text"}, {Value: &r.redFrom, Color: "red"}},
	}
	return append(style,
		dashboard.DynamicConfigValue{Id: "thresholds", Value: colors},
		dashboard.DynamicConfigValue{Id: "custom.cellOptions", Value: map[string]string{"type": "color-text"}},
	)
}
