// Package alerts holds the alert rules and their runbooks, evaluates the rules
// as Prometheus would, and sends the result to Alertmanager.
package alerts

import (
	"bytes"
	_ "embed" // For rules.yml.
	"fmt"
	"net/url"
	"regexp"

	"github.com/prometheus/common/model"
)

// The base of the runbook links in rules.yml.
const shippedURL = "http://localhost:9308"

//go:embed rules.yml
var shippedRules []byte

var (
	durationLine = regexp.MustCompile(`(?m)^(\s*(?:for|keep_firing_for|interval): )(\w+)`)
	// recentEvent is an expression that holds for some seconds after a timestamp.
	recentEvent = regexp.MustCompile(`> time\(\) - \d+`)
)

// Shipped returns the embedded rule file.
func Shipped() []byte { return bytes.Clone(shippedRules) }

// LinkRunbooks moves a rule file's runbook links under externalURL.
func LinkRunbooks(rules []byte, externalURL *url.URL) []byte {
	return bytes.ReplaceAll(rules, []byte(shippedURL+"/runbooks/"), []byte(externalURL.String()+"/runbooks/"))
}

// Hasten divides every duration in a rule file, for the demo and for tests.
func Hasten(rules []byte, factor int) []byte {
	rules = recentEvent.ReplaceAll(rules, fmt.Appendf(nil, "$0 / %d", factor))

	return durationLine.ReplaceAllFunc(rules, func(line []byte) []byte {
		parts := durationLine.FindSubmatch(line)
		key := parts[1]
		duration, err := model.ParseDuration(string(parts[2]))
		if err != nil {
			return line
		}
		return fmt.Appendf(nil, "%s%s", key, duration/model.Duration(factor))
	})
}
