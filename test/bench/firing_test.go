//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"
	"testing"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// BenchmarkFiring has an alert fire for nearly every group, and be pushed each minute to three Alertmanagers.
func BenchmarkFiring(b *testing.B) {
	const peers = 3
	rules := regexp.MustCompile(`(?m)^ +for: .*\n`).ReplaceAll(alerts.Shipped(), nil)
	for _, groups := range []int{6500, 65000} {
		b.Run(fmt.Sprint(groups), func(b *testing.B) {
			var received atomic.Int64
			alertmanager := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				received.Add(int64(bytes.Count(body, []byte("and commits nothing there"))))
				fmt.Fprint(w, "[]")
			}))
			defer alertmanager.Close()
			sim := shape{brokers: 6, topics: 500, partitionsOfTopic: 5, groups: groups}.build(b)
			daemon := harness.StartDaemon(b, sim.Bootstrap(), "LOOKOUT_RULES_FILE="+harness.WriteFile(b, "rules.yml", string(rules)),
				fmt.Sprintf("LOOKOUT_ALERTMANAGER_URLS=%[1]s/1,%[1]s/2,%[1]s/3", alertmanager.URL))
			stalled := int64(groups / 13 * 11) // The rest are behind by nothing, or by what may be a marker.
			// It returns when every alert has been pushed so many times.
			awaitPushes := func(pushes int64) (time.Time, time.Duration) {
				harness.Until(b, "every alert is pushed", func() bool { return received.Load() >= pushes*peers*stalled })
				return time.Now(), cpuTime(b, daemon.PID())
			}
			awaitPushes(1)
			mustScrape(b, daemon.URL("/metrics"))
			// The first resend comes early, on the heartbeat's minute.
			start, cpuAtStart := awaitPushes(2)
			cycles(b, daemon.URL("/metrics"), 3, cycle)
			end, cpuAtEnd := awaitPushes(3)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(milliseconds(cpuAtEnd-cpuAtStart)*cycle.Seconds()/end.Sub(start).Seconds(), "cpu-ms/cycle")
			b.ReportMetric(peakMB(b, daemon.PID()), "peak-MB")
		})
	}
}
