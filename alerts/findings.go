package alerts

import (
	"cmp"
	"time"
)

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
		name := alert.Name()
		severity := alert.Severity()
		if severity == None || !keep(alert) {
			continue
		}
		if n := len(findings); n == 0 || findings[n-1].Alert != name || findings[n-1].Severity != severity {
			next := Finding{Alert: name, Severity: severity, Class: alert.Class(), NextStep: NextStep(name)}
			findings = append(findings, next)
		}

		finding := &findings[len(findings)-1]
		finding.Count++
		if len(finding.Hits) >= limit {
			continue
		}
		texts := alert.Annotations()
		finding.Runbook = cmp.Or(finding.Runbook, texts["runbook_url"])
		finding.Hits = append(finding.Hits, Hit{
			Labels:      alert.Labels.Map(),
			Summary:     texts["summary"],
			Description: texts["description"],
			Since:       alert.ActiveAt,
		})
	}
	return findings
}
