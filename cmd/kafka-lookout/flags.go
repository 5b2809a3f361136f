package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/poll"
)

// clientFlags are those of every command that asks a cluster once.
type clientFlags struct {
	bootstrap, properties, cluster string
	output                         outputFormat
}

func (f *clientFlags) register(command *cobra.Command) {
	f.output = "text"
	command.Flags().StringVar(&f.bootstrap, "bootstrap-server", "", "brokers to connect to, as host:port,... (default LOOKOUT_BROKERS)")
	command.Flags().StringVar(&f.properties, "command-config", "", "a client.properties `FILE` with the TLS and SASL settings (default LOOKOUT_CLIENT_PROPERTIES)")
	command.Flags().StringVar(&f.cluster, "cluster", "", "the `NAME` of one of LOOKOUT_CLUSTERS")
	command.Flags().VarP(&f.output, "output", "o", "text or json")
}

// session is one command's view of one cluster. Close it when done.
type session struct {
	*poll.Poller
	client   *kafka.Client
	process  config.Process
	settings config.Cluster
}

// connect reads the environment, and lets the flags win.
func (f *clientFlags) connect() (*session, error) {
	all, err := config.Load(config.Defaults())
	if err != nil {
		return nil, err
	}
	chosen := slices.IndexFunc(all.Clusters, func(c config.Cluster) bool { return c.Name == f.cluster || f.cluster == "" && len(all.Clusters) == 1 })
	if chosen < 0 {
		return nil, fmt.Errorf("--cluster must be one of LOOKOUT_CLUSTERS, which has %q", all.Process.Clusters)
	}
	s := &session{process: all.Process, settings: all.Clusters[chosen]}
	s.settings.ClientProperties = cmp.Or(config.Text(f.properties), s.settings.ClientProperties)
	if f.bootstrap != "" {
		if err := s.settings.Brokers.Set(f.bootstrap); err != nil {
			return nil, fmt.Errorf("--bootstrap-server: %w", err)
		}
	}
	if err := s.settings.Validate(); err != nil {
		return nil, fmt.Errorf("%w, or use --bootstrap-server", err)
	}
	if s.client, err = newClient(s.settings); err != nil {
		return nil, err
	}
	s.Poller = newPoller(s.client, s.settings, slog.New(slog.DiscardHandler))
	return s, nil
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
