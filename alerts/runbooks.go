package alerts

import (
	"embed"
	"regexp"
	"strings"
)

//go:embed runbooks/*.md
var runbooks embed.FS

// The first paragraph under "Fix" in a runbook is written to stand alone.
var firstStep = regexp.MustCompile(`(?s)\n## Fix\n\n(.*?)(\n\n|\n?$)`)

// Runbook returns the Markdown runbook of an alert.
func Runbook(alert string) ([]byte, bool) {
	markdown, err := runbooks.ReadFile("runbooks/" + alert + ".md")
	return markdown, err == nil
}

// NextStep returns what an alert's runbook says to do first, on one line. It is empty if there is no runbook.
func NextStep(alert string) string {
	runbook, _ := Runbook(alert)
	match := firstStep.FindSubmatch(runbook)
	if match == nil {
		return ""
	}
	return strings.ReplaceAll(string(match[1]), "\n", " ")
}
