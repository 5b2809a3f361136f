package alerts

import (
	"context"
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
	lookups atomic.Pointer[lookups]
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
	// parsed is set if the source is a template that calls no function but Go's own, commonFunctions and `query`.
	// Prometheus's expander parses the source on every call, which costs ten times as much as running it.
	parsed *texttemplate.Template
	// queries is set if parsed may call `query`.
	queries bool
}

func parseTexts(sources map[string]string) []text {
	var texts []text
	for name, source := range sources {
		texts = append(texts, parseText(name, source))
	}
	return texts
}

func parseText(name, source string) text {
	unparsed := text{name: name, source: source}
	if !unparsed.isTemplate() {
		return unparsed
	}

	empty := texttemplate.New(name).Funcs(commonFunctions).Option("missingkey=zero")
	// Parsing needs only the name of `query`.
	empty.Funcs(queryFunction(context.Background(), nil, time.Time{}))
	parsed, err := empty.Parse(templatePreamble + source)
	if err != nil {
		// It calls a function that only Prometheus's expander has.
		return unparsed
	}
	return text{name: name, source: source, parsed: parsed, queries: callsQuery.MatchString(source)}
}

func (t text) isTemplate() bool { return strings.Contains(t.source, "{{") }

// expand returns the text for one result. A broken template yields its error, so that the alert is not lost.
func (t text) expand(ctx context.Context, from result, query template.QueryFunc) string {
	if !t.isTemplate() {
		return t.source
	}

	if t.parsed != nil {
		if expanded, err := t.runParsed(ctx, from, query); err == nil {
			return expanded
		}
		// Prometheus's expander has the last word on what is an error.
	}

	source := templatePreamble + t.source
	data := from.templateData()
	link := from.origin.externalURL
	expander := template.NewTemplateExpander(ctx, source, from.rule.Alert, data, from.at, query, link, nil)
	expanded, err := expander.Expand()
	if err != nil {
		return fmt.Sprintf("<error expanding template: %s>", err)
	}
	return expanded
}

func (t text) runParsed(ctx context.Context, from result, query template.QueryFunc) (string, error) {
	runnable := t.parsed
	if t.queries {
		// Other goroutines run the same template with other query functions.
		clone, err := t.parsed.Clone()
		if err != nil {
			return "", err
		}
		runnable = clone.Funcs(queryFunction(ctx, query, from.at.Time()))
	}

	var expanded strings.Builder
	err := runnable.Execute(&expanded, from.templateData())
	return expanded.String(), err
}
