package alerts

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAlertsStayWorstFirstAsTheyComeAndGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		evaluator := evaluatorOf(t,
			"{alert: A, expr: heat == 1, for: 1h}",
			"{alert: B, expr: heat == 2, for: 1h, labels: {severity: critical}}",
		)
		for range 5 {
			values := rapid.MapOf(rapid.StringMatching("[a-z]"), rapid.SampledFrom([]float64{1, 2})).Draw(t, "heat")
			want := slices.Concat(roomsAt(values, 2), roomsAt(values, 1))

			var got []string
			for _, alert := range evaluate(t, evaluator, heat(values), time.Now()) {
				got = append(got, alert.Labels.Get("room"))
			}
			require.Equal(t, want, got)
			require.Len(t, evaluator.alerts.byLabels, len(want))
		}
	})
}

func roomsAt(values rooms, level float64) []string {
	var found []string
	for _, room := range slices.Sorted(maps.Keys(values)) {
		if values[room] == level {
			found = append(found, room)
		}
	}
	return found
}

func TestAnAlertTellsWhatItIsAndItsState(t *testing.T) {
	evaluator := evaluatorOf(t, "{alert: Hot, expr: heat > 0, for: 1m, labels: {severity: warning, class: risk}}")
	start := time.Now()

	pending := evaluate(t, evaluator, heat(rooms{"1": 1}), start)[0]
	firing := evaluate(t, evaluator, heat(rooms{"1": 1}), start.Add(time.Minute))[0]
	resolved := evaluate(t, evaluator, heat(rooms{"1": 0}), start.Add(2*time.Minute))[0]

	assert.Equal(t, "Hot", pending.Name())
	assert.Equal(t, "risk", pending.Class())
	assert.Equal(t, Warning, pending.Severity())

	assert.True(t, pending.Pending())
	assert.False(t, pending.Firing())
	assert.False(t, firing.Pending())
	assert.True(t, firing.Firing())
	assert.False(t, resolved.Pending())
	assert.False(t, resolved.Firing())
}

func TestTheDaemonIsUpUnlessTheMetricsSayOtherwise(t *testing.T) {
	const downRule = `{alert: Down, expr: 'absent(up{job="kafka-lookout"} == 1)'}`

	assert.Empty(t, evaluate(t, evaluatorOf(t, downRule), fakeMetrics{}, time.Now()))

	anotherTarget := gauges(map[string]rooms{upMetric: {"1": 1}})
	assert.Len(t, evaluate(t, evaluatorOf(t, downRule), anotherTarget, time.Now()), 1)
}
