package demo

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/plan"
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/text"
	"example.com/kafka-lookout/internal/wait"
)

// The broker that holds the offsets topic.
const lostBroker = 1

// Story plays the outage. What it reports comes from the daemon, not from the script.
type Story struct {
	Stage      Stage
	View       func() *collector.View
	Evaluation func() maybe.Of[alerts.Evaluation]
	// URL is the daemon's status page.
	URL string
	// Pause is how long to linger on each step.
	Pause time.Duration

	out *report.Terminal
}

// Tell plays every step, and narrates it.
func (s *Story) Tell(ctx context.Context, w io.Writer) error {
	s.out = report.NewTerminal(w)
	s.out.Linef("This cluster is simulated. The daemon is real, with its alerts %d times quicker.", AlertHaste)
	s.out.Linef("Status page: %s   Metrics: %smetrics", s.URL, s.URL)

	steps := []func(context.Context) error{s.atRisk, s.brokerLost, s.groupsHalted, s.repaired, s.objectiveMissed, s.end}
	for _, step := range steps {
		s.out.Blank()
		if err := step(ctx); err != nil {
			return err
		}
		if err := s.out.Flush(); err != nil {
			return err
		}
		if !wait.For(ctx, s.Pause) {
			return ctx.Err()
		}
	}
	return nil
}

func (s *Story) atRisk(ctx context.Context) error {
	s.out.Linef("1. Healthy, but at risk. Topics have three replicas; %s has one, on broker 1.", cluster.OffsetsTopic)
	if err := s.showFiring(ctx, "KafkaInternalTopicLowReplication"); err != nil {
		return err
	}
	s.showLoss()
	return nil
}

func (s *Story) brokerLost(ctx context.Context) error {
	s.out.Linef("2. Broker 1 is lost. Every application topic still has a leader, and takes writes.")
	s.Stage.Kill(lostBroker)
	return s.showFiring(ctx, "KafkaCoordinatorUnavailable")
}

func (s *Story) groupsHalted(context.Context) error {
	s.out.Linef("3. Groups are halted. Kafka no longer lists them; their lag goes on growing.")
	for _, group := range s.View().Model.Groups {
		if !group.Halted() {
			continue
		}
		for _, position := range group.Positions.Value {
			const format = "   %-15s no coordinator, %d records behind on %s"
			s.out.Linef(format, group.Label, position.Lag.Value, position.Topic.Label)
		}
	}
	return nil
}

func (s *Story) repaired(ctx context.Context) error {
	s.Stage.Restart(lostBroker)
	repair, err := s.awaitPlan(ctx)
	if err != nil {
		return err
	}
	for _, move := range repair.Moves {
		s.Stage.Reassign(move.Topic, move.Partition, move.Replicas)
	}
	s.Stage.FinishReassignments()
	if err := s.await(ctx, func() bool { return len(s.firing()) == 0 }); err != nil {
		return err
	}

	const format = "4. Repaired. Broker 1 is back, `kafka-lookout plan` added %d replicas, and no alert fires."
	s.out.Linef(format, repair.NewReplicas)
	s.showLoss()
	return nil
}

func (s *Story) objectiveMissed(ctx context.Context) error {
	s.out.Linef("5. One consumer hangs. This policy file says whose it is, and how long it may lag:")
	for line := range strings.Lines(Policy) {
		s.out.Linef("     %s", strings.TrimRight(line, "\n"))
	}
	s.Stage.hangs.Store(true)
	return s.showFiring(ctx, "KafkaConsumerStalled")
}

func (s *Story) end(ctx context.Context) error {
	s.Stage.hangs.Store(false)
	if err := s.await(ctx, func() bool { return len(s.firing()) == 0 }); err != nil {
		return err
	}
	s.out.Linef("It has caught up. The daemon keeps serving until you press Ctrl-C.")
	return nil
}

// awaitPlan tries again and again, as a plan is refused until the broker is seen to be back.
func (s *Story) awaitPlan(ctx context.Context) (*plan.Plan, error) {
	var repair *plan.Plan
	err := s.await(ctx, func() bool {
		if m := s.View().Model; m.Connected() {
			repair, _ = plan.New(m, nil, 0)
		}
		return repair != nil
	})
	return repair, err
}

func (s *Story) firing() []report.Finding {
	return report.NewStatus(report.Heading{}, s.View(), s.Evaluation(), 1).Firing
}

func (s *Story) showFiring(ctx context.Context, alert string) error {
	return s.await(ctx, func() bool {
		firing := s.firing()
		i := slices.IndexFunc(firing, func(f report.Finding) bool { return f.Alert == alert })
		if i < 0 {
			return false
		}
		hit := firing[i].Hits[0]
		s.out.Linef("   [%s] %s: %s", firing[i].Severity, alert, hit.Description)
		if owner := hit.Labels["owner"]; owner != "" {
			s.out.Linef("   Its label owner=%q sends it to that team's receiver.", owner)
		}
		return true
	})
}

func (s *Story) showLoss() {
	impact := s.View().Selected.Losses.Value.Brokers[lostBroker]
	if impact == nil {
		return
	}
	partitions := text.Plural(impact.OfflinePartitions().Value, "partition")
	groups := text.Plural(len(impact.HaltedGroups), "group")
	s.out.Linef("   Losing broker 1 would take %s offline and halt %s.", partitions, groups)
}

func (s *Story) await(ctx context.Context, done func() bool) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	for !done() {
		if !wait.For(ctx, tick) {
			return ctx.Err()
		}
	}
	return nil
}
