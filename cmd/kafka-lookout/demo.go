package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/simulator"
)

// How many times sooner than shipped the demo's alerts fire.
const demoHaste = 150

func newDemoCommand() *cobra.Command {
	var pause time.Duration
	command := &cobra.Command{
		Use: "demo", Short: "Watch a simulated cluster lose a broker", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			simulated, err := simulator.Start(simulator.Options{Brokers: 3, Racks: []string{"a", "b", "c"}, SessionTimeout: time.Second})
			if err != nil {
				return err
			}
			defer simulated.Close()
			s := newStory(simulated, newTerminal(cmd.OutOrStdout()), pause)
			d, err := newDemoDaemon(simulated.Addresses())
			if err != nil {
				return err
			}
			s.watch = d.watches[0].Cluster

			group, ctx := errgroup.WithContext(cmd.Context())
			group.Go(func() error { return d.run(ctx) })
			group.Go(func() error { s.makeTraffic(ctx); return nil })
			group.Go(func() error { return s.tell(ctx, fmt.Sprintf("http://%s/", d.listener.Addr())) })
			if err := group.Wait(); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		},
	}
	command.Flags().DurationVar(&pause, "pause", 10*time.Second, "how long to linger on each step")
	return command
}

func newDemoDaemon(brokers []string) (*daemon, error) {
	settings := config.Defaults()
	settings.ListenAddress = "127.0.0.1:9308"
	environment, err := config.Load(settings)
	if err != nil {
		return nil, err
	}
	// Only the address is taken: a simulated outage must page nobody.
	settings.ListenAddress = environment.ListenAddress
	watched, pace := &settings.Clusters[0], config.Interval(500*time.Millisecond)
	watched.Brokers, watched.MetadataInterval, watched.OffsetsInterval, watched.ConfigInterval = brokers, pace, pace, pace

	d, err := newDaemon(settings, func(process config.Process) (*alerts.Rules, error) {
		return alerts.Parse(alerts.Hasten(alerts.LinkRunbooks(alerts.Shipped(), process.PublicURL()), demoHaste))
	}, slog.New(slog.DiscardHandler))
	if err == nil {
		d.watches[0].Notice = "Demo: this cluster is simulated"
	}
	return d, err
}
