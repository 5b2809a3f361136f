package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/kafka-lookout/internal/config"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/state"
)

type offsetsCommand struct {
	clientFlags
	groups []string
	lost   bool
	at     string
	url    string
}

func newOffsetsCommand() *cobra.Command {
	var c offsetsCommand
	command := &cobra.Command{
		Use:   "offsets",
		Short: "Write the groups' saved positions, and the steps to put them back",
		Long: `Write to standard output the CSV that kafka-consumer-groups.sh --reset-offsets
--from-file takes, and to standard error the steps to apply it.

The positions come from the daemon's LOOKOUT_STATE_DIR, whether it runs or not,
or from the daemon at --url. Kafka is not asked, and nothing is changed.`,
		Example: `  kafka-lookout offsets --lost > offsets.csv
  kafka-lookout offsets --group billing --at '2026-03-01 14:30' > offsets.csv`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	c.register(command)
	flags := command.Flags()
	flags.StringArrayVar(&c.groups, "group", nil, "only the group with this `NAME` (repeatable; default: all)")
	flags.BoolVar(&c.lost, "lost", false, "the positions from before __consumer_offsets lost them")
	flags.StringVar(&c.at, "at", "",
		"the last positions up to this `TIME`: RFC 3339, a local date and time, or a duration ago such as 90m")
	flags.StringVar(&c.url, "url", "", "ask the daemon at this `URL`, such as http://lookout:9308")
	flags.Lookup("bootstrap-server").Usage = "the brokers in the printed steps (default: the daemon's)"
	flags.Lookup("command-config").Usage = "the client.properties `FILE` in the printed steps"
	flags.Lookup("cluster").Usage = "the `NAME` of one of LOOKOUT_CLUSTERS or, without --url, a cluster ID"
	return command
}

func (c *offsetsCommand) run(cmd *cobra.Command, _ []string) error {
	if cmd.Flags().Changed("at") && c.at == "" {
		return errors.New("--at is empty") // An unset variable in a script must not get the latest positions.
	}
	query, err := positions.NewQuery(c.groups, c.lost, c.at, time.Now())
	if err != nil {
		return err
	}
	settings, err := config.Load(config.Defaults())
	if err != nil {
		return err
	}
	answer, err := c.find(cmd.Context(), settings.Process, query)
	if err != nil {
		return err
	}

	if err := answer.WriteCSV(cmd.OutOrStdout()); err != nil {
		return err
	}
	reset := report.NewReset(answer, c.tools(settings, answer), time.Now())
	if err := c.output.write(cmd.ErrOrStderr(), reset); err != nil {
		return err
	}
	if len(reset.Positions) == 0 {
		return errAlreadyReported
	}
	return nil
}

func (c *offsetsCommand) find(
	ctx context.Context, settings config.Process, query positions.Query,
) (*positions.Answer, error) {
	if c.url != "" {
		return positions.FindRemote(ctx, c.url, c.cluster, query)
	}
	root, err := state.Root(string(settings.StateDir))
	if err != nil {
		return nil, fmt.Errorf("%w; --url asks a running daemon instead", err)
	}
	return positions.FindSaved(root, c.cluster, query)
}

func (c *offsetsCommand) tools(all config.Config, answer *positions.Answer) plan.Tools {
	// The environment may be a mere operator's, and not know the cluster.
	settings, _ := c.chooseCluster(all)
	if c.properties != "" {
		settings.ClientProperties = config.Text(c.properties)
	}
	return plan.Tools{
		Bootstrap:  cmp.Or(c.bootstrap, strings.Join(answer.Brokers, ","), "BROKER"),
		Properties: toolProperties(settings),
	}
}
