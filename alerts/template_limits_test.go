package alerts

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/template"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const runawayText = "<error expanding template: it needs over 250000 steps, 64 KiB or 2s>"

// longValue sets $x to 32 KiB.
const longValue = `{{$x := "a"}}{{range 15}}{{$x = print $x $x}}{{end}}`

var runawayTemplates = map[string]string{
	"a long loop":         `{{range 100000000000}}{{end}}`,
	"nested loops":        `{{range 9999}}{{range 9999}}{{range 9999}}{{continue}}{{end}}{{end}}{{end}}`,
	"a loop under else":   `{{with 0}}{{else with 1}}{{range 0}}{{else}}{{range 100000000000}}{{end}}{{end}}{{end}}`,
	"endless output":      `{{range 100000}}text{{end}}`,
	"a doubled string":    `{{$x := "a"}}{{range 99}}{{$x = printf "%s%s" $x $x}}{{end}}`,
	"doubled by print":    `{{$x := "a"}}{{range 99}}{{$x = (print $x $x)}}{{end}}`,
	"doubled in a pipe":   `{{"\\"` + strings.Repeat(" | js", 99) + ` | len}}`,
	"doubled by a method": `{{$x := "2"}}{{range 99}}{{$x = (toTime 1900000).Format $x}}{{end}}`,
	"doubled arguments":   `{{$x := 1}}{{range 99}}{{$x = args $x $x}}{{end}}{{$x}}`,
	"recursion":           `{{define "a"}}{{template "a"}}{{template "a"}}{{end}}{{template "a"}}`,
	"wide verbs":          `{{printf "` + strings.Repeat("%999999[1]d", 1000) + `" 1 | len}}`,
	"widths as arguments": `{{printf "` + strings.Repeat("%[1]*[1]d", 1000) + `" 999999 | len}}`,
	"a huge replacement":  longValue + `{{reReplaceAll "" $x $x | len}}`,
	"a slow pattern":      longValue + `{{reReplaceAll "a(.*z)?" "" $x}}`,
	"a slow match":        longValue + `{{match (printf "%sb" $x) $x}}`,
	"endless queries":     `{{range 100000000000}}{{$found := query "heat"}}{{end}}`,
}

func TestARunawayAnnotationBecomesAnError(t *testing.T) {
	skipIfShort(t)
	// toUpper is a function that only Prometheus's expander has.
	prefixes := map[string]string{"parsed once": "", "by Prometheus": `{{toUpper ""}}`}
	for name, source := range runawayTemplates {
		for path, prefix := range prefixes {
			t.Run(name+" "+path, func(t *testing.T) {
				const format = "{alert: A, expr: heat, annotations: {summary: %q, room: '{{$labels.room}}'}}"
				evaluator := evaluatorOf(t, fmt.Sprintf(format, prefix+source))

				alerts := evaluate(t, evaluator, heat(rooms{"1": 1}), time.Now())
				require.Len(t, alerts, 1)
				assert.True(t, alerts[0].Firing())
				assert.Equal(t, map[string]string{"summary": runawayText, "room": "1"}, alerts[0].Annotations())
			})
		}
	}
}

// The bubble does not end while a goroutine runs, and its clock stands still, so the steps alone end each expansion.
func TestARunawayLabelCostsLittleHoweverManyAlertsHaveIt(t *testing.T) {
	skipIfShort(t)
	synctest.Test(t, func(t *testing.T) {
		evaluator := evaluatorOf(t, `{alert: A, expr: heat, labels: {team: '{{range 100000000000}}{{end}}'}}`)
		for range 2 {
			alerts := evaluate(t, evaluator, hotRooms(5000, 0), time.Now())
			require.Len(t, alerts, 5000)
			for _, alert := range alerts {
				require.True(t, alert.Firing())
				require.Equal(t, runawayText, alert.Labels.Get("team"))
			}
		}
	})
}

func TestATemplateThatRanAwayIsTriedAgainAfterTheNextEvaluation(t *testing.T) {
	summary := `{{if eq $value 1.0}}{{range 100000}}text{{end}}{{end}}calm`
	evaluator := evaluatorOf(t, fmt.Sprintf("{alert: A, expr: heat, annotations: {summary: %q}}", summary))
	for _, alert := range evaluate(t, evaluator, hotRooms(2*runawayLimit, 0), time.Now()) {
		require.Equal(t, runawayText, summaryOf(alert))
	}

	assert.Equal(t, "calm", summaryOf(evaluate(t, evaluator, heat(rooms{"0": 2}), time.Now())[0]))
}

func resultForTexts() result {
	return result{
		origin: &origin{externalURL: &url.URL{Host: "lookout"}},
		rule:   &rule{},
		series: labels.FromStrings("room", "a:1"),
		value:  1500,
	}
}

