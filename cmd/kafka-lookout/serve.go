package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	toolkit "github.com/prometheus/exporter-toolkit/web"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/textfile"
	"example.com/kafka-lookout/internal/web"
)

const shutdownGrace = 2 * time.Second

// The daemon idles between polls, so some CPU is better spent than Go's default of twice the live heap.
const gcPercent = 60

func newServeCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: "Run the daemon", Long: "Run the daemon.\n\n" + environmentHelp(), Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(config.Defaults())
			if err != nil {
				return err
			}
			d, err := newDaemon(settings, loadRules, newLogger(settings.Process, cmd.ErrOrStderr()))
			if err != nil {
				return err
			}
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(gcPercent)
			}
			return d.run(cmd.Context())
		},
	}
}

func newLogger(settings config.Process, w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.LogLevel}
	if settings.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

type ruleLoader func(config.Process) (*alerts.Rules, error)

// daemon is the process: its port, its rules and a watch on each cluster.
type daemon struct {
	settings  config.Process
	loadRules ruleLoader
	logger    *slog.Logger
	listener  net.Listener
	watches   []*watch
}

func newDaemon(settings config.Config, loadRules ruleLoader, logger *slog.Logger) (*daemon, error) {
	rules, err := loadRules(settings.Process)
	if err != nil {
		return nil, err
	}
	d := &daemon{settings: settings.Process, loadRules: loadRules, logger: logger}
	for _, cluster := range settings.Clusters {
		w, err := newWatch(settings.Process, cluster, rules, logger)
		if err != nil && cluster.Name != "" {
			return nil, fmt.Errorf("cluster %s: %w", cluster.Name, err)
		} else if err != nil {
			return nil, err
		}
		d.watches = append(d.watches, w)
	}
	if err := toolkit.Validate(string(settings.WebConfigFile)); err != nil {
		return nil, fmt.Errorf("LOOKOUT_WEB_CONFIG_FILE: %w", textfile.WithoutValues(err))
	}
	if d.listener, err = net.Listen("tcp", string(settings.ListenAddress)); err != nil {
		return nil, fmt.Errorf("LOOKOUT_LISTEN_ADDRESS: %w", err)
	}
	return d, nil
}

func (d *daemon) run(ctx context.Context) error {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)

	d.logger.Info("Starting", "version", version())
	group, running := errgroup.WithContext(ctx)
	var clusters []web.Cluster
	for _, w := range d.watches {
		clusters = append(clusters, w.Cluster)
		group.Go(func() error { w.run(running); return nil })
	}
	server := web.NewServer(clusters, version())
	server.ErrorLog = slog.NewLogLogger(d.logger.Handler(), slog.LevelDebug) // Only what clients get wrong.
	group.Go(func() error {
		return toolkit.Serve(d.listener, server, &toolkit.FlagConfig{WebConfigFile: new(string(d.settings.WebConfigFile))}, d.logger)
	})
	for running.Err() == nil {
		select {
		case <-hangUps:
			d.reloadRules()
		case <-running.Done():
		}
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace)
	_ = server.Close()
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	d.logger.Info("Stopped")
	return nil
}

func (d *daemon) reloadRules() {
	rules, err := d.loadRules(d.settings)
	if err != nil {
		d.logger.Error("Reload refused; the old rules stay", "err", err)
		return
	}
	for _, w := range d.watches {
		w.Alerts.Reload(rules)
	}
	d.logger.Info("Rules reloaded")
}
