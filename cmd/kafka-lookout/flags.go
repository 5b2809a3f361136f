package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/text"
)

// clientFlags are those of every command that asks a cluster once.
type clientFlags struct {
	bootstrap  string
	properties string
	cluster    string
	output     outputFormat
}

func (f *clientFlags) register(command *cobra.Command) {
	f.output = textOutput
	flags := command.Flags()
	flags.StringVar(&f.bootstrap, "bootstrap-server", "",
		"brokers to connect to, as host:port,... (default LOOKOUT_BROKERS)")
	flags.StringVar(&f.properties, "command-config", "",
		"a client.properties `FILE` with the TLS and SASL settings (default LOOKOUT_CLIENT_PROPERTIES)")
	flags.StringVar(&f.cluster, "cluster", "", "the `NAME` of one of LOOKOUT_CLUSTERS")
	flags.VarP(&f.output, "output", "o", "text or json")
}

type outputFormat string

const (
	textOutput outputFormat = "text"
	jsonOutput outputFormat = "json"
)

func (o *outputFormat) String() string { return string(*o) }

func (o *outputFormat) Type() string { return "format" }

func (o *outputFormat) Set(name string) error {
	format := outputFormat(name)
	if format != textOutput && format != jsonOutput {
		return fmt.Errorf("%q is neither text nor json", name)
	}
	*o = format
	return nil
}

func (o *outputFormat) write(w io.Writer, r report.Report) error {
	if *o == jsonOutput {
		return text.WriteJSON(w, r, "  ")
	}
	terminal := report.NewTerminal(w)
	r.Print(terminal)
	return terminal.Flush()
}
