package alerts

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	// c has no series, and r is recorded.
	operands = []string{
		"a", "b", "c", "r", "up", "-b", `a{room="1"}`, `{__name__=~"a|r", room!="2"}`,
		"absent(a)", "absent(a > 1)", "vector(1)", "count(a)", "count(b > 0)", "scalar(b == 1)",
	}
	numberOperators = []string{">", ">=", "==", "!=", "<", "<=", "> bool", "+"}
	vectorOperators = []string{
		"* on () group_left ()", "* ignoring (room) group_left (room)", "> on (room)", "- on (job) group_right ()",
		"and", "or", "unless", "unless ignoring (room)",
		"and on (room, job)", "or on ()", "unless on (__name__)", "and ignoring (room, job)",
	}
)

func drawExpression(t *rapid.T, depth int) string {
	if depth == 0 || rapid.IntRange(0, 3).Draw(t, "leaf") == 0 {
		return rapid.SampledFrom(operands).Draw(t, "operand")
	}

	layout := rapid.SampledFrom([]string{"(%s %s %s)", "%s %s %s"}).Draw(t, "layout")
	operator := rapid.SampledFrom(slices.Concat(numberOperators, vectorOperators)).Draw(t, "operator")
	operand := drawExpression(t, depth-1)

	if slices.Contains(vectorOperators, operator) || rapid.Bool().Draw(t, "vectors") {
		return fmt.Sprintf(layout, operand, operator, drawExpression(t, depth-1))
	}
	number := rapid.SampledFrom([]string{"1", "0", "-1", "NaN"}).Draw(t, "number")
	if rapid.Bool().Draw(t, "number first") {
		return fmt.Sprintf(layout, number, operator, operand)
	}
	return fmt.Sprintf(layout, operand, operator, number)
}

func drawInstant(t *rapid.T) *instant {
	values := rapid.SampledFrom([]float64{0, 1, 2, math.NaN()})
	someRooms := rapid.MapOfN(rapid.SampledFrom([]string{"1", "2", "3"}), values, 0, 3)

	metrics := gauges(map[string]rooms{"a": someRooms.Draw(t, "a"), "b": someRooms.Draw(t, "b")})
	data := newInstant(metrics, time.Now(), labels.FromStrings("job", Job))
	for room, value := range someRooms.Draw(t, "r") {
		data.add(labels.FromStrings("__name__", "r", "job", Job, "room", room), value)
	}
	return data
}

// wholeStorage holds every series, as a selection without matchers picks them all.
func wholeStorage(data *instant) storage.Queryable {
	return storageOf(data, []selection{{}})
}

// printed makes vectors comparable, whatever their order and even if they hold NaN.
func printed(vector promql.Vector) []string {
	var lines []string
	for _, sample := range vector {
		lines = append(lines, fmt.Sprint(sample.Metric, sample.F))
	}
	slices.Sort(lines)
	return lines
}

func TestShortcutsNeverChangeAResult(t *testing.T) {
	engine := newEngine()
	rapid.Check(t, func(t *rapid.T) {
		data := drawInstant(t)
		for range 50 {
			text := drawExpression(t, 3)
			want, err := engine.run(t.Context(), wholeStorage(data), text, data.at)
			if err != nil {
				continue // Not every draw is valid PromQL, or matches one to one.
			}

			expression, err := parser.ParseExpr(text)
			require.NoError(t, err)
			before := expression.String()

			got, err := engine.query(t.Context(), data, expression)
			require.NoError(t, err, text)
			require.Equal(t, printed(want), printed(got), text)
			require.Equal(t, before, expression.String(), "a rule's expression must be fit to use again")
		}
	})
}

func TestTheEngineLoadsOnlySeriesThatCanAffectTheResult(t *testing.T) {
	metrics := heat(rooms{"cold": 1, "mild": 5, "hot": 9})
	data := newInstant(metrics, time.Now(), labels.EmptyLabels())
	loadedFor := map[string]int{
		"sum(heat > 8)":                   1,
		"heat > 8 or heat < 2":            2,
		`heat > 8 or heat{room="mild"}`:   2,
		"(heat > 8) / scalar(sum(heat))":  3,
		"heat > bool 8":                   3,
		"heat > 9 unless another_gauge":   0,
		"another_gauge unless (heat > 8)": 1,
	}
	for text, want := range loadedFor {
		expression, err := parser.ParseExpr(text)
		require.NoError(t, err)

		loaded, err := newEngine().run(t.Context(), storageOf(data, selectionsIn(expression)), "heat", data.at)
		require.NoError(t, err)
		assert.Len(t, loaded, want, text)
	}
}
