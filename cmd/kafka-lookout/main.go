// Command kafka-lookout watches Apache Kafka: it says what is broken, what the
// next broker loss will break, and how to fix it.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/config"
)

// releaseVersion is set by the linker for a release.
var releaseVersion string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newServeCommand("kafka-lookout")
	root.Short = "A Prometheus exporter and alerting service for Apache Kafka"
	root.Long = root.Short + ".\nWithout a command it runs the daemon, like `serve`.\n\n" + environmentHelp()
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Args = nil // So that cobra suggests a command for a misspelt one.
	root.AddCommand(newServeCommand("serve"), newDemoCommand(), newCheckCommand(), newPlanCommand(), newAuditCommand(), newRulesCommand(), newVersionCommand(), newHealthCheckCommand())
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if outcome, ok := errors.AsType[verdict](err); ok {
		return int(outcome)
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(stderr, "kafka-lookout:", cluster.Printable(strings.TrimSpace(line)))
	}
	if command.Annotations[givesVerdict] != "" {
		return int(unknown) // For these commands, 1 would mean "only warnings".
	}
	return 1
}

func environmentHelp() string {
	help := []string{"Environment:"}
	for _, variable := range config.Variables() {
		if variable.Default != "" {
			variable.Name += "=" + variable.Default
		}
		help = append(help, "  "+variable.Name, "      "+variable.Meaning)
	}
	return strings.Join(help, "\n")
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); releaseVersion == "" && ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return cmp.Or(releaseVersion, "dev")
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), "kafka-lookout", version()) },
	}
}
