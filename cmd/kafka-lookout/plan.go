package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"example.com/kafka-lookout/internal/poll"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/report"
)

type planCommand struct {
	clientFlags
	topics   []string
	factor   int
	throttle int64
}

func newPlanCommand() *cobra.Command {
	var c planCommand
	command := &cobra.Command{
		Use:   "plan",
		Short: "Write a reassignment that adds missing replicas, and the steps to apply it",
		Long: `Write to standard output the JSON that kafka-reassign-partitions takes, and to
standard error the steps to apply it. Nothing in the cluster is changed.

The plan keeps every existing replica, adds new ones over the racks, and evens
out the preferred leaders.`,
		Example: "  kafka-lookout plan --bootstrap-server kafka-1:9092 > plan.json",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	c.register(command)
	flags := command.Flags()
	flags.StringSliceVar(&c.topics, "topic", nil,
		"plan for the topic with this `NAME` (repeatable; default: the internal topics)")
	flags.IntVar(&c.factor, "replication-factor", 0, "replicas to reach (default 3, or the number of brokers if lower)")
	flags.Int64Var(&c.throttle, "throttle", 50_000_000, "the copy rate in the printed steps, in `BYTES` a second")
	return command
}

func (c *planCommand) run(cmd *cobra.Command, _ []string) error {
	badFactor := cmd.Flags().Changed("replication-factor") && c.factor < 1
	if badFactor || c.throttle < 1 {
		return errors.New("--replication-factor and --throttle must be at least 1")
	}
	conn, err := c.connect(poll.Search{})
	if err != nil {
		return err
	}
	defer conn.Close()

	m, err := conn.readTopics(cmd.Context())
	if err != nil {
		return err
	}
	p, err := plan.New(m, c.topics, c.factor)
	if err != nil {
		return fmt.Errorf("no plan: %w", err)
	}
	if err := p.WriteFile(cmd.OutOrStdout()); err != nil {
		return err
	}

	tools := plan.Tools{
		Bootstrap:  conn.settings.Brokers.String(),
		Properties: toolProperties(conn.settings),
		Throttle:   c.throttle,
	}
	return c.output.write(cmd.ErrOrStderr(), report.NewRepair(p, tools))
}

// toolProperties returns the file that Kafka's tools should log in with, or nothing on an open cluster.
func toolProperties(settings config.Cluster) string {
	if settings.ClientProperties != "" {
		// The steps are run in another directory.
		path, _ := filepath.Abs(string(settings.ClientProperties))
		return path
	}
	if settings.TLS != (config.TLS{}) || settings.SASL.Mechanism != "" {
		return "admin.properties"
	}
	return ""
}
