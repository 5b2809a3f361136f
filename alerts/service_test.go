package alerts

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
)

const hotRule = `{alert: Hot, expr: heat > 0, for: 10m, keep_firing_for: 2m, labels: {severity: critical}, annotations: {summary: "{{ $value }} at {{ $labels.instance }}"}}`

// bench has one gauge for rules to read, and an Alertmanager in memory.
type bench struct {
	heat prometheus.Gauge
	view func() *collector.View
	log  bytes.Buffer

	mu     sync.Mutex
	down   bool
	stored map[string]wireAlert
	posts  int
}

func newBench() *bench {
	b := &bench{heat: prometheus.NewGauge(prometheus.GaugeOpts{Name: "heat"}), stored: map[string]wireAlert{}}
	registry := prometheus.NewRegistry()
	registry.MustRegister(b.heat)
	b.view = collector.New(func() *cluster.Snapshot { return &cluster.Snapshot{} }, registry, collector.Options{}).View
	return b
}

func (b *bench) RoundTrip(request *http.Request) (*http.Response, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.down {
		return nil, errors.New("connection refused")
	}
	recorder := httptest.NewRecorder()
	var posted []wireAlert
	if request.Method == http.MethodGet {
		_ = json.NewEncoder(recorder).Encode(slices.Collect(maps.Values(b.stored)))
	} else if b.posts++; json.NewDecoder(request.Body).Decode(&posted) != nil {
		recorder.Code = http.StatusBadRequest
	}
	for _, alert := range posted {
		b.stored[alert.Labels.Get("alertname")] = alert
	}
	response := recorder.Result()
	response.Request = request
	return response, nil
}

func (b *bench) start(t *testing.T, rules ...string) (service *Service, stop func()) {
	parsed, err := Parse([]byte(ruleFile(rules...)))
	require.NoError(t, err)
	service = NewService(b.view, ServiceOptions{
		Rules: parsed, Labels: map[string]string{"instance": "kafka:9092"}, ExternalURL: &url.URL{}, Client: &http.Client{Transport: b},
		Alertmanagers: []*url.URL{{Scheme: "http", Host: "alertmanager", User: url.UserPassword("marker-token", "marker-password")}},
		Registerer:    prometheus.NewRegistry(), Logger: slog.New(slog.NewTextHandler(&b.log, nil)),
	})
	ctx, cancel := context.WithCancel(t.Context())
	go service.Run(ctx)
	return service, func() { cancel(); synctest.Wait() }
}

// after lets time pass, and returns the alert as Alertmanager then has it.
func (b *bench) after(wait time.Duration, name string) (alert wireAlert, active bool) {
	time.Sleep(wait)
	synctest.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stored[name], b.stored[name].EndsAt.After(time.Now())
}

func (b *bench) activeAfter(wait time.Duration) bool {
	_, active := b.after(wait, "Hot")
	return active
}

func (b *bench) setDown(down bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.down = down
	clear(b.stored)
}

func TestAnAlertWaitsFiresLingersAndResolves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		b.heat.Set(7)
		b.start(t, hotRule)
		assert.False(t, b.activeAfter(10*time.Minute-time.Second))
		alert, active := b.after(time.Second, "Hot")
		assert.True(t, active)
		assert.Equal(t, "7 at kafka:9092", alert.Annotations["summary"])
		assert.Equal(t, alertLifetime, time.Until(alert.EndsAt))

		b.heat.Set(9)
		later, active := b.after(time.Hour, "Hot")
		assert.True(t, active)
		assert.Equal(t, alert.StartsAt, later.StartsAt)
		assert.Equal(t, "9 at kafka:9092", later.Annotations["summary"])
		assert.InDelta(t, 61, b.posts, 1, "it is sent each minute")

		b.heat.Set(0)
		assert.True(t, b.activeAfter(2*time.Minute))
		assert.False(t, b.activeAfter(15*time.Second))
		posts := b.posts
		assert.False(t, b.activeAfter(time.Hour))
		assert.InDelta(t, 5, b.posts-posts, 1, "a resolution is sent for five minutes")
	})
}

func TestDowntimeLosesNoAlertAndLeaksNoSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		b.setDown(true)
		b.heat.Set(1)
		_, stop := b.start(t, hotRule)
		assert.False(t, b.activeAfter(35*time.Minute))
		b.setDown(false)
		assert.True(t, b.activeAfter(retryInterval))
		stop()
		assert.Regexp(t, `^[^\n]*Push failed[^\n]*\n([^\n]*Push still fails[^\n]*\n){2}[^\n]*Push recovered[^\n]*\n$`, b.log.String())
		assert.NotContains(t, b.log.String(), "marker")
	})
}

func TestARestartNeitherResolvesNorFiresAnew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		b.heat.Set(1)
		_, stop := b.start(t, hotRule)
		first, _ := b.after(11*time.Minute, "Hot")
		stop()
		b.start(t, hotRule)
		for range 12 {
			alert, active := b.after(time.Minute, "Hot")
			require.True(t, active)
			require.Equal(t, first.StartsAt, alert.StartsAt)
		}
	})
}

func TestAReloadKeepsStateAndResolvesWhatWasRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		b.heat.Set(1)
		service, _ := b.start(t, hotRule, "{record: doubled, expr: 2 * heat}", "{alert: Removed, expr: doubled == 2}")
		_, active := b.after(11*time.Minute, "Removed")
		assert.True(t, active)
		rules, err := Parse([]byte(ruleFile(hotRule)))
		require.NoError(t, err)
		service.Reload(rules)
		_, active = b.after(time.Second, "Removed")
		assert.False(t, active)
		assert.True(t, b.activeAfter(5*time.Minute))
	})
}
