package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
)

// The daemon idles between polls, so some CPU is better spent than Go's default of twice the live heap.
const gcPercent = 60

func newServeCommand(name string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: "Run the daemon",
		Long:  "Run the daemon.\n\n" + environmentHelp(),
		Args:  cobra.NoArgs,
		RunE:  runServe,
	}
}

func runServe(cmd *cobra.Command, _ []string) error {
	settings, err := config.Load(config.Defaults())
	if err != nil {
		return err
	}
	d, err := newDaemon(settings, daemonOptions{
		loadRules:  loadRules,
		haste:      testHaste(),
		keepsState: true,
		logger:     settings.Logger(cmd.ErrOrStderr()),
	})
	if err != nil {
		return err
	}

	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	return d.run(cmd.Context())
}
