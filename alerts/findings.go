package alerts

import (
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
	findings := []Finding{}
	for _, alert := range alerts {
		if alert.Severity() == None || !keep(alert) {
			continue
		}
		if n := len(findings); n == 0 || findings[n-1].Alert != alert.Name() || findings[n-1].Severity != alert.Severity() {
			findings = append(findings, Finding{
				Alert: alert.Name(), Severity: alert.Severity(), Class: alert.Labels.Get("class"),
				NextStep: nextStep(alert.Name()), Runbook: alert.Annotations()["runbook_url"],
			})
		}
		finding := &findings[len(findings)-1]
		if finding.Count++; len(finding.Hits) < limit {
			texts := alert.Annotations()
			finding.Hits = append(finding.Hits, Hit{alert.Labels.Map(), texts["summary"], texts["description"], alert.ActiveAt})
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
