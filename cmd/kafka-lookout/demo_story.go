package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/internal/wait"
	"example.com/kafka-lookout/internal/web"
)

const (
	demoPartitions = 6
	demoTick       = 100 * time.Millisecond
)

// story stages the outage. What it reports comes from the daemon, not from the script.
type story struct {
	cluster *simulator.Cluster
	watch   web.Cluster
	out     *terminal
	pause   time.Duration
	// reads gives the topic of each group.
	reads map[string]string
}

func newStory(simulated *simulator.Cluster, out *terminal, pause time.Duration) *story {
	s := &story{cluster: simulated, out: out, pause: pause, reads: map[string]string{
		"billing": "orders", "shipping": "orders", "fraud-check": "payments", "ledger": "payments", "search-indexer": "catalog",
	}}
	simulated.CreateTopic(cluster.OffsetsTopic, simulator.Spread(50, 1, 1, 0), nil)
	for _, topic := range s.topics() {
		simulated.CreateTopic(topic, simulator.Spread(demoPartitions, 3, 3, 0), map[string]string{"min.insync.replicas": "2"})
	}
	for group, topic := range s.reads {
		simulated.SetMembers(group, cluster.ClassicGroup, 2, topic)
	}
	return s
}

func (s *story) topics() []string { return slices.Compact(slices.Sorted(maps.Values(s.reads))) }

func (s *story) makeTraffic(ctx context.Context) {
	ends := map[cluster.TopicPartition]int64{}
	for wait.For(ctx, demoTick) {
		for partition := range int32(demoPartitions) {
			for group, topic := range s.reads {
				s.cluster.Commit(group, topic, partition, ends[cluster.TopicPartition{Topic: topic, Partition: partition}])
			}
			for i, topic := range s.topics() {
				if s.cluster.Produce(topic, partition, i+1) {
					ends[cluster.TopicPartition{Topic: topic, Partition: partition}] += int64(i + 1)
				}
			}
		}
	}
}

func (s *story) tell(ctx context.Context, url string) error {
	s.out.linef("This cluster is simulated. The daemon is real, with its alerts %d times quicker.", demoHaste)
	s.out.linef("Status page: %s   Metrics: %smetrics", url, url)
	for _, step := range []func(context.Context) error{s.atRisk, s.brokerLost, s.groupsHalted, s.repaired} {
		s.out.linef("")
		if err := step(ctx); err != nil {
			return err
		}
		if err := s.out.Flush(); err != nil || !wait.For(ctx, s.pause) {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

func (s *story) atRisk(ctx context.Context) error {
	s.out.linef("1. Healthy, but at risk. Topics have three replicas; %s has one, on broker 1.", cluster.OffsetsTopic)
	if err := s.showFiring(ctx, "KafkaInternalTopicLowReplication"); err != nil {
		return err
	}
	s.showLoss()
	return nil
}

func (s *story) brokerLost(ctx context.Context) error {
	s.out.linef("2. Broker 1 is lost. Every application topic still has a leader, and takes writes.")
	s.cluster.Kill(1)
	return s.showFiring(ctx, "KafkaCoordinatorUnavailable")
}

func (s *story) groupsHalted(context.Context) error {
	s.out.linef("3. Groups are halted. Kafka no longer lists them; their lag goes on growing.")
	for group, position := range s.watch.Collector.View().Positions {
		if group.AvailabilityKnown && !group.Available {
			s.out.linef("   %-15s no coordinator, %d records behind on %s", group.Label, position.Lag, position.Topic)
		}
	}
	return nil
}

func (s *story) repaired(ctx context.Context) error {
	s.cluster.Restart(1)
	var plan *risk.Plan
	err := s.await(ctx, func() bool {
		if view := s.watch.Collector.View(); view.Topology != nil {
			plan, _ = risk.NewPlan(view.State, nil, 0) // It refuses until the broker is seen to be back.
		}
		return plan != nil
	})
	if err != nil {
		return err
	}
	for _, move := range plan.Moves {
		s.cluster.Reassign(move.Topic, move.Partition, move.Replicas)
	}
	s.cluster.FinishReassignments()
	if err := s.await(ctx, func() bool { return len(s.firing()) == 0 }); err != nil {
		return err
	}
	s.out.linef("4. Repaired. Broker 1 is back, `kafka-lookout plan` added %d replicas, and no alert fires.", plan.NewReplicas)
	s.showLoss()
	s.out.linef("")
	s.out.linef("The daemon keeps serving until you press Ctrl-C.")
	return nil
}

func (s *story) firing() []alerts.Finding {
	return alerts.Findings(s.watch.Alerts.Latest().Value.Alerts, alerts.Alert.Firing, 1)
}

func (s *story) showFiring(ctx context.Context, alert string) error {
	return s.await(ctx, func() bool {
		for _, finding := range s.firing() {
			if finding.Alert == alert {
				s.out.linef("   [%s] %s: %s", finding.Severity, alert, finding.Hits[0].Description)
				return true
			}
		}
		return false
	})
}

func (s *story) showLoss() {
	if impact := s.watch.Collector.View().BrokerLoss[1]; impact != nil {
		offline, _, _ := impact.Partitions()
		s.out.linef("   Losing broker 1 would take %s offline and halt %s.", plural(offline, "partition"), plural(len(impact.HaltedGroups), "group"))
	}
}

func (s *story) await(ctx context.Context, done func() bool) error {
	err := s.out.Flush()
	for err == nil && !done() {
		wait.For(ctx, demoTick)
		err = ctx.Err()
	}
	return err
}
