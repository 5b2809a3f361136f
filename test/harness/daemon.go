package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/alerts"
)

// Binary is the program under test. Main builds it.
var Binary string

// Main builds the program and runs the tests. Call it from TestMain.
func Main(m *testing.M) int {
	dir, err := os.MkdirTemp("", "kafka-lookout")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	Binary = filepath.Join(dir, "kafka-lookout")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", Binary, Path("cmd/kafka-lookout")).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "%v\n%s", err, output)
		return 1
	}
	return m.Run()
}

// Command returns the program with these arguments, and only these LOOKOUT_ variables.
func Command(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(Binary, args...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "LOOKOUT_") }), env...)
	return cmd
}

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
	return "LOOKOUT_RULES_FILE=" + WriteFile(t, "rules.yml", string(alerts.Hasten(alerts.Shipped(), factor)))
}

// Daemon is a running kafka-lookout.
type Daemon struct {
	*Process
	Address string
	// MetricsPath is what Scrape asks for.
	MetricsPath string
}

// StartDaemon starts the daemon, and waits until it serves.
func StartDaemon(t testing.TB, brokers string, env ...string) *Daemon {
	t.Helper()
	d := &Daemon{Address: FreeAddress(), MetricsPath: "/metrics"}
	d.Process = Start(t, "kafka-lookout", Command(append([]string{"LOOKOUT_BROKERS=" + brokers, "LOOKOUT_LISTEN_ADDRESS=" + d.Address}, env...)))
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
func (d *Daemon) Findings(t testing.TB) []alerts.Finding {
	t.Helper()
	var status struct{ Firing []alerts.Finding }
	require.NoError(t, json.Unmarshal([]byte(d.Get(t, "/api/v1/status")), &status))
	return status.Firing
}

// Firing returns the names of the findings.
func (d *Daemon) Firing(t testing.TB) (names []string) {
	t.Helper()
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

// Get returns the body of a page, or an error unless its status is 200.
func Get(url string) (string, error) {
	response, err := (&http.Client{Timeout: Patience}).Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return string(body), err
}

func awaitHTTP(t testing.TB, server *Process, url string) {
	t.Helper()
	Retry(t, func() error {
		require.False(t, server.Exited(), "it ended: %s", server.Output())
		_, err := Get(url)
		return err
	})
}
