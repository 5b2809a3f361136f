package producer

import (
	"cmp"
	"fmt"
	"slices"
)

// The severities of a finding.
const (
	Critical = "critical"
	Unknown  = "unknown"
	Warning  = "warning"
	Note     = "note"
)

var worstFirst = []string{Critical, Unknown, Warning, Note}

// Finding is one thing that the audit has to say.
type Finding struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
}

func newFinding(severity, code, format string, args ...any) Finding {
	return Finding{Severity: severity, Code: code, Message: fmt.Sprintf(format, args...)}
}

func sortWorstFirst(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(worstFirst, a.Severity), slices.Index(worstFirst, b.Severity))
	})
}
