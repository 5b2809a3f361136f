package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/text"
	"example.com/kafka-lookout/internal/wait"
)

const (
	// With --wait, the cluster is judged this often, and the same progress is shown at most this often.
	judgeInterval    = 2 * time.Second
	progressInterval = 30 * time.Second

	// By default a consumer commits every 5 seconds, and a Streams application every 30.
	commitPause         = 6 * time.Second
	mostFurtherReadings = 6
)

type checkCommand struct {
	clientFlags
	loss    lossFlags
	policy  policyFlags
	timeout time.Duration
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	command := &cobra.Command{
		Use:   "check",
		Short: "Say what is wrong, or whether brokers can be stopped",
		Long: `Say what is wrong, worst first. Where that depends on whether a group is
moving, it reads the cluster again, for up to 36 seconds.
Exit 0 healthy, 1 warnings, 2 critical, 3 could not tell.
It goes by the policy in LOOKOUT_POLICY_FILE, as the daemon does.

With --without-broker or --without-rack, say instead what that loss would hit.
It is safe only if every other broker and controller answers and has caught up,
in two readings. --wait gives up at once on what waiting cannot mend.
Exit 0 safe, 2 not safe, 3 could not tell.`,
		Example: `  kafka-lookout check --bootstrap-server kafka-1:9092
  kafka-lookout check --without-broker 2 --wait 10m && systemctl restart kafka`,
		Args:        cobra.NoArgs,
		Annotations: map[string]string{givesVerdict: "true"},
		RunE:        c.run,
	}
	c.register(command)
	c.loss.register(command)
	c.policy.register(command)
	command.Flags().DurationVar(&c.timeout, "wait", 0, "poll for up to this long until the answer is safe")
	return command
}

func (c *checkCommand) run(cmd *cobra.Command, _ []string) error {
	search := poll.CommandSearch
	if c.loss.given() {
		search = poll.Search{} // What a loss would break does not depend on any backlog.
	}
	conn, err := c.connect(search)
	if err != nil {
		return err
	}
	defer conn.Close()
	conn.policy, err = c.policy.load(conn.settings)
	if err != nil {
		return err
	}
	rules, err := loadRules(conn.process)
	if err != nil {
		return err
	}

	judge := func(ctx context.Context) (judged, error) {
		if c.loss.given() {
			return c.judgeLoss(ctx, conn)
		}
		return judged{Judgement: c.watchHealth(ctx, conn, rules)}, nil
	}
	result, err := awaitHealthy(cmd.Context(), c.timeout, cmd.ErrOrStderr(), judge)
	if err != nil {
		return err
	}
	if err := c.output.write(cmd.OutOrStdout(), result); err != nil {
		return err
	}
	return verdictError{verdict: result.Outcome()}
}

// watchHealth reads again if the result depends on whether a group is moving,
// and gives a group that commits seldom the time to show it.
func (c *checkCommand) watchHealth(ctx context.Context, conn *connection, rules *alerts.Rules) report.Judgement {
	health := c.judgeHealth(ctx, conn, rules)
	readAgain := health.ConcernsConsumers()
	for range mostFurtherReadings {
		if !readAgain || !wait.For(ctx, commitPause/time.Duration(testHaste())) {
			break
		}
		health = c.judgeHealth(ctx, conn, rules)
		readAgain = health.WorthWaiting()
	}
	return health
}

func (c *checkCommand) judgeHealth(ctx context.Context, conn *connection, rules *alerts.Rules) *report.Health {
	m := conn.read(ctx)
	onlyModel := func() *model.Model { return m }
	view := collector.New(onlyModel, prometheus.NewRegistry(), collectorOptions(conn.settings)).View()
	if c.policy.owner != "" {
		view = view.OfOwner(c.policy.owner)
	}

	evaluator := alerts.NewEvaluator(rules.ForOnePoll(), alertLabels(conn.settings), conn.process.PublicURL())
	err := evaluator.Evaluate(ctx, view, time.Now())
	evaluation := alerts.Evaluation{Alerts: evaluator.Alerts(), Err: err}
	if c.policy.owner != "" {
		evaluation.Alerts = report.AlertsFor(c.policy.owner, view, evaluation.Alerts)
	}

	hits := report.HitsPrinted
	if c.output == jsonOutput {
		hits = math.MaxInt
	}
	return report.NewHealth(view, evaluation, rules.NeedingHistory(), hits)
}

// judged is the outcome of one round.
type judged struct {
	report.Judgement
	// lasting is set if no later round can be healthy unless somebody acts.
	lasting bool
}

// awaitHealthy judges until the verdict is healthy or lasting, or the time is up, and at least once.
func awaitHealthy(
	ctx context.Context,
	timeout time.Duration,
	progress io.Writer,
	judge func(context.Context) (judged, error),
) (report.Judgement, error) {
	deadline := time.Now().Add(timeout)
	var shown string
	var shownAt time.Time
	for {
		result, err := judge(ctx)
		if ctx.Err() != nil {
			return nil, errInterrupted
		}
		left := time.Until(deadline)
		if err != nil || result.Outcome() == report.Healthy || result.lasting || left <= 0 {
			return result.Judgement, err
		}

		headline := text.Printable(result.Headline())
		if headline != shown || time.Since(shownAt) > progressInterval {
			fmt.Fprintf(progress, "Waiting, %s left. %s\n", left.Round(time.Second), headline)
			shown = headline
			shownAt = time.Now()
		}
		wait.For(ctx, min(left, judgeInterval)) // The next round notices an interruption.
	}
}
