package alerts

import (
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/kafka-lookout/collector"
)

// dampRule tells the damp of each hot room, or nothing if that is not measured.
const dampRule = `{alert: Hot, expr: heat > 0, for: 1m, keep_firing_for: 5m,
	annotations: {summary: '{{ range query (printf "damp{room=%q}" $labels.room) }}{{ .Value }}{{ end }}'}}`

// manyRooms is too many for their texts to be expanded during the evaluation.
const manyRooms = fewAlerts + 1

func hotRooms(count int, damp float64) fakeMetrics {
	heatByRoom := rooms{}
	dampByRoom := rooms{}
	for room := range count {
		heatByRoom[strconv.Itoa(room)] = 1
		dampByRoom[strconv.Itoa(room)] = damp
	}
	return gauges(map[string]rooms{"heat": heatByRoom, "damp": dampByRoom})
}

func summaryOf(alert Alert) string { return alert.Annotations()["summary"] }

// countingMetrics counts how often the series of damp are scanned.
type countingMetrics struct {
	fakeMetrics
	scans int
}

func (c *countingMetrics) Select(wanted func(name string) bool, visit func(collector.Sample)) {
	if wanted("damp") {
		c.scans++
	}
	c.fakeMetrics.Select(wanted, visit)
}

func TestAnIndexNeverChangesAResult(t *testing.T) {
	engine := newEngine()
	layouts := rapid.SampledFrom([]string{"a{%s}", "r{%s}", "c{%s}", "b{%s} > 0", "sum(a{%s})"})
	matchers := rapid.SampledFrom([]string{
		`room="1"`, `room="2"`, `room=""`, `room!="1"`, `room=~"1|3"`, `job="kafka-lookout"`, `job="x"`, `floor=""`,
	})

	rapid.Check(t, func(t *rapid.T) {
		data := drawInstant(t)
		indexed := newLookups(engine, data)
		for range 20 {
			layout := layouts.Draw(t, "layout")
			text := fmt.Sprintf(layout, strings.Join(rapid.SliceOfN(matchers, 0, 3).Draw(t, "matchers"), ","))

			want, err := engine.run(t.Context(), wholeStorage(data), text, data.at)
			require.NoError(t, err, text)
			got, err := indexed.query(t.Context(), text, data.at)
			require.NoError(t, err, text)
			require.Equal(t, printed(want), printed(got), text)
		}
	})
}

func TestTextsQueryOnlyWhenReadAndShareOneScan(t *testing.T) {
	for _, count := range []int{1, 100} {
		metrics := &countingMetrics{fakeMetrics: hotRooms(count, 7)}
		pending := evaluate(t, evaluatorOf(t, dampRule), metrics, time.Now())
		require.Len(t, pending, count)
		assert.Zero(t, metrics.scans)

		var readers sync.WaitGroup
		for _, alert := range pending {
			readers.Go(func() { assert.Equal(t, "7", summaryOf(alert)) })
		}
		readers.Wait()
		assert.Equal(t, 1, metrics.scans)
	}
}

func TestALapsedAlertKeepsTheLastTextThatWasRead(t *testing.T) {
	evaluator := evaluatorOf(t, dampRule)
	evaluate(t, evaluator, hotRooms(manyRooms, 1), clock(0))
	sent := evaluate(t, evaluator, hotRooms(manyRooms, 2), clock(time.Minute))[0]
	require.Equal(t, "2", summaryOf(sent))
	evaluate(t, evaluator, hotRooms(manyRooms, 3), clock(2*time.Minute))
	evaluate(t, evaluator, hotRooms(manyRooms, 4), clock(3*time.Minute))

	lingering := evaluate(t, evaluator, fakeMetrics{}, clock(4*time.Minute))[0]
	require.True(t, lingering.Firing())
	assert.Equal(t, "2", summaryOf(lingering))

	resolved := evaluate(t, evaluator, fakeMetrics{}, clock(9*time.Minute))[0]
	require.False(t, resolved.Firing())
	assert.Equal(t, "2", summaryOf(resolved))
}

func TestOneOfAFewAlertsKeepsItsLastTextThoughNobodyReadIt(t *testing.T) {
	evaluator := evaluatorOf(t, dampRule)
	evaluate(t, evaluator, hotRooms(fewAlerts, 1), clock(0))
	evaluate(t, evaluator, hotRooms(fewAlerts, 2), clock(time.Minute))
	evaluate(t, evaluator, hotRooms(fewAlerts, 3), clock(2*time.Minute))

	lingering := evaluate(t, evaluator, fakeMetrics{}, clock(3*time.Minute))[0]
	assert.Equal(t, "3", summaryOf(lingering))
}

func TestAServiceKeepsNoMetricsAndItsTextsQueryTheLatest(t *testing.T) {
	service := newFixture(0).newService(t, dampRule)
	damp := 1.0
	var handedOut []weak.Pointer[countingMetrics]
	service.view = func() View {
		metrics := &countingMetrics{fakeMetrics: hotRooms(manyRooms, damp)}
		handedOut = append(handedOut, weak.Make(metrics))
		return fakeView{Metrics: metrics}
	}

	service.evaluate(t.Context(), clock(0))
	service.evaluate(t.Context(), clock(time.Minute))
	damp = 2
	assert.Equal(t, "2", summaryOf(service.Latest().Value.Alerts[0]))

	runtime.GC()
	require.NotEmpty(t, handedOut)
	for _, metrics := range handedOut {
		assert.Nil(t, metrics.Value())
	}
	runtime.KeepAlive(service)
}
