package main

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/probe"
	"example.com/kafka-lookout/internal/wait"
	"example.com/kafka-lookout/internal/web"
)

// watch is everything that runs for one cluster.
type watch struct {
	web.Cluster
	poller *poll.Poller
	// probe is nil unless it is enabled.
	probe *probe.Probe
}

func newWatch(process config.Process, settings config.Cluster, rules *alerts.Rules, logger *slog.Logger) (*watch, error) {
	httpClient, err := process.AlertmanagerClient()
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "kafka_lookout_build_info", Help: "Always 1, with the version.", ConstLabels: prometheus.Labels{"version": version()},
		}, func() float64 { return 1 }))

	if err := settings.Validate(); err != nil {
		return nil, err
	}
	client, err := newClient(settings)
	if err != nil {
		return nil, err
	}
	if settings.Name != "" {
		logger = logger.With("cluster", settings.Name)
	}
	w := &watch{Cluster: web.Cluster{Name: settings.Name}, poller: newPoller(client, settings, logger)}
	if settings.Probe.Enabled {
		policy, err := settings.Probe.Policy()
		if err != nil {
			return nil, err
		}
		w.probe = probe.New(client.NewPool(), probe.Options{
			Policy: policy, Interval: time.Duration(settings.Probe.Interval), Cluster: polledCluster{poller: w.poller}, Registerer: registry, Logger: logger,
			Explain: config.Explain,
		})
	}
	w.Collector = newCollector(settings, w.poller.Snapshot, registry)
	w.Alerts = alerts.NewService(func() alerts.Metrics { return w.Collector.View() }, alerts.ServiceOptions{
		Rules: rules, Labels: alertLabels(settings), ExternalURL: process.PublicURL(),
		Alertmanagers: process.AlertmanagerUrls, Client: httpClient, Registerer: registry, Logger: logger,
	})
	return w, nil
}

func (w *watch) run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() { w.poller.Run(ctx) })
	// Before the first polls, the rules would see an outage and the probe no brokers.
	startTheRest := sync.OnceFunc(func() {
		wg.Go(func() { w.Alerts.Run(ctx) })
		if w.probe != nil {
			wg.Go(func() { w.probe.Run(ctx) })
		}
	})
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.poller.Polled():
		}
		if w.poller.Snapshot().Ready(cluster.SourceMetadata, cluster.SourceBrokers, cluster.SourceConfigs, cluster.SourceOffsets) {
			startTheRest()
		}
		// Sources that are due together end at about the same time, and should share one page.
		if wait.For(ctx, 250*time.Millisecond) {
			w.Collector.Prepare()
		}
	}
}

// polledCluster shows the probe what the poller knows.
type polledCluster struct {
	poller *poll.Poller
}

func (c polledCluster) Topology() *cluster.Topology { return c.poller.Snapshot().Topology }

func (c polledCluster) AnyBroker() (cluster.Broker, bool) { return c.poller.Snapshot().AnyBroker() }

func newClient(settings config.Cluster) (*kafka.Client, error) {
	security, err := settings.Security()
	return kafka.NewClient(security), err
}

func newPoller(client *kafka.Client, settings config.Cluster, logger *slog.Logger) *poll.Poller {
	return poll.New(client, poll.Options{
		Bootstrap: settings.Brokers, Logger: logger, MetadataInterval: time.Duration(settings.MetadataInterval),
		OffsetsInterval: time.Duration(settings.OffsetsInterval), ConfigInterval: time.Duration(settings.ConfigInterval), Explain: config.Explain,
	})
}

func newCollector(settings config.Cluster, snapshot func() *cluster.Snapshot, registry prometheus.Gatherer) *collector.Collector {
	return collector.New(snapshot, registry, collector.Options{
		Topics:           collector.Filter{Include: settings.TopicInclude.Regexp(), Exclude: settings.TopicExclude.Regexp()},
		Groups:           collector.Filter{Include: settings.GroupInclude.Regexp(), Exclude: settings.GroupExclude.Regexp()},
		PartitionMetrics: bool(settings.PartitionMetrics), ReplicationChecks: bool(settings.ReplicationChecks),
	})
}

// alertLabels names the cluster as the instance. The daemon's own host name
// changes with each new container, which would make every alert a new one.
func alertLabels(settings config.Cluster) map[string]string {
	labels := map[string]string{"job": alerts.Job, "instance": slices.Min(settings.Brokers)}
	maps.Copy(labels, settings.AlertLabels)
	return labels
}
