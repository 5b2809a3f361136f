package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	toolkit "github.com/prometheus/exporter-toolkit/web"
	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/textfile"
	"example.com/kafka-lookout/internal/web"
)

const shutdownGrace = 2 * time.Second

// daemonOptions holds what differs between the real daemon and the demo's.
type daemonOptions struct {
	loadRules func(config.Process) (*alerts.Rules, error)
	haste     int
	notice    string
	logger    *slog.Logger
	// keepsState is false for the demo, which must leave nothing on disk.
	keepsState bool
}

// daemon is the process: its port, its rules and a watch on each cluster.
type daemon struct {
	daemonOptions
	settings config.Process
	listener net.Listener
	watches  []*watch
}

func newDaemon(settings config.Config, options daemonOptions) (*daemon, error) {
	d := &daemon{daemonOptions: options, settings: settings.Process}
	rules, err := d.loadRules(d.settings)
	if err != nil {
		return nil, err
	}

	for _, cluster := range settings.Clusters {
		w, err := d.newWatch(cluster, rules)
		if err != nil && cluster.Name != "" {
			return nil, fmt.Errorf("cluster %s: %w", cluster.Name, err)
		}
		if err != nil {
			return nil, err
		}
		d.watches = append(d.watches, w)
	}

	if err := toolkit.Validate(string(settings.WebConfigFile)); err != nil {
		return nil, fmt.Errorf("LOOKOUT_WEB_CONFIG_FILE: %w", textfile.WithoutValues(err))
	}
	d.listener, err = net.Listen("tcp", string(settings.ListenAddress))
	if err != nil {
		return nil, fmt.Errorf("LOOKOUT_LISTEN_ADDRESS: %w", err)
	}
	return d, nil
}

func (d *daemon) run(ctx context.Context) error {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)

	d.logger.Info("Starting", "version", version())
	d.restore()
	group, running := errgroup.WithContext(ctx)
	for _, w := range d.watches {
		group.Go(func() error {
			w.run(running)
			return nil
		})
	}
	server := d.newServer()
	group.Go(func() error {
		flags := &toolkit.FlagConfig{WebConfigFile: new(string(d.settings.WebConfigFile))}
		return toolkit.Serve(d.listener, server, flags, d.logger)
	})

	for running.Err() == nil {
		select {
		case <-hangUps:
			d.reloadRules()
			d.reloadPolicies()
		case <-running.Done():
		}
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace)
	_ = server.Close()
	err := group.Wait()
	if ctx.Err() == nil {
		return err // Nobody asked us to stop, so the server failed.
	}
	d.logger.Info("Stopped")
	return nil
}

// restore comes before serving: a scrape without the held series would end Prometheus's waits.
func (d *daemon) restore() {
	var wg sync.WaitGroup
	for _, w := range d.watches {
		wg.Go(w.state.Restore)
	}
	wg.Wait()
}

func (d *daemon) newServer() *http.Server {
	clusters := make([]web.Cluster, len(d.watches))
	for i, w := range d.watches {
		clusters[i] = web.Cluster{
			Name:       w.name,
			Collector:  w.collector,
			Evaluation: w.alerts.Latest,
			Positions:  w.positions,
			Notice:     d.notice,
		}
	}
	server := web.NewServer(clusters, version())
	server.ErrorLog = slog.NewLogLogger(d.logger.Handler(), slog.LevelDebug) // Only what clients get wrong.
	return server
}

func (d *daemon) reloadPolicies() {
	for _, w := range d.watches {
		w.policy.Reload()
	}
}

func (d *daemon) reloadRules() {
	rules, err := d.loadRules(d.settings)
	if err != nil {
		d.logger.Error("Reload refused; the old rules stay", "err", err)
		return
	}
	for _, w := range d.watches {
		w.alerts.Reload(rules)
	}
	d.logger.Info("Rules reloaded")
}
