package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/text"
)

// Health is what the rules say of one poll, with `for` ignored.
type Health struct {
	Verdict  Verdict   `json:"status"`
	Findings []Finding `json:"findings"`
	Unknown  []string  `json:"unknown"`
	NotRun   []string  `json:"not_run"`

	summary          string
	hasBacklogDoubts bool
	awaitsCommit     bool
}

// NewHealth takes the names of the alerts that one poll cannot decide, and keeps at most so many hits of a finding.
func NewHealth(view *collector.View, evaluation alerts.Evaluation, notRun []string, hits int) *Health {
	m := view.Model
	everyAlert := func(alerts.Alert) bool { return true }
	backlogs := backlogDoubts(view.Selected, false)
	h := &Health{
		Findings:         newFindings(evaluation.Alerts, everyAlert, hits),
		Unknown:          append(doubtsAbout(m, maybe.Known(evaluation)), backlogs...),
		hasBacklogDoubts: len(backlogs) > 0,
		awaitsCommit:     anyAwaitsCommit(view.Selected),
		NotRun:           notRun,
		summary:          "the cluster cannot be reached",
	}
	h.Verdict = evidence{
		// One poll cannot tell a dead cluster from a wrong address.
		critical: m.Connected() && anyCritical(h.Findings),
		doubts:   h.Unknown,
		warnings: len(h.Findings) > 0,
	}.verdict()

	if m.Connected() {
		h.summary = fmt.Sprintf("%s on %s, %s and %s",
			text.Plural(len(h.Findings), "finding"),
			text.Plural(len(m.Brokers), "broker"),
			text.Plural(len(view.Selected.Topics), "topic"),
			text.Plural(len(view.Selected.Groups), "group"),
		)
	}
	return h
}

// ConcernsConsumers reports whether the result may depend on whether groups are moving.
func (h *Health) ConcernsConsumers() bool {
	return h.hasBacklogDoubts || slices.ContainsFunc(h.Findings, Finding.isAboutConsumers)
}

// WorthWaiting reports whether a finding about consumers is critical, or may end with a group's next commit.
func (h *Health) WorthWaiting() bool {
	mayChange := func(f Finding) bool {
		return f.isAboutConsumers() && (f.Severity == alerts.Critical || h.awaitsCommit)
	}
	return slices.ContainsFunc(h.Findings, mayChange)
}

func anyAwaitsCommit(selected *collector.Selection) bool {
	for _, group := range selected.Groups {
		for position := range selected.Positions(group) {
			if position.AwaitsCommit() {
				return true
			}
		}
	}
	return false
}

func (f Finding) isAboutConsumers() bool { return f.Class == "consumer" }

// Outcome implements Judgement.
func (h *Health) Outcome() Verdict { return h.Verdict }

// Headline implements Judgement.
func (h *Health) Headline() string { return h.Verdict.upper() + ": " + h.summary }

// Print implements Report.
func (h *Health) Print(out *Terminal) {
	out.Linef("%s", h.Headline())
	for _, finding := range h.Findings {
		out.Blank()
		finding.print(out)
	}
	out.doubts(h.Unknown)
	if len(h.NotRun) > 0 {
		out.Blank()
		out.Linef("Not run, as they need a daemon's history: %s", strings.Join(h.NotRun, ", "))
	}
}

func (f *Finding) print(out *Terminal) {
	out.Linef("[%s] %s", f.Severity, f.Alert)
	hits := make([]string, len(f.Hits))
	for i, hit := range f.Hits {
		hits[i] = cmp.Or(hit.Description, hit.Summary, fmt.Sprint(hit.Labels))
	}
	out.list("  ", hits, f.Count, HitsPrinted)
	if f.NextStep != "" {
		out.Linef("  Next: %s", f.NextStep)
	}
}
