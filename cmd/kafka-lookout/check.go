package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/wait"
)

const waitInterval = 2 * time.Second

// judgement is a report with a verdict.
type judgement interface {
	report
	outcome() verdict
	headline() string
}

func newCheckCommand() *cobra.Command {
	var (
		flags    clientFlags
		loss     lossFlags
		patience time.Duration
	)
	command := &cobra.Command{
		Use: "check", Short: "Poll once and say what is wrong, or whether brokers can be stopped",
		Long: `Poll once and say what is wrong, worst first.
Exit 0 healthy, 1 warnings, 2 critical, 3 could not tell.

With --without-broker or --without-rack, say instead what that loss would hit.
Exit 0 safe, 2 not safe, 3 could not tell.`,
		Example: "  kafka-lookout check --bootstrap-server kafka-1:9092\n  kafka-lookout check --without-broker 2 --wait 10m && systemctl restart kafka",
		Args:    cobra.NoArgs, Annotations: map[string]string{givesVerdict: "true"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := flags.connect()
			if err != nil {
				return err
			}
			defer s.Close()
			rules, err := loadRules(s.process)
			if err != nil {
				return err
			}
			result, err := awaitHealthy(cmd.Context(), patience, cmd.ErrOrStderr(), func(ctx context.Context) (judgement, error) {
				if loss.given() {
					return newGateReport(s.Once(ctx, risk.GateSources()...), loss)
				}
				return newHealthReport(ctx, s, rules, flags.output), nil
			})
			if err != nil {
				return err
			}
			if err := flags.output.write(cmd.OutOrStdout(), result); err != nil {
				return err
			}
			return result.outcome()
		},
	}
	flags.register(command)
	command.Flags().Int32SliceVar(&loss.brokers, "without-broker", nil, "predict the loss of the broker with this `ID` (repeatable)")
	command.Flags().StringArrayVar(&loss.racks, "without-rack", nil, "predict the loss of the rack with this `NAME` (repeatable)")
	command.Flags().DurationVar(&patience, "wait", 0, "poll for up to this long until the answer is safe")
	return command
}

// awaitHealthy judges until the verdict is healthy or the time is up, and at least once.
func awaitHealthy(ctx context.Context, patience time.Duration, progress io.Writer, judge func(context.Context) (judgement, error)) (judgement, error) {
	start, shown, shownAt := time.Now(), "", time.Time{}
	for {
		result, err := judge(ctx)
		if ctx.Err() != nil {
			return nil, errors.New("interrupted")
		}
		left := patience - time.Since(start)
		if err != nil || result.outcome() == healthy || left <= 0 {
			return result, err
		}
		if line := cluster.Printable(result.headline()); line != shown || time.Since(shownAt) > 30*time.Second {
			fmt.Fprintf(progress, "Waiting, %s left. %s\n", left.Round(time.Second), line)
			shown, shownAt = line, time.Now()
		}
		wait.For(ctx, min(left, waitInterval)) // The next round notices an interruption.
	}
}
