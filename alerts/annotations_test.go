package alerts

import (
	"fmt"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEachAlertGetsItsOwnTextsThoughOneIsBroken(t *testing.T) {
	summary := `{{define "v"}} {{.}}{{end}} {{- $.Labels.room}}{{template "v" $value}}` +
		`{{if eq $value 3.0}}{{humanize "x"}}{{end}}`
	evaluator := evaluatorOf(t, fmt.Sprintf("{alert: A, expr: heat, annotations: {plain: text, summary: %q}}", summary))

	alerts := evaluate(t, evaluator, heat(rooms{"1": 1, "2": 2, "broken": 3, "{{.}}": 4, "~": 5}), time.Now())
	require.Len(t, alerts, 5)
	assert.Contains(t, alerts[2].Annotations()["summary"], "<error expanding template")
	for i, want := range map[int]string{0: "1 1", 1: "2 2", 3: "{{.}} 4", 4: "~ 5"} {
		assert.Equal(t, map[string]string{"plain": "text", "summary": want}, alerts[i].Annotations())
	}
}

func TestATextMayQueryAnything(t *testing.T) {
	evaluator := evaluatorOf(t, `{alert: A, expr: vector(1), annotations: {
		filtered: '{{query "heat > 1" | len}}', ranged: '{{query "max_over_time(heat[5m])" | len}}'}}`)

	alerts := evaluate(t, evaluator, heat(rooms{"1": 1, "2": 2}), time.Now())
	require.Len(t, alerts, 1)
	assert.Equal(t, map[string]string{"filtered": "1", "ranged": "2"}, alerts[0].Annotations())
}

func TestKeepingTextsNeverChangesThem(t *testing.T) {
	summaries := []string{
		"{{ $value }}",
		"{{ $value | humanize }}",
		"{{ $labels.__name__ }}",
		"{{ now }}",
		`{{ query "heat" | len }}`,
	}
	values := rapid.MapOf(rapid.SampledFrom([]string{"1", "2"}), rapid.SampledFrom([]float64{1, 2}))

	rapid.Check(t, func(t *rapid.T) {
		drawRules := func() *Rules {
			summary := rapid.SampledFrom(summaries).Draw(t, "summary")
			// The alert stays pending, so it is dropped as soon as it has no series.
			rule := fmt.Sprintf("{alert: A, expr: heat or damp, for: 1h, annotations: {summary: %q}}", summary)
			return mustParse(t, ruleFile(rule))
		}
		running := NewEvaluator(drawRules(), nil, &url.URL{})

		for second := range int64(10) {
			if rapid.IntRange(0, 4).Draw(t, "reload") == 4 {
				running.Rules = drawRules()
			}
			metrics := gauges(map[string]rooms{"heat": values.Draw(t, "heat"), "damp": values.Draw(t, "damp")})
			now := time.Unix(second, 0)

			fresh := NewEvaluator(running.Rules, nil, &url.URL{})
			want := annotationsOf(evaluate(t, fresh, metrics, now))
			require.Equal(t, want, annotationsOf(evaluate(t, running, metrics, now)))
		}
	})
}

func annotationsOf(alerts []Alert) []map[string]string {
	var all []map[string]string
	for _, alert := range alerts {
		all = append(all, alert.Annotations())
	}
	return all
}

func TestTextsAreExpandedOnlyWhenReadAndKeptWhileTheValueStays(t *testing.T) {
	evaluator := evaluatorOf(t, `{alert: A, expr: heat, annotations: {summary: "{{ $value }}"}}`)

	first := evaluate(t, evaluator, heat(rooms{"1": 1}), time.Now())[0]
	same := evaluate(t, evaluator, heat(rooms{"1": 1}), time.Now())[0]
	changed := evaluate(t, evaluator, heat(rooms{"1": 2}), time.Now())[0]

	assert.Empty(t, first.texts.expanded)
	assert.Same(t, first.texts, same.texts)
	assert.Equal(t, "1", first.Annotations()["summary"])
	assert.Equal(t, "2", changed.Annotations()["summary"])
}

func TestReadersOfOneAlertDoNotShareAMap(t *testing.T) {
	evaluator := evaluatorOf(t, `{alert: A, expr: heat, annotations: {summary: "{{ $value }}"}}`)
	alert := evaluate(t, evaluator, heat(rooms{"1": 1}), time.Now())[0]

	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			texts := alert.Annotations()
			assert.Equal(t, "1", texts["summary"])
			clear(texts)
		})
	}
	readers.Wait()
}

func TestAParsedTextEqualsWhatPrometheusExpands(t *testing.T) {
	skipIfShort(t)
	sources := []string{
		"{{ $labels.missing }} {{ $externalLabels.job }} {{ $externalURL }} {{ .Value }}",
		"{{ humanizePercentage $labels.topic }} {{ humanizePercentage (len $labels) }}",
		"{{ humanizeDuration $labels.topic }}",
		"{{ $value.NoSuchField }}",
		`{{ range query "heat" | sortByLabel "floor" }}{{ .Labels.room }} {{ .Labels.missing }} {{ .Value }}{{ end }}`,
		`{{ range query "-heat" | sortByLabel "room" }}{{ humanizeDuration .Value }} {{ gt .Value 1.0 }}{{ end }}`,
		`{{ query "heat >" }}`,
	}
	var texts []text
	for _, source := range sources {
		texts = append(texts, parseText("summary", source))
	}
	for _, rule := range mustParse(t, Shipped()).rules {
		texts = append(texts, rule.annotations...)
	}
	daemon := &origin{externalLabels: map[string]string{"job": Job}, externalURL: &url.URL{Host: "lookout"}}

	metrics := heat(rooms{"1": 2, "2": 1e9})
	position := []string{"consumergroup", "billing", "topic", "orders"}
	queried := [][]string{
		{"__name__", "kafka_consumergroup_oldest_unread_offset", "partition", "3", "host", "10.0.0.7"},
		{"__name__", "kafka_consumergroup_topic_info", "state", "stopped"},
		{"__name__", "kafka_idle_group_backlog_seconds"},
	}
	for _, series := range queried {
		metrics.add(labels.FromStrings(append(series, position...)...), 42)
	}
	query := newEngine().forTemplates(newInstant(metrics, time.Now(), labels.EmptyLabels()))

	rapid.Check(t, func(t *rapid.T) {
		topic := rapid.SampledFrom([]string{"orders", "0.5", `"{{`}).Draw(t, "topic")
		from := result{
			origin: daemon,
			rule:   &rule{},
			series: labels.FromStrings("consumergroup", "billing", "topic", topic),
			value:  rapid.Float64().Draw(t, "value"),
		}
		for _, parsed := range texts {
			if parsed.parsed == nil {
				continue
			}
			unparsed := parsed
			unparsed.parsed = nil
			require.Equal(t, unparsed.expand(t.Context(), from, query), parsed.expand(t.Context(), from, query))
		}
	})
}

// There can be one of these alerts for every group, which is too many to parse a template for each.
func TestTextsAboutGroupsAreParsedOnce(t *testing.T) {
	for _, rule := range mustParse(t, Shipped()).rules {
		if rule.Labels["class"] != "consumer" {
			continue
		}
		for _, annotation := range rule.annotations {
			if annotation.isTemplate() {
				assert.NotNil(t, annotation.parsed, "%s calls a function that is not in commonFunctions", rule.Alert)
			}
		}
	}
}
