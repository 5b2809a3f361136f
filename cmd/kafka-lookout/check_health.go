package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
)

const hitsPrinted = 10

// healthReport is what the rules say of one poll, with `for` ignored.
type healthReport struct {
	Verdict  verdict          `json:"status"`
	Findings []alerts.Finding `json:"findings"`
	Unknown  []string         `json:"unknown"`
	NotRun   []string         `json:"not_run"`

	size string
}

func newHealthReport(ctx context.Context, s *session, rules *alerts.Rules, output outputFormat) *healthReport {
	snapshot := s.Once(ctx)
	view := newCollector(s.settings, func() *cluster.Snapshot { return snapshot }, prometheus.NewRegistry()).View()
	evaluator := alerts.NewEvaluator(rules.ForOnePoll(), alertLabels(s.settings), s.process.PublicURL())
	r := &healthReport{NotRun: rules.NeedingHistory(), Unknown: snapshot.Blindness()}
	if offsets := snapshot.Offsets; offsets != nil && offsets.UnknownWaits > 0 {
		r.NotRun = append(r.NotRun, fmt.Sprintf("the age of %s", plural(offsets.UnknownWaits, "backlog")))
	}
	if err := evaluator.Evaluate(ctx, view, time.Now()); err != nil {
		r.Unknown = append(r.Unknown, err.Error())
	}
	limit := hitsPrinted
	if output == "json" {
		limit = math.MaxInt
	}
	r.Findings = alerts.Findings(evaluator.Alerts(), func(alerts.Alert) bool { return true }, limit)
	if snapshot.Topology == nil {
		r.Verdict, r.size = unknown, "the cluster cannot be reached"
		return r
	}
	anyCritical := slices.ContainsFunc(r.Findings, func(f alerts.Finding) bool { return f.Severity == alerts.Critical })
	r.Verdict = judge(anyCritical, len(r.Unknown) > 0, len(r.Findings) > 0)
	r.size = fmt.Sprintf("%s on %s, %s and %s", plural(len(r.Findings), "finding"),
		plural(len(snapshot.Topology.Brokers), "broker"), plural(len(view.Topics), "topic"), plural(len(view.Groups), "group"))
	return r
}

func (r *healthReport) outcome() verdict { return r.Verdict }

func (r *healthReport) headline() string { return strings.ToUpper(r.Verdict.Error()) + ": " + r.size }

func (r *healthReport) print(out *terminal) {
	out.linef("%s", r.headline())
	for _, finding := range r.Findings {
		out.linef("")
		out.linef("[%s] %s", finding.Severity, finding.Alert)
		hits := make([]string, finding.Count) // Those left empty are only counted.
		for i, hit := range finding.Hits {
			hits[i] = cmp.Or(hit.Description, hit.Summary, fmt.Sprint(hit.Labels))
		}
		out.list("  ", hits, hitsPrinted)
		if finding.NextStep != "" {
			out.linef("  Next: %s", finding.NextStep)
		}
	}
	printUnknown(out, r.Unknown)
	if len(r.NotRun) > 0 {
		out.linef("")
		out.linef("Not run, as they need a daemon's history: %s", strings.Join(r.NotRun, ", "))
	}
}

func printUnknown(out *terminal, doubts []string) {
	if len(doubts) > 0 {
		out.linef("")
		out.linef("Could not tell:")
		out.list("  ", doubts, hitsPrinted)
	}
}
