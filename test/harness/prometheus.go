package harness

import (
	"encoding/json"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"
)

// Prometheus runs with the shipped configuration and rules.
type Prometheus struct {
	*Process
	Address string
}

// StartPrometheus has it scrape the daemon and page through Alertmanager, so many times quicker than shipped.
func StartPrometheus(t testing.TB, daemon *Daemon, alertmanager *Alertmanager, haste int) *Prometheus {
	t.Helper()
	addresses := strings.NewReplacer(
		"../alerts/rules.yml", writeHastenedRules(t, haste),
		"localhost:9308", daemon.Address,
		"localhost:9093", alertmanager.Address,
	)
	config := writeDeployed(t, "prometheus.yml", haste, addresses)
	resendDelay := time.Minute / time.Duration(haste)
	return RunPrometheus(t, config, "--rules.alert.resend-delay="+resendDelay.String())
}

// RunPrometheus starts it with any configuration.
func RunPrometheus(t testing.TB, config string, flags ...string) *Prometheus {
	t.Helper()
	p := &Prometheus{Address: FreeAddress()}
	flags = append(flags, "--config.file="+config, "--storage.tsdb.path="+t.TempDir())
	flags = append(flags, "--web.listen-address="+p.Address)
	p.Process = Start(t, "Prometheus", exec.Command("prometheus", flags...))
	awaitHTTP(t, p.Process, "http://"+p.Address+"/-/ready")
	return p
}

// Query evaluates an expression now.
func (p *Prometheus) Query(t testing.TB, expression string) model.Vector {
	t.Helper()
	body, err := Get("http://" + p.Address + "/api/v1/query?query=" + url.QueryEscape(expression))
	require.NoError(t, err)
	var reply struct{ Data struct{ Result model.Vector } }
	require.NoError(t, json.Unmarshal([]byte(body), &reply))
	return reply.Data.Result
}

// Await waits until an expression has a result.
func (p *Prometheus) Await(t testing.TB, expression string) {
	t.Helper()
	Until(t, expression, func() bool { return len(p.Query(t, expression)) > 0 })
}
