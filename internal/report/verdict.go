// Package report is what people are shown: the model with its alerts, and the
// one verdict on them. The pages, the JSON and the terminal render its structs.
package report

import (
	"slices"
	"strings"

	"example.com/kafka-lookout/alerts"
)

// Verdict sums up a report in one word.
type Verdict string

// The verdicts, worst first.
const (
	Critical Verdict = "critical"
	// Pending means that something is broken, and no critical alert fires for it yet. Only a daemon says so.
	Pending Verdict = "pending"
	Unknown Verdict = "unknown"
	Warning Verdict = "warning"
	Healthy Verdict = "healthy"
)

// evidence is what a verdict rests on.
type evidence struct {
	critical bool
	pending  bool
	// doubts says what could not be seen.
	doubts   []string
	warnings bool
}

// verdict ranks certain harm above doubt, and doubt above warnings.
func (e evidence) verdict() Verdict {
	switch {
	case e.critical:
		return Critical
	case e.pending:
		return Pending
	case len(e.doubts) > 0:
		return Unknown
	case e.warnings:
		return Warning
	default:
		return Healthy
	}
}

// ExitCode is the verdict as monitoring plug-ins give it.
func (v Verdict) ExitCode() int {
	switch v {
	case Healthy:
		return 0
	case Warning:
		return 1
	case Critical, Pending:
		return 2
	default:
		return 3
	}
}

func (v Verdict) upper() string { return strings.ToUpper(string(v)) }

func anyCritical(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == alerts.Critical })
}
