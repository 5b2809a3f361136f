package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/web"
)

const shutdownGrace = 2 * time.Second

func newServeCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: "Run the daemon", Long: "Run the daemon.\n\n" + environmentHelp(), Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(config.Defaults())
			if err != nil {
				return err
			}
			if err := settings.Cluster.Validate(); err != nil {
				return err
			}
			d, err := newDaemon(settings, loadRules, newLogger(settings.Process, cmd.ErrOrStderr()))
			if err != nil {
				return err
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

// daemon is the process: its port, its rules and the watch on its cluster.
type daemon struct {
	settings  config.Process
	loadRules ruleLoader
	logger    *slog.Logger
	listener  net.Listener
	watch     *watch
}

func newDaemon(settings config.Config, loadRules ruleLoader, logger *slog.Logger) (*daemon, error) {
	rules, err := loadRules(settings.Process)
	if err != nil {
		return nil, err
	}
	w, err := newWatch(settings.Process, settings.Cluster, rules, logger)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", string(settings.ListenAddress))
	if err != nil {
		return nil, fmt.Errorf("LOOKOUT_LISTEN_ADDRESS: %w", err)
	}
	return &daemon{settings.Process, loadRules, logger, listener, w}, nil
}

func (d *daemon) run(ctx context.Context) error {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)

	server := web.NewServer(d.watch.Cluster, version())
	d.logger.Info("Listening", "address", d.listener.Addr().String(), "version", version())
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(d.listener) })
	group.Go(func() error { d.watch.run(running); return nil })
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
	d.watch.Alerts.Reload(rules)
	d.logger.Info("Rules reloaded")
}
