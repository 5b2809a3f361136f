package state

import (
	"context"
	"log/slog"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/security"
	"example.com/kafka-lookout/internal/simulator"
)

const stallRule = `
groups:
  - name: test
    rules:
      - {alert: Stalled, expr: kafka_consumergroup_stalled_partitions > 0, for: 1m, keep_firing_for: 5m}
`

// world is a cluster whose group hangs, and a state directory, in virtual time.
type world struct {
	*simulator.Cluster
	t       *testing.T
	root    string
	archive Archive
	// stall is how long the disk hangs when a daemon starts.
	stall time.Duration
}

func inWorld(t *testing.T, play func(w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		sim, err := simulator.Start(simulator.Options{Brokers: 1, InMemory: true})
		require.NoError(t, err)
		t.Cleanup(sim.Close)
		sim.CreateTopic(cluster.OffsetsTopic, [][]int32{{1}}, nil)
		sim.CreateTopic("orders", [][]int32{{1}}, nil)
		sim.Produce("orders", 0, 10)
		sim.Commit("hung", "orders", 0, 0)
		sim.SetMembers("hung", cluster.ClassicGroup, 1, "orders")

		w := &world{Cluster: sim, t: t, root: filepath.Join(t.TempDir(), "state")}
		w.setClusterID("first")
		play(w)
	})
}

func (w *world) setClusterID(id string) {
	w.Intercept(func(exchange *simulator.Exchange) {
		if reply, isMetadata := exchange.Reply.(*kmsg.MetadataResponse); isMetadata {
			reply.ClusterID = &id
		}
	})
}

func (w *world) path(names ...string) string {
	return filepath.Join(append([]string{w.root, "cluster-first"}, names...)...)
}

func pass(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

// sharedLog can be read while the daemon writes.
type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

type daemon struct {
	metrics *collector.Collector
	alerts  *alerts.Service
	log     sharedLog
	stop    func()
}

func (w *world) start() *daemon {
	const interval = 15 * time.Second
	d := &daemon{}
	logger := slog.New(slog.NewTextHandler(&d.log, nil))
	client := kafka.NewClient(security.Settings{})
	client.Dial = w.Dial
	poller := poll.New(client, poll.Options{
		Bootstrap:        w.Addresses(),
		MetadataInterval: 5 * time.Second,
		OffsetsInterval:  interval,
		ConfigInterval:   5 * time.Minute,
		Settings:         history.NewSettings(interval),
		Search:           poll.DaemonSearch,
		Explain:          func(err error) error { return err },
		Logger:           logger,
	})
	rules, err := alerts.Parse([]byte(stallRule))
	require.NoError(w.t, err)

	registry := prometheus.NewRegistry()
	d.metrics = collector.New(model.NewLive(poller.Snapshot).Model, registry, collector.Options{})
	d.alerts = alerts.NewService(func() alerts.View { return d.metrics.View() }, alerts.ServiceOptions{
		Rules:       rules,
		ExternalURL: &url.URL{},
		Registerer:  registry,
		Logger:      logger,
	})
	keeper := NewKeeper(Options{
		Directory:  w.root,
		Brokers:    w.Addresses(),
		MaxAge:     DefaultMaxAge,
		Settings:   history.NewSettings(interval),
		Poller:     poller,
		Collector:  d.metrics,
		Alerts:     d.alerts,
		Archive:    w.archive,
		Registerer: registry,
		Logger:     logger,
	})
	if w.stall > 0 {
		keeper.disk <- struct{}{}
		time.AfterFunc(w.stall, func() { <-keeper.disk })
	}
	keeper.Restore()

	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { poller.Run(ctx) })
	running.Go(func() { keeper.Run(ctx) })
	running.Go(func() {
		if poller.AwaitFirstPolls(ctx) {
			d.alerts.Run(ctx)
		}
	})
	d.stop = func() {
		cancel()
		running.Wait()
	}
	w.t.Cleanup(d.stop)
	pass(5 * time.Second)
	return d
}

// runUntilStalled leaves the state of a daemon whose alert fires.
func (w *world) runUntilStalled() {
	d := w.start()
	pass(3 * time.Minute)
	require.True(w.t, d.fires())
	d.stop()
}

func (d *daemon) value(metric string) maybe.Of[float64] {
	var found maybe.Of[float64]
	isWanted := func(name string) bool { return name == metric }
	d.metrics.View().Select(isWanted, func(sample collector.Sample) { found = maybe.Known(sample.Value) })
	return found
}

func (d *daemon) success() float64 { return d.value("kafka_lookout_state_success").Or(-1) }

func (d *daemon) isStalled() bool { return d.value("kafka_consumergroup_stalled_partitions").Value > 0 }

func (d *daemon) fires() bool {
	return slices.ContainsFunc(d.alerts.Latest().Value.Alerts, alerts.Alert.Firing)
}
