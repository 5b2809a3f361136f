// Command kafka-lookout watches Apache Kafka: it says what is broken, what the
// next broker loss will break, and how to fix it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/text"
)

// givesVerdict is the annotation of a command whose exit code is a verdict.
const givesVerdict = "verdict"

// verdictError ends a command that has printed its report, and only sets the exit code.
type verdictError struct {
	verdict report.Verdict
}

func (e verdictError) Error() string { return string(e.verdict) }

// errAlreadyReported ends a command whose report has said why it failed.
var errAlreadyReported = errors.New("failed")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if outcome, isVerdict := errors.AsType[verdictError](err); isVerdict {
		return outcome.verdict.ExitCode()
	}
	if errors.Is(err, errAlreadyReported) {
		return 1
	}

	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(stderr, "kafka-lookout:", text.Printable(strings.TrimSpace(line)))
	}
	if command.Annotations[givesVerdict] != "" {
		return report.Unknown.ExitCode() // For these commands, 1 would mean "only warnings".
	}
	return 1
}

func newRootCommand() *cobra.Command {
	root := newServeCommand("kafka-lookout")
	root.Short = "A Prometheus exporter and alerting service for Apache Kafka"
	root.Long = root.Short + ".\nWithout a command it runs the daemon, like `serve`.\n\n" + environmentHelp()
	root.Version = version()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.Args = nil // So that cobra suggests a command for a misspelt one.
	root.AddCommand(
		newServeCommand("serve"),
		newDemoCommand(),
		newCheckCommand(),
		newPlanCommand(),
		newOffsetsCommand(),
		newAuditCommand(),
		newPolicyCommand(),
		newRulesCommand(),
		newVersionCommand(),
		newHealthCheckCommand(),
	)
	return root
}

func environmentHelp() string {
	help := []string{"Environment:"}
	for _, variable := range config.Variables() {
		setting := variable.Name
		if variable.Default != "" {
			setting += "=" + variable.Default
		}
		help = append(help, "  "+setting, "      "+variable.Meaning)
	}
	return strings.Join(help, "\n")
}
