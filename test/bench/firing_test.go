//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// stalledText occurs once in each alert about a stalled group.
const stalledText = "and commits nothing there"

var forClause = regexp.MustCompile(`(?m)^ +for: .*\n`)

// BenchmarkFiring has an alert fire for nearly every group, and be pushed each minute to three Alertmanagers.
func BenchmarkFiring(b *testing.B) {
	for _, groupCount := range []int{6500, 65000} {
		b.Run(strconv.Itoa(groupCount), func(b *testing.B) { measureFiring(b, groupCount) })
	}
}

func measureFiring(b *testing.B, groupCount int) {
	// One server plays all the Alertmanagers, each under a path of its own.
	const alertmanagers = 3
	var received atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received.Add(int64(bytes.Count(body, []byte(stalledText))))
		fmt.Fprint(w, "[]")
	}))
	defer server.Close()

	sim := shape{brokers: 6, topics: 500, partitionsOfTopic: 5, groups: groupCount}.build(b)
	rulesThatFireAtOnce := forClause.ReplaceAll(alerts.Shipped(), nil)
	daemon := harness.StartDaemon(b, sim.Bootstrap(),
		"LOOKOUT_RULES_FILE="+harness.WriteFile(b, "rules.yml", string(rulesThatFireAtOnce)),
		fmt.Sprintf("LOOKOUT_ALERTMANAGER_URLS=%[1]s/1,%[1]s/2,%[1]s/3", server.URL),
	)
	url := daemon.URL("/metrics")

	// Every group has a member and the cluster has no transactions, so each lag but 0 is a stall.
	stalled := groupCount / distinctLags * (distinctLags - 1)
	awaitPushes := func(pushes int) {
		want := int64(pushes * alertmanagers * stalled)
		harness.Until(b, "every alert is pushed", func() bool { return received.Load() >= want })
	}
	awaitPushes(1)
	mustScrape(b, url)

	// The first resend comes early, on the heartbeat's minute, so the measurement starts there.
	awaitPushes(2)
	start := time.Now()
	cpuAtStart := cpuTime(b, daemon.PID())
	scrapeCycles(b, url, 3, cycle)
	awaitPushes(3)
	elapsedCycles := time.Since(start).Seconds() / cycle.Seconds()
	cpu := cpuTime(b, daemon.PID()) - cpuAtStart

	hideTimePerOp(b)
	b.ReportMetric(milliseconds(cpu)/elapsedCycles, "cpu-ms/cycle")
	b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
}
