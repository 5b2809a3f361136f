package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
)

func newPlanCommand() *cobra.Command {
	var (
		flags    clientFlags
		topics   []string
		factor   int
		throttle int64
	)
	command := &cobra.Command{
		Use: "plan", Short: "Write a reassignment that adds missing replicas, and the steps to apply it",
		Long: `Write to standard output the JSON that kafka-reassign-partitions takes, and to
standard error the steps to apply it. Nothing in the cluster is changed.

The plan keeps every existing replica, adds new ones over the racks, and evens
out the preferred leaders.`,
		Example: "  kafka-lookout plan --bootstrap-server kafka-1:9092 > plan.json", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("replication-factor") && factor < 1 || throttle < 1 {
				return errors.New("--replication-factor and --throttle must be at least 1")
			}
			s, err := flags.connect()
			if err != nil {
				return err
			}
			defer s.Close()
			snapshot := s.Once(cmd.Context(), cluster.SourceBrokers, cluster.SourceConfigs)
			if snapshot.Topology == nil {
				return cmp.Or(snapshot.Source(cluster.SourceMetadata).Err, errors.New("interrupted"))
			}
			if silent := snapshot.SilentBrokers(); len(silent) > 0 {
				return fmt.Errorf("no plan: %s", silent[0])
			}
			plan, err := risk.NewPlan(snapshot.State, topics, factor)
			if err != nil {
				return fmt.Errorf("no plan: %w", err)
			}
			if err := writeReassignment(cmd.OutOrStdout(), plan.Moves); err != nil {
				return err
			}
			return flags.output.write(cmd.ErrOrStderr(), newRepair(plan, s.settings, throttle))
		},
	}
	flags.register(command)
	command.Flags().StringSliceVar(&topics, "topic", nil, "plan for the topic with this `NAME` (repeatable; default: the internal topics)")
	command.Flags().IntVar(&factor, "replication-factor", 0, "replicas to reach (default 3, or the number of brokers if lower)")
	command.Flags().Int64Var(&throttle, "throttle", 50_000_000, "the copy rate in the printed steps, in `BYTES` a second")
	return command
}

// writeReassignment puts each partition on its own line, for people to review.
func writeReassignment(w io.Writer, moves []risk.Move) error {
	out := bufio.NewWriter(w)
	fmt.Fprint(out, `{"version":1,"partitions":[`)
	for i, move := range moves {
		if i > 0 {
			fmt.Fprint(out, ",")
		}
		line, _ := json.Marshal(move) // A name and numbers always encode.
		fmt.Fprintf(out, "\n  %s", line)
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}
