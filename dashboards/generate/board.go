package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const (
	tag       = "kafka-lookout"
	gridWidth = 24
)

var dataSource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// board builds one dashboard.
type board struct {
	name    string
	builder *dashboard.DashboardBuilder
	lastID  uint32
}

func newBoard(name, title, description string) *board {
	linkToOthers := dashboard.NewDashboardLinkBuilder("Kafka").
		Type(dashboard.DashboardLinkTypeDashboards).
		Tags([]string{tag}).
		IncludeVars(true).
		KeepTime(true)
	dataSourceVariable := dashboard.NewDatasourceVariableBuilder("datasource").
		Label("Data source").
		Type("prometheus")
	builder := dashboard.NewDashboardBuilder("Kafka / "+title).
		Uid(tag+"-"+name).
		Description(description).
		Tags([]string{tag}).
		Time("now-3h", "now").
		Refresh("30s").
		Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(linkToOthers).
		WithVariable(dataSourceVariable)

	b := &board{name: name, builder: builder}
	// Where targets have no cluster label, the variable stays empty and matches them all the same.
	b.addVariable("cluster", "Cluster", "label_values(kafka_up, cluster)")
	return b
}

func (b *board) addVariable(name, label, definition string) {
	b.builder.WithVariable(newVariable(name, label, definition))
}

// addVariableWithAll adds one for use with =~. It starts as All, which also matches a label that is missing.
func (b *board) addVariableWithAll(name, label, definition string) {
	all := dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	}
	b.builder.WithVariable(newVariable(name, label, definition).IncludeAll(true).AllValue(".*").Current(all))
}

func newVariable(name, label, definition string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).
		Label(label).
		Datasource(dataSource).
		Query(dashboard.StringOrMap{String: &definition}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).
		Sort(dashboard.VariableSortAlphabeticalAsc)
}

func (b *board) addRow(title string) {
	b.builder.WithRow(dashboard.NewRowBuilder(title).Id(b.nextID()))
}

// nextID numbers rows and panels alike.
func (b *board) nextID() uint32 {
	b.lastID++
	return b.lastID
}
