package report

import (
	"fmt"

	"example.com/kafka-lookout/internal/producer"
)

// Audit is the verdict on a producer's settings.
type Audit struct {
	Verdict Verdict `json:"status"`
	*producer.Audit

	conditions producer.Conditions
}

// NewAudit takes an audit with the conditions that it was judged against.
func NewAudit(audit *producer.Audit, conditions producer.Conditions) *Audit {
	found := evidence{critical: audit.Has(producer.Critical), warnings: audit.Has(producer.Warning)}
	for _, finding := range audit.Findings {
		if finding.Severity == producer.Unknown {
			found.doubts = append(found.doubts, finding.Message)
		}
	}
	return &Audit{Verdict: found.verdict(), Audit: audit, conditions: conditions}
}

// Print implements Report.
func (a *Audit) Print(out *Terminal) {
	out.Linef("%s: producer settings for kafka-clients %s", a.Verdict.upper(), a.ClientVersion)
	out.Blank()
	for _, setting := range a.Settings {
		origin := setting.Origin
		if setting.Note != "" {
			origin += "; " + setting.Note
		}
		out.Linef("  %-37s  %-10s  %s", setting.Name, setting.Value, origin)
	}

	if a.WithoutLeader.Known {
		out.Blank()
		a.printTimes(out)
	}
	if len(a.Findings) == 0 {
		return
	}

	findings := make([]string, len(a.Findings))
	for i, finding := range a.Findings {
		findings[i] = fmt.Sprintf("[%s] %s", finding.Severity, finding.Message)
	}
	out.Blank()
	out.list("", findings, len(findings), namesPrinted)
}

func (a *Audit) printTimes(out *Terminal) {
	const (
		withoutLeader = "Without a leader it keeps trying for %g s; %s ends it. Waiting spends no retries."
		whileRefused  = "While writes are refused it keeps trying for %g s; %s ends it."
		judgedAgainst = "Judged against %g s to detect a dead broker, and %g s to restart one."
	)
	out.Linef(withoutLeader, a.WithoutLeader.Value.Seconds, a.WithoutLeader.Value.EndedBy)
	if a.WhileRefused.Known {
		out.Linef(whileRefused, a.WhileRefused.Value.Seconds, a.WhileRefused.Value.EndedBy)
	} else {
		out.Linef("Under min ISR its writes are not refused: only acks=all is.")
	}
	out.Linef(judgedAgainst, a.conditions.Detection.Seconds(), a.conditions.Restart.Seconds())
}
