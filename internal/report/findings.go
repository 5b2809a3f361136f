package report

import (
	"cmp"
	"time"

	"example.com/kafka-lookout/alerts"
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

// newFindings groups alerts that are sorted worst first, with at most limit hits
// of each. The heartbeat is no finding.
func newFindings(sorted []alerts.Alert, keep func(alerts.Alert) bool, limit int) []Finding {
	findings := []Finding{}
	for _, alert := range sorted {
		if !keep(alert) {
			continue
		}
		severity := alert.Severity()
		if severity == alerts.None {
			continue
		}

		last := len(findings) - 1
		if last < 0 || findings[last].Alert != alert.Name() || findings[last].Severity != severity {
			findings = append(findings, Finding{
				Alert:    alert.Name(),
				Severity: severity,
				Class:    alert.Class(),
				NextStep: alerts.NextStep(alert.Name()),
			})
			last++
		}
		findings[last].add(alert, limit)
	}
	return findings
}

func (f *Finding) add(alert alerts.Alert, limit int) {
	f.Count++
	if len(f.Hits) >= limit {
		return
	}
	texts := alert.Annotations()
	f.Runbook = cmp.Or(f.Runbook, texts["runbook_url"])
	f.Hits = append(f.Hits, Hit{
		Labels:      alert.Labels.Map(),
		Summary:     texts["summary"],
		Description: texts["description"],
		Since:       alert.ActiveAt,
	})
}