func TestAnExpansionEndsWithItsTimeOrItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		endless := func(ctx context.Context, _ string, _ time.Time) (promql.Vector, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		start := time.Now()
		assert.Equal(t, runawayText, parseText("a", `{{query "heat"}}`).expand(t.Context(), resultForTexts(), endless))
		assert.Equal(t, expansionLimit, time.Since(start))

		loop := parseText("a", `{{range 1000}}{{end}}done`)
		ctx, cancel := context.WithCancel(t.Context())
		assert.Equal(t, "done", loop.expand(ctx, resultForTexts(), nil))
		cancel()
		assert.Equal(t, runawayText, loop.expand(ctx, resultForTexts(), nil))

		label := parseText("a", `{{reReplaceAll ":.*" "" $labels.room}}`)
		assert.Equal(t, "a", label.expand(ctx, resultForTexts(), nil), "a plain label is never cut short")
	})
}

func TestAQueryOrACallThatIsTooLongIsAnError(t *testing.T) {
	nested := parseText("a", `{{$x := "("}}{{range 15}}{{$x = print $x $x}}{{end}}{{query $x}}`)
	assert.Contains(t, nested.expand(t.Context(), resultForTexts(), nil), "the expression has over 1000 tokens")

	call := parseText("a", longValue+"{{print"+strings.Repeat(" $x", 5000)+"}}")
	assert.Contains(t, call.expand(t.Context(), resultForTexts(), nil), "a function has over 100 arguments")
}

func TestGuardingATemplateNeverChangesItsText(t *testing.T) {
	sources := []string{
		`a{ {{- $labels.room -}} } {{/* comment */}} "quoted" \n` + "\n\xff",
		`{{$x := 1}}{{range $i := 3}}{{$x = $i}}{{if eq $i 1}}{{break}}{{end}}{{end}}{{$x}}`,
		`{{$i := 0}}{{$s := 0}}{{range $i, $s = query "heat"}}{{end}}{{$i}} {{$s.Value}}`,
		`{{if 0}}a{{else if 0}}b{{else}}c{{end}} {{with 0}}a{{else with 2}}{{.}}{{end}} {{range 0}}{{else}}d{{end}}`,
		`{{define "a b"}}<{{.arg0}}>{{end}}{{template "a b" (args 1 2)}} {{block "c" .Value}}{{.}}{{end}}`,
		`{{$labels.missing}} {{index $labels "missing"}} {{(args).missing}} {{(args).missing | print}} {{'x'}} {{1e3}}`,
		`{{query "heat" | sortByLabel "room" | first | value | humanize}} {{(query "heat" | first).Labels.room}}`,
		`{{printf "%-8s|%*d|%.2f|%%|%[1]q" "a" 4 2 $value}} {{println 1}} {{` + "`}}`" + `}} {{slice "abc" 1}}`,
		`{{reReplaceAll "(.*):.*" "${1}!" $labels.room}} {{match "^a" $labels.room}} {{"<" | safeHtml | html}}`,
		`{{toTime $value}} {{(toTime $value).Add (parseDuration "1h" | toDuration)}} {{toDuration 90}} {{now}}`,
		`{{or 0 (print "a")}} {{and 0 (index $labels 1)}} {{externalURL}}`,
		`{{reReplaceAll "(" "" "a"}}`,
		`{{1 | 2}}`,
	}
	for _, rule := range mustParse(t, Shipped()).rules {
		for _, annotation := range rule.annotations {
			sources = append(sources, annotation.source)
		}
	}
	from := resultForTexts()
	query := newEngine().forTemplates(newInstant(heat(rooms{"1": 2, "2": 2}), time.Now(), labels.EmptyLabels()))

	for _, source := range sources {
		got := parseText("summary", source).expand(t.Context(), from, query)
		want, err := template.NewTemplateExpander(
			t.Context(), templatePreamble+source, "", from.templateData(), from.at, query, from.origin.externalURL, nil,
		).Expand()
		if err != nil {
			assert.Contains(t, got, "<error expanding template", source)
			continue
		}
		assert.Equal(t, want, got, source)
	}
}

// The bubble's clock stands still, so a busy machine cannot use up the time.
func TestTheShippedPageHasStepsEnoughForTheLargestOutage(t *testing.T) {
	const groups = 65_000
	metrics := fakeMetrics{}
	metrics.add(labels.FromStrings("__name__", "kafka_topic_offline_partitions", "topic", "__consumer_offsets"), 50)
	for group := range groups {
		name := fmt.Sprintf("group-%05d", group)
		series := labels.FromStrings("__name__", "kafka_consumergroup_coordinator_available", "consumergroup", name)
		metrics.add(series, 0)
	}

	synctest.Test(t, func(t *testing.T) {
		evaluator := NewEvaluator(mustParse(t, Shipped()), nil, &url.URL{})
		alerts := evaluate(t, evaluator, metrics, time.Now())
		i := slices.IndexFunc(alerts, func(alert Alert) bool {
			return alert.Labels.Get(labels.AlertName) == "KafkaCoordinatorUnavailable"
		})
		require.GreaterOrEqual(t, i, 0)
		assert.Contains(t, alerts[i].Annotations()["description"], `65000 groups are halted: "group-00000",`)
	})
}
