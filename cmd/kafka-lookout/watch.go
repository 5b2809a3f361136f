package main

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/policy"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/probe"
	"example.com/kafka-lookout/internal/state"
	"example.com/kafka-lookout/internal/wait"
)

// Sources that are due together end within about this time, and should share one page.
const pageDelay = 250 * time.Millisecond

// watch is everything that runs for one cluster.
type watch struct {
	name      string
	policy    *policy.File
	poller    *poll.Poller
	collector *collector.Collector
	alerts    *alerts.Service
	positions *positions.Archive
	state     *state.Keeper
	// probe is nil unless it is enabled.
	probe *probe.Probe
}

func (d *daemon) newWatch(settings config.Cluster, rules *alerts.Rules) (*watch, error) {
	httpClient, err := d.settings.AlertmanagerClient()
	if err != nil {
		return nil, err
	}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	client, err := newClient(settings)
	if err != nil {
		return nil, err
	}
	logger := d.logger
	if settings.Name != "" {
		logger = logger.With("cluster", settings.Name)
	}
	policyFile, err := policy.Open(string(settings.PolicyFile), logger)
	if err != nil {
		return nil, err
	}
	registry := newRegistry()

	options := pollOptions(settings, poll.DaemonSearch, d.haste, logger)
	w := &watch{name: settings.Name, policy: policyFile, poller: poll.New(client, options)}
	live := model.NewLive(func() model.Snapshot { return w.poller.Snapshot().Under(w.policy.Version()) })
	w.collector = collector.New(live.Model, registry, collectorOptions(settings))
	w.alerts = alerts.NewService(func() alerts.View { return w.collector.View() }, alerts.ServiceOptions{
		Rules:         rules,
		Labels:        alertLabels(settings),
		ExternalURL:   d.settings.PublicURL(),
		Alertmanagers: d.settings.AlertmanagerUrls,
		Client:        httpClient,
		Changed:       w.poller.Changed(),
		Registerer:    registry,
		Logger:        logger,
	})
	w.positions = positions.NewArchive(settings.Brokers)
	w.state = state.NewKeeper(state.Options{
		Directory:  d.stateDirectory(),
		Name:       settings.Name,
		Brokers:    settings.Brokers,
		MaxAge:     state.DefaultMaxAge / time.Duration(d.haste),
		Settings:   options.Settings,
		Poller:     w.poller,
		Collector:  w.collector,
		Alerts:     w.alerts,
		Archive:    w.positions,
		Registerer: registry,
		Logger:     logger,
	})
	if !settings.Probe.Enabled {
		return w, nil
	}

	probePolicy, err := settings.Probe.Policy()
	if err != nil {
		return nil, err
	}
	w.probe = probe.New(client.NewPool(), probe.Options{
		Policy:     probePolicy,
		Interval:   time.Duration(settings.Probe.Interval),
		Cluster:    w.poller,
		Explain:    config.Explain,
		Registerer: registry,
		Logger:     logger,
	})
	return w, nil
}

func (d *daemon) stateDirectory() string {
	if !d.keepsState {
		return state.Off
	}
	return string(d.settings.StateDir)
}

func newRegistry() *prometheus.Registry {
	buildInfo := prometheus.NewGauge(prometheus.GaugeOpts{
		Name:        "kafka_lookout_build_info",
		Help:        "Always 1, with the version.",
		ConstLabels: prometheus.Labels{"version": version()},
	})
	buildInfo.Set(1)

	registry := prometheus.NewRegistry()
	registry.MustRegister(buildInfo)
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

func (w *watch) run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { w.poller.Run(ctx) })
	wg.Go(func() { w.policy.Follow(ctx) })
	wg.Go(func() { w.state.Run(ctx) })
	if !w.poller.AwaitFirstPolls(ctx) {
		return
	}

	wg.Go(func() { w.alerts.Run(ctx) })
	if w.probe != nil {
		wg.Go(func() { w.probe.Run(ctx) })
	}
	for wait.For(ctx, pageDelay) {
		w.collector.Prepare()
		select {
		case <-ctx.Done():
		case <-w.poller.Polled():
		}
	}
}
