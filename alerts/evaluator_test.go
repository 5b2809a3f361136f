package alerts

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
)

func TestMain(m *testing.M) {
	clustertest.Seed()
	m.Run()
}

// viewOf shows gauges, by name, with a value for each room.
func viewOf(gauges map[string]map[string]float64) *collector.View {
	registry := prometheus.NewRegistry()
	for name, rooms := range gauges {
		gauge := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name}, []string{"room"})
		registry.MustRegister(gauge)
		for room, value := range rooms {
			gauge.WithLabelValues(room).Set(value)
		}
	}
	return collector.New(func() *cluster.Snapshot { return &cluster.Snapshot{} }, registry, collector.Options{}).View()
}

func evaluate(t require.TestingT, view *collector.View, rules ...string) *Evaluator {
	parsed, err := Parse([]byte(ruleFile(rules...)))
	require.NoError(t, err)
	evaluator := NewEvaluator(parsed, nil, &url.URL{})
	require.NoError(t, evaluator.Evaluate(context.Background(), view, time.Now()))
	return evaluator
}

func drawExpression(t *rapid.T, depth int) string {
	if depth == 0 || rapid.IntRange(0, 3).Draw(t, "leaf") == 0 {
		return rapid.SampledFrom([]string{"a", "b", "c", "up", "-b", `a{room="1"}`, "absent(a)", "vector(1)", "count(b > 0)"}).Draw(t, "operand")
	}
	left, layout := drawExpression(t, depth-1), rapid.SampledFrom([]string{"(%s %s %s)", "%s %s %s"}).Draw(t, "layout")
	switch operator := rapid.SampledFrom([]string{">", ">=", "==", "<", "> bool", "+", "* on () group_left ()", "and", "or", "unless", "unless ignoring (room)"}).Draw(t, "operator"); {
	case !slices.Contains([]string{">", ">=", "==", "<", "> bool", "+"}, operator) || rapid.Bool().Draw(t, "vectors"):
		return fmt.Sprintf(layout, left, operator, drawExpression(t, depth-1))
	case rapid.Bool().Draw(t, "number first"):
		return fmt.Sprintf(layout, "1", operator, left)
	default:
		return fmt.Sprintf(layout, left, operator, "1")
	}
}

func TestShortcutsNeverChangeAResult(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rooms := rapid.MapOfN(rapid.SampledFrom([]string{"1", "2", "3"}), rapid.SampledFrom([]float64{0, 1, 2}), 0, 3)
		view := viewOf(map[string]map[string]float64{"a": rooms.Draw(t, "a"), "b": rooms.Draw(t, "b"), "c": nil})
		for range 10 {
			expression := drawExpression(t, 3)
			plain, err := NewEvaluator(nil, nil, nil).askEngine(t.Context(), newInstant(view, time.Now(), labels.EmptyLabels()), expression)
			if err != nil {
				continue // Not every draw is valid PromQL, or matches one to one.
			}
			evaluator := evaluate(t, view, fmt.Sprintf("{alert: A, expr: %q}", expression))
			want, got := map[string]float64{}, map[string]float64{}
			for _, sample := range plain {
				want[sample.Metric.Get("room")+sample.Metric.Get("job")] = sample.F
			}
			for _, alert := range evaluator.Alerts() {
				got[alert.Labels.Get("room")+alert.Labels.Get("job")] = alert.source.value
			}
			require.Equal(t, want, got, expression)
		}
	})
}

func TestAlertsStayWorstFirstAsTheyComeAndGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		evaluator := evaluate(t, viewOf(nil), "{alert: A, expr: heat == 1, for: 1h}", "{alert: B, expr: heat == 2, for: 1h, labels: {severity: critical}}")
		for range 5 {
			heat := rapid.MapOf(rapid.StringMatching("[a-z]"), rapid.SampledFrom([]float64{1, 2})).Draw(t, "heat")
			require.NoError(t, evaluator.Evaluate(t.Context(), viewOf(map[string]map[string]float64{"heat": heat}), time.Now()))
			var want, got []string
			for _, level := range []float64{2, 1} {
				want = append(want, slices.DeleteFunc(slices.Sorted(maps.Keys(heat)), func(room string) bool { return heat[room] != level })...)
			}
			for _, alert := range evaluator.Alerts() {
				got = append(got, alert.Labels.Get("room"))
			}
			require.Equal(t, want, got)
			require.Len(t, evaluator.alerts.byLabels, len(want))
		}
	})
}

func TestEachAlertGetsItsOwnTextsThoughOneIsBroken(t *testing.T) {
	view := viewOf(map[string]map[string]float64{"heat": {"1": 1, "2": 2, "broken": 3, "{{.}}": 4, "~": 5}})
	texts := annotate(evaluate(t, view, `{alert: A, expr: heat, annotations: {plain: text,
		summary: '{{define "v"}} {{.}}{{end}} {{- $.Labels.room}}{{template "v" $value}}{{if eq $value 3.0}}{{humanize "x"}}{{end}}'}}`).Alerts())
	require.Len(t, texts, 5)
	assert.Contains(t, texts[2]["summary"], "<error expanding template")
	for i, want := range map[int]string{0: "1 1", 1: "2 2", 3: "{{.}} 4", 4: "~ 5"} {
		assert.Equal(t, map[string]string{"plain": "text", "summary": want}, texts[i])
	}
}

func TestATextMayQueryAnything(t *testing.T) {
	view := viewOf(map[string]map[string]float64{"heat": {"1": 1, "2": 2}})
	texts := annotate(evaluate(t, view, `{alert: A, expr: vector(1), annotations: {
		filtered: '{{query "heat > 1" | len}}', ranged: '{{query "max_over_time(heat[5m])" | len}}'}}`).Alerts())
	assert.Equal(t, []map[string]string{{"filtered": "1", "ranged": "2"}}, texts)
}
