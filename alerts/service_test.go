package alerts

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const hotRule = `{alert: Hot, expr: heat > 0, for: 10m, keep_firing_for: 2m, labels: {severity: critical},
	annotations: {summary: "{{ $value }} at {{ $labels.instance }}"}}`

// fixture has one gauge for rules to read, and an Alertmanager to push to.
type fixture struct {
	heat atomic.Int64
	peer *fakeAlertmanager
	log  bytes.Buffer
}

func newFixture(heat int64) *fixture {
	f := &fixture{peer: newFakeAlertmanager()}
	f.heat.Store(heat)
	return f
}

func (f *fixture) metrics() Metrics {
	return heat(rooms{"1": float64(f.heat.Load())})
}

func (f *fixture) newService(t *testing.T, rules ...string) *Service {
	address := &url.URL{Scheme: "http", Host: "alertmanager", User: url.UserPassword("marker-token", "marker-password")}
	return NewService(f.metrics, ServiceOptions{
		Rules:         mustParse(t, ruleFile(rules...)),
		Labels:        map[string]string{"instance": "kafka:9092"},
		ExternalURL:   &url.URL{},
		Alertmanagers: []*url.URL{address},
		Client:        &http.Client{Transport: f.peer},
		Registerer:    prometheus.NewRegistry(),
		Logger:        slog.New(slog.NewTextHandler(&f.log, nil)),
	})
}

// start runs a service until the test ends, or the returned function is called.
func start(t *testing.T, service *Service) func() {
	ctx, cancel := context.WithCancel(t.Context())
	go service.Run(ctx)
	return func() {
		cancel()
		synctest.Wait()
	}
}

func TestAnAlertIsPendingThenFiresLingersAndResolves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(7)
		start(t, f.newService(t, hotRule))
		assert.False(t, f.peer.activeAfter(10*time.Minute-time.Second, "Hot"))

		first := f.peer.alertAfter(time.Second, "Hot")
		assert.True(t, isActive(first))
		assert.Equal(t, "7 at kafka:9092", first.Annotations["summary"])
		assert.Equal(t, alertLifetime, time.Until(first.EndsAt))

		f.heat.Store(9)
		later := f.peer.alertAfter(time.Hour, "Hot")
		assert.True(t, isActive(later))
		assert.Equal(t, first.StartsAt, later.StartsAt)
		assert.Equal(t, "9 at kafka:9092", later.Annotations["summary"])
		assert.InDelta(t, 61, f.peer.postCount(), 1, "it is sent each minute")

		f.heat.Store(0)
		assert.True(t, f.peer.activeAfter(2*time.Minute, "Hot"))
		assert.False(t, f.peer.activeAfter(15*time.Second, "Hot"))

		postsAtResolution := f.peer.postCount()
		assert.False(t, f.peer.activeAfter(time.Hour, "Hot"))
		assert.InDelta(t, 5, f.peer.postCount()-postsAtResolution, 1, "a resolution is sent for five minutes")
	})
}

func TestDowntimeLosesNoAlertAndLeaksNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		f.peer.setDown(true)
		stop := start(t, f.newService(t, hotRule))
		assert.False(t, f.peer.activeAfter(35*time.Minute, "Hot"))

		f.peer.setDown(false)
		assert.True(t, f.peer.activeAfter(retryInterval, "Hot"))

		stop()
		log := f.log.String()
		assert.Regexp(t, `^.*Push failed.*\n(.*Push still fails.*\n){2}.*Push recovered.*\n$`, log)
		assert.NotContains(t, log, "marker")
	})
}

func TestARestartNeitherResolvesNorFiresAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		stop := start(t, f.newService(t, hotRule))
		first := f.peer.alertAfter(11*time.Minute, "Hot")
		stop()

		start(t, f.newService(t, hotRule))
		for range 12 {
			alert := f.peer.alertAfter(time.Minute, "Hot")
			require.True(t, isActive(alert))
			require.Equal(t, first.StartsAt, alert.StartsAt)
		}
	})
}

func TestAReloadKeepsStateAndResolvesWhatWasRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(1)
		service := f.newService(t, hotRule, "{record: doubled, expr: 2 * heat}", "{alert: Removed, expr: doubled == 2}")
		start(t, service)
		assert.True(t, f.peer.activeAfter(11*time.Minute, "Removed"))

		service.Reload(mustParse(t, ruleFile(hotRule)))
		assert.False(t, f.peer.activeAfter(time.Second, "Removed"))
		assert.True(t, f.peer.activeAfter(5*time.Minute, "Hot"))
	})
}

func TestLatestHasTheAlertsAndTheErrorOfTheLastEvaluation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// While there is heat, its left side has two series for the one on its right.
		const brokenRule = `{alert: Broken, expr: "(heat > 0 or up) + on () up"}`
		f := newFixture(1)
		service := f.newService(t, hotRule, brokenRule)
		assert.False(t, service.Latest().Known)

		// By then the sender has also restored what Alertmanager had, which must not clear the error.
		start(t, service)
		synctest.Wait()
		latest := service.Latest()
		require.True(t, latest.Known)
		assert.ErrorContains(t, latest.Value.Err, `rule "Broken"`)
		require.Len(t, latest.Value.Alerts, 1)
		assert.Equal(t, "Hot", latest.Value.Alerts[0].Name())

		f.heat.Store(0)
		time.Sleep(defaultInterval)
		synctest.Wait()
		assert.NoError(t, service.Latest().Value.Err)
	})
}
