package alerts

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	texttemplate "text/template"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/template"
)

// The variables that Prometheus gives to alert templates.
const templatePreamble = "{{$labels := .Labels}}{{$externalLabels := .ExternalLabels}}" +
	"{{$externalURL := .ExternalURL}}{{$value := .Value}}"

// These may also match a word outside the braces, which costs time and changes no text.
var (
	callsQuery = regexp.MustCompile(`(?s){{.*\bquery\b`)
	callsNow   = regexp.MustCompile(`(?s){{.*\bnow\b`)
)

// origin is what all the alerts of one daemon share.
type origin struct {
	externalLabels map[string]string
	externalURL    *url.URL
	// lookups is replaced by each evaluation. Alerts reach metrics only through it, so they keep no old ones alive.
	lookups  atomic.Pointer[lookups]
	runaways runaways
}

// result is one series that a rule returned, with all else that a template may read.
type result struct {
	origin *origin
	rule   *rule
	series labels.Labels
	value  float64
	at     model.Time
}

func (r result) templateData() any {
	sample := promql.Sample{F: r.value}
	return template.AlertTemplateData(r.series.Map(), r.origin.externalLabels, r.origin.externalURL.String(), sample)
}

// text is one label or annotation of a rule.
type text struct {
	name   string
	source string
	// guarded is the source as guardTemplate has rewritten it, unless that failed with err.
	guarded string
	err     error
	// parsed is set if the source is a template that calls no function but Go's own, commonFunctions and `query`.
	// Prometheus's expander parses the source on every call, which costs ten times as much as running it.
	parsed *texttemplate.Template
}

func parseTexts(sources map[string]string) []text {
	var texts []text
	for name, source := range sources {
		texts = append(texts, parseText(name, source))
	}
	return texts
}

func parseText(name, source string) text {
	t := text{name: name, source: source}
	if !t.isTemplate() {
		return t
	}
	t.guarded, t.err = guardTemplate(source)
	if t.err != nil {
		return t
	}

	empty := texttemplate.New(name).Funcs(commonFunctions).Option("missingkey=zero")
	// Parsing needs only the names of these.
	empty.Funcs(queryFunction(context.Background(), nil, time.Time{}))
	empty.Funcs(new(budget).functions())

	// It fails if the source calls a function that only Prometheus's expander has.
	if parsed, err := empty.Parse(t.guarded); err == nil {
		t.parsed = parsed
	}
	return t
}

func (t text) isTemplate() bool { return strings.Contains(t.source, "{{") }

// expand returns the text for one result. A broken or runaway template yields its error, so that the alert is not lost.
func (t text) expand(ctx context.Context, from result, query template.QueryFunc) string {
	if !t.isTemplate() {
		return t.source
	}
	if t.err != nil {
		return errorText(t.err)
	}
	evaluation := from.origin.lookups.Load()
	if from.origin.runaways.tooMany(evaluation, t.source) {
		return errorText(errRunaway)
	}

	expanded, err := t.run(ctx, from, query)
	if errors.Is(err, errRunaway) {
		from.origin.runaways.add(evaluation, t.source)
		return errorText(errRunaway)
	}
	if err != nil {
		return errorText(err)
	}
	return expanded
}

func errorText(err error) string { return fmt.Sprintf("<error expanding template: %.1000s>", err) }

func (t text) run(ctx context.Context, from result, query template.QueryFunc) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, expansionLimit)
	defer cancel()

	if t.parsed != nil {
		expanded, err := t.runParsed(ctx, from, query)
		if err == nil || errors.Is(err, errRunaway) {
			return expanded, err
		}
		// Prometheus's expander has the last word on what is an error.
	}

	spent := &budget{interrupted: ctx.Err}
	query = spent.limitQueries(query)
	data := from.templateData()
	link := from.origin.externalURL
	expander := template.NewTemplateExpander(ctx, t.guarded, from.rule.Alert, data, from.at, query, link, nil)
	expander.Funcs(spent.functions())
	return expander.Expand()
}

func (t text) runParsed(ctx context.Context, from result, query template.QueryFunc) (string, error) {
	// Other goroutines run the same template with other budgets.
	runnable, err := t.parsed.Clone()
	if err != nil {
		return "", err
	}
	spent := &budget{interrupted: ctx.Err}
	runnable.Funcs(spent.functions())
	runnable.Funcs(queryFunction(ctx, spent.limitQueries(query), from.at.Time()))

	var expanded strings.Builder
	err = runnable.Execute(&expanded, from.templateData())
	return expanded.String(), err
}
