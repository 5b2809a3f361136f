package alerts

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strings"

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

func (s source) annotations(ctx context.Context, query template.QueryFunc) map[string]string {
	expanded := make(map[string]string, len(s.rule.Annotations))
	for name, text := range s.rule.Annotations {
		expanded[name] = s.expand(ctx, text, query)
	}
	return expanded
}

func (s source) expand(ctx context.Context, text string, query template.QueryFunc) string {
	if !isTemplate(text) {
		return text
	}
	variables := template.AlertTemplateData(s.metric.Map(), s.target.Map(), s.externalURL.String(), promql.Sample{F: s.value})
	expanded, err := template.NewTemplateExpander(ctx, templatePreamble+text, s.rule.Alert, variables, s.at, query, s.externalURL, nil).Expand()
	if err != nil {
		return fmt.Sprintf("<error expanding template: %s>", err) // A broken text must not lose the alert.
	}
	return expanded
}

func isTemplate(text string) bool { return strings.Contains(text, "{{") }
