package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
)

// clientFlags are those of every command that asks a cluster once.
type clientFlags struct {
	bootstrap string
	output    outputFormat
}

func (f *clientFlags) register(command *cobra.Command) {
	f.output = "text"
	command.Flags().StringVar(&f.bootstrap, "bootstrap-server", "", "brokers to connect to, as host:port,... (default LOOKOUT_BROKERS)")
	command.Flags().VarP(&f.output, "output", "o", "text or json")
}

// load reads the environment, and lets the flags win.
func (f *clientFlags) load() (config.Config, error) {
	settings, err := config.Load(config.Defaults())
	if err != nil {
		return settings, err
	}
	if f.bootstrap != "" {
		if err := settings.Cluster.Brokers.Set(f.bootstrap); err != nil {
			return settings, fmt.Errorf("--bootstrap-server: %w", err)
		}
	}
	if err := settings.Cluster.Validate(); err != nil {
		return settings, fmt.Errorf("%w, or use --bootstrap-server", err)
	}
	return settings, nil
}

type outputFormat string

func (o *outputFormat) String() string { return string(*o) }
func (o *outputFormat) Type() string   { return "format" }

func (o *outputFormat) Set(text string) error {
	if text != "text" && text != "json" {
		return fmt.Errorf("%q is neither text nor json", text)
	}
	*o = outputFormat(text)
	return nil
}

// report is a command's result, which encodes as JSON or prints for a person.
type report interface {
	print(*terminal)
}

func (o *outputFormat) write(w io.Writer, r report) error {
	if *o == "json" {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(r)
	}
	out := newTerminal(w)
	r.print(out)
	return out.Flush()
}
