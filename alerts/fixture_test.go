package alerts

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/model"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/alertmanagertest"
	"example.com/kafka-lookout/internal/wait"
)

const hotRule = `{alert: Hot, expr: heat > 0, for: 10m, keep_firing_for: 2m, labels: {severity: critical},
	annotations: {summary: "{{ $value }} at {{ $labels.instance }}"}}`

// fixture is one daemon's world: a gauge for rules to read, and an Alertmanager to push to.
type fixture struct {
	heat        atomic.Int64
	blind       atomic.Bool
	starting    atomic.Bool
	lacksGroups bool
	changed     wait.Signal
	peer        *alertmanagertest.Alertmanager
	registry    *prometheus.Registry
	log         bytes.Buffer
}

func newFixture(heat int64) *fixture {
	f := &fixture{peer: alertmanagertest.New(), changed: wait.NewSignal()}
	f.heat.Store(heat)
	return f
}

// another is a second daemon with the same Alertmanager.
func (f *fixture) another(heat int64) *fixture {
	other := newFixture(heat)
	other.peer = f.peer
	return other
}

func (f *fixture) view() View {
	metrics := heat(rooms{"1": float64(f.heat.Load())})
	return fakeView{Metrics: metrics, blind: f.blind.Load(), starting: f.starting.Load(), lacksGroups: f.lacksGroups}
}

func (f *fixture) newService(t *testing.T, rules ...string) *Service {
	address := &url.URL{Scheme: "http", Host: "alertmanager", User: url.UserPassword("marker-token", "marker-password")}
	f.registry = prometheus.NewRegistry()
	return NewService(f.view, ServiceOptions{
		Rules:         mustParse(t, ruleFile(rules...)),
		Labels:        map[string]string{"instance": "kafka:9092"},
		ExternalURL:   &url.URL{},
		Alertmanagers: []*url.URL{address},
		Client:        &http.Client{Transport: f.peer},
		Changed:       f.changed,
		Registerer:    f.registry,
		Logger:        slog.New(slog.NewTextHandler(&f.log, nil)),
	})
}

// gauge returns the value of one of the latest service's own metrics.
func (f *fixture) gauge(t *testing.T, name string) float64 {
	families, err := f.registry.Gather()
	require.NoError(t, err)
	i := slices.IndexFunc(families, func(family *dto.MetricFamily) bool { return family.GetName() == name })
	require.GreaterOrEqual(t, i, 0, "there is no %s", name)
	return families[i].GetMetric()[0].GetGauge().GetValue()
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

// alertAfter lets time pass, and returns the alert as Alertmanager then has it. It is empty unless it is active.
func (f *fixture) alertAfter(duration time.Duration, name string) model.Alert {
	time.Sleep(duration)
	synctest.Wait()
	for _, alert := range f.peer.Active() {
		if alert.Name() == name {
			return alert
		}
	}
	return model.Alert{}
}

func (f *fixture) activeAfter(duration time.Duration, name string) bool {
	return isActive(f.alertAfter(duration, name))
}

// staysHot looks for Hot every second, so that it sees if that resolves and fires again.
func (f *fixture) staysHot(duration time.Duration) bool {
	for range duration / time.Second {
		if !f.activeAfter(time.Second, "Hot") {
			return false
		}
	}
	return true
}

func isActive(alert model.Alert) bool { return alert.EndsAt.After(time.Now()) }
