package alerts

import (
	"cmp"
	"regexp"
	"strings"
	"time"
)

// The first paragraph under "Fix" in a runbook is written to stand alone.
var firstStep = regexp.MustCompile(`(?s)\n## Fix\n\n(.*?)(\n\n|\n?$)`)

// Finding gathers the alerts of one name and severity, for a person to read.
type Finding struct {
	Alert    string `json:"alert"`
	Severity string `json:"severity"`
	Class    string `json:"class"`
	NextStep string `json:"next_step,omitempty"`
	Runbook  string `json:"runbook_url,omitempty"`
	// Count is the number of hits, also where Hits is cut short.
	Count int   `json:"count"`
	Hits  []Hit `json:"hits"`
}

// Hit is one alert within a finding.
type Hit struct {
	Labels      map[string]string `json:"labels"`
	Summary     string            `json:"summary"`
	Description string            `json:"description"`
	Since       time.Time         `json:"since"`
}

// Findings groups alerts that are sorted worst first, keeping at most limit
// hits of each. The heartbeat is no finding.
func Findings(alerts []Alert, keep func(Alert) bool, limit int) []Finding {
	findings, shown := []Finding{}, [][]Alert{}
	for _, alert := range alerts {
		severity := alert.Severity()
		if severity == None || !keep(alert) {
			continue
		}
		if n := len(findings); n == 0 || findings[n-1].Alert != alert.name || findings[n-1].Severity != severity {
			findings = append(findings, Finding{Alert: alert.name, Severity: severity, Class: alert.Labels.Get("class"), NextStep: nextStep(alert.name)})
			shown = append(shown, nil)
		}
		last := len(findings) - 1
		if findings[last].Count++; len(shown[last]) < limit {
			shown[last] = append(shown[last], alert)
		}
	}
	for f := range findings {
		for i, texts := range annotate(shown[f]) {
			findings[f].Runbook = cmp.Or(findings[f].Runbook, texts["runbook_url"])
			findings[f].Hits = append(findings[f].Hits, Hit{shown[f][i].Labels.Map(), texts["summary"], texts["description"], shown[f][i].ActiveAt})
		}
	}
	return findings
}

func nextStep(alert string) string {
	runbook, _ := Runbook(alert)
	if match := firstStep.FindSubmatch(runbook); match != nil {
		return strings.ReplaceAll(string(match[1]), "\n", " ")
	}
	return ""
}
