package harness

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/report"
)

// Quick is the environment of a daemon that polls, and reaches its thresholds, 30 times sooner than by default.
func Quick(env ...string) []string {
	quick := []string{
		"LOOKOUT_METADATA_INTERVAL=500ms",
		"LOOKOUT_OFFSETS_INTERVAL=500ms",
		"LOOKOUT_CONFIG_INTERVAL=1s",
		Haste(30),
	}
	return append(quick, env...)
}

// Haste returns the variable that divides a daemon's thresholds, such as the time until a group counts as stalled.
func Haste(factor int) string {
	return fmt.Sprint("KAFKA_LOOKOUT_TEST_HASTE=", factor)
}

// HastenedRules returns the variable that makes a daemon's alerts so many times quicker.
func HastenedRules(t testing.TB, factor int) string {
	return "LOOKOUT_RULES_FILE=" + writeHastenedRules(t, factor)
}

func writeHastenedRules(t testing.TB, factor int) string {
	rules := alerts.Hasten(alerts.Shipped(), factor)
	return WriteFile(t, "rules.yml", string(rules))
}

// Daemon is a running kafka-lookout.
type Daemon struct {
	*Process
	Address string
	// MetricsPath is what Scrape asks for.
	MetricsPath string
	// SkipValidation spares Scrape the check of the page's format, which is most of its cost.
	SkipValidation bool
}

// StateDir returns the variable that gives a daemon a new state directory. Pass it again to restart with that state.
func StateDir(t testing.TB) string { return "LOOKOUT_STATE_DIR=" + t.TempDir() }

// StartDaemon starts the daemon, and waits until it serves. Unless env says otherwise, it remembers nothing yet.
func StartDaemon(t testing.TB, brokers string, env ...string) *Daemon {
	t.Helper()
	d := &Daemon{Address: FreeAddress(), MetricsPath: "/metrics"}
	defaults := []string{"LOOKOUT_BROKERS=" + brokers, "LOOKOUT_LISTEN_ADDRESS=" + d.Address, StateDir(t)}
	d.Process = Start(t, "kafka-lookout", Command(append(defaults, env...)))
	awaitHTTP(t, d.Process, d.URL("/-/healthy"))
	return d
}

// URL returns the address of a page.
func (d *Daemon) URL(path string) string { return "http://" + d.Address + path }

// Get returns a page that must exist.
func (d *Daemon) Get(t testing.TB, path string) string {
	t.Helper()
	body, err := Get(d.URL(path))
	require.NoError(t, err)
	return body
}

// Findings returns what the daemon itself has firing, without the heartbeat.
func (d *Daemon) Findings(t testing.TB) []report.Finding {
	t.Helper()
	var status struct{ Firing []report.Finding }
	require.NoError(t, json.Unmarshal([]byte(d.Get(t, "/api/v1/status")), &status))
	return status.Firing
}

// Firing returns the names of the findings.
func (d *Daemon) Firing(t testing.TB) []string {
	t.Helper()
	var names []string
	for _, finding := range d.Findings(t) {
		names = append(names, finding.Alert)
	}
	return names
}

// AwaitFiring waits until all these alerts fire.
func (d *Daemon) AwaitFiring(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		Until(t, name+" fires", func() bool { return slices.Contains(d.Firing(t), name) })
	}
}
