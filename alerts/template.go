package alerts

import (
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"strings"
	texttemplate "text/template"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/template"
)

// The variables that Prometheus gives to alert templates.
const templatePreamble = "{{$labels := .Labels}}{{$externalLabels := .ExternalLabels}}{{$externalURL := .ExternalURL}}{{$value := .Value}}"

var callsQuery = regexp.MustCompile(`(?s){{.*\bquery\b`)

// origin is what all of one daemon's alerts share.
type origin struct {
	target      labels.Labels
	externalURL *url.URL
}

// source is the result of a rule from which an alert's texts are made.
type source struct {
	*origin
	rule   *rule
	metric labels.Labels
	value  float64
	at     model.Time
}

// annotate returns the texts of each alert. Neighbours from one rule are expanded together.
func annotate(alerts []Alert) []map[string]string {
	texts := make([]map[string]string, 0, len(alerts))
	for len(texts) < len(alerts) {
		rest := alerts[len(texts):]
		first := rest[0].source
		if first.rule == nil {
			texts = append(texts, rest[0].fixed)
			continue
		}
		var batch sources
		for i := 0; i < len(rest) && rest[i].source.rule == first.rule && rest[i].source.at == first.at; i++ {
			batch = append(batch, rest[i].source)
		}
		texts = append(texts, batch.annotations(context.Background(), nil)...)
	}
	return texts
}

// sources are results of one evaluation of one rule.
type sources []source

func (s sources) annotations(ctx context.Context, query template.QueryFunc) []map[string]string {
	texts := make([]map[string]string, len(s))
	for i := range texts {
		texts[i] = make(map[string]string, len(s[0].rule.Annotations))
		maps.Copy(texts[i], s[0].rule.Annotations)
	}
	for name, text := range s[0].rule.Annotations {
		if isTemplate(text) {
			for i, expanded := range s.expand(ctx, text, query) {
				texts[i][name] = expanded
			}
		}
	}
	return texts
}

// expand returns the text for each source. Prometheus's expander parses it anew on every
// call, which is most of the cost, so the template first calls itself for all but the last.
func (s sources) expand(ctx context.Context, text string, query template.QueryFunc) []string {
	first, target, separator := s[0], s[0].target.Map(), rand.Text()
	variables := make([]any, len(s))
	for i, from := range s {
		variables[i] = template.AlertTemplateData(from.metric.Map(), target, first.externalURL.String(), promql.Sample{F: from.value})
	}
	others, last := variables[:len(s)-1], variables[len(s)-1]
	repeat := fmt.Sprintf("{{range takeOthers}}{{template %q .}}%s{{end}}", first.rule.Alert, separator)
	expander := template.NewTemplateExpander(ctx, repeat+templatePreamble+text, first.rule.Alert, last, first.at, query, first.externalURL, nil)
	expander.Funcs(texttemplate.FuncMap{"takeOthers": func() (taken []any) {
		taken, others = others, nil
		return taken
	}})
	expanded, err := expander.Expand()
	if err == nil {
		return strings.Split(expanded, separator)
	}
	if len(s) == 1 {
		return []string{fmt.Sprintf("<error expanding template: %s>", err)} // A broken text must not lose the alert.
	}
	return append(s[:len(s)/2].expand(ctx, text, query), s[len(s)/2:].expand(ctx, text, query)...)
}

func isTemplate(text string) bool { return strings.Contains(text, "{{") }
