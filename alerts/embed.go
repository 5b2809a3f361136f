// Package alerts holds the alert rules and their runbooks, evaluates the rules
// as Prometheus would, and sends the result to Alertmanager.
package alerts

import (
	"bytes"
	"embed"
	"fmt"
	"net/url"
	"regexp"

	"github.com/prometheus/common/model"
)

// The base of the runbook links in rules.yml.
const shippedURL = "http://localhost:9308"

//go:embed rules.yml
var shippedRules []byte

//go:embed runbooks/*.md
var runbooks embed.FS

// Shipped returns the embedded rule file.
func Shipped() []byte { return bytes.Clone(shippedRules) }

// LinkRunbooks moves a rule file's runbook links under externalURL.
func LinkRunbooks(rules []byte, externalURL *url.URL) []byte {
	return bytes.ReplaceAll(rules, []byte(shippedURL+"/runbooks/"), []byte(externalURL.String()+"/runbooks/"))
}

// Runbook returns the Markdown runbook of an alert.
func Runbook(alert string) ([]byte, bool) {
	text, err := runbooks.ReadFile("runbooks/" + alert + ".md")
	return text, err == nil
}

var duration = regexp.MustCompile(`(?m)^(\s*(?:for|keep_firing_for|interval): )(\w+)`)

// Hasten divides every duration in a rule file, for the demo and for tests.
func Hasten(rules []byte, factor int) []byte {
	return duration.ReplaceAllFunc(rules, func(line []byte) []byte {
		parts := duration.FindSubmatch(line)
		long, err := model.ParseDuration(string(parts[2]))
		if err != nil {
			return line
		}
		return fmt.Appendf(nil, "%s%s", parts[1], long/model.Duration(factor))
	})
}
