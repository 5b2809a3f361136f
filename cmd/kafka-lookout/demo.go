package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/demo"
)

const demoInterval = config.Interval(500 * time.Millisecond)

type demoCommand struct {
	pause time.Duration
}

func newDemoCommand() *cobra.Command {
	var c demoCommand
	command := &cobra.Command{
		Use:   "demo",
		Short: "Watch a simulated cluster lose a broker",
		Args:  cobra.NoArgs,
		RunE:  c.run,
	}
	command.Flags().DurationVar(&c.pause, "pause", 10*time.Second, "how long to linger on each step")
	return command
}

func (c *demoCommand) run(cmd *cobra.Command, _ []string) error {
	stage, err := demo.StartStage()
	if err != nil {
		return err
	}
	defer stage.Close()
	directory, err := os.MkdirTemp("", "kafka-lookout-demo")
	if err != nil {
		return err
	}
	defer os.RemoveAll(directory)
	policyFile := filepath.Join(directory, "policy.yml")
	if err := os.WriteFile(policyFile, []byte(demo.Policy), 0o600); err != nil {
		return err
	}

	d, err := newDemoDaemon(stage.Addresses(), policyFile)
	if err != nil {
		return err
	}

	story := demo.Story{
		Stage:      stage,
		View:       d.watches[0].collector.View,
		Evaluation: d.watches[0].alerts.Latest,
		URL:        fmt.Sprintf("http://%s/", d.listener.Addr()),
		Pause:      c.pause,
	}
	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error { return d.run(ctx) })
	group.Go(func() error { return stage.MakeTraffic(ctx) })
	group.Go(func() error { return story.Tell(ctx, cmd.OutOrStdout()) })
	if err := group.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func newDemoDaemon(brokers []string, policyFile string) (*daemon, error) {
	settings := config.Defaults()
	settings.ListenAddress = "127.0.0.1:9308"
	environment, err := config.Load(settings)
	if err != nil {
		return nil, err
	}
	// Only the address is taken: a simulated outage must page nobody.
	settings.ListenAddress = environment.ListenAddress

	watched := &settings.Clusters[0]
	watched.Brokers = brokers
	watched.PolicyFile = config.Text(policyFile)
	watched.MetadataInterval = demoInterval
	watched.OffsetsInterval = demoInterval
	watched.ConfigInterval = demoInterval

	return newDaemon(settings, daemonOptions{
		loadRules: loadDemoRules,
		haste:     demo.ThresholdHaste,
		notice:    "Demo: this cluster is simulated",
		logger:    slog.New(slog.DiscardHandler),
	})
}

func loadDemoRules(settings config.Process) (*alerts.Rules, error) {
	linked := alerts.LinkRunbooks(alerts.Shipped(), settings.PublicURL())
	return alerts.Parse(alerts.Hasten(linked, demo.AlertHaste))
}
