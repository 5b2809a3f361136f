package test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// command runs one of the program's commands against the cluster.
func (s scene) command(t *testing.T, name string, flags ...string) harness.Result {
	args := append([]string{name, "--bootstrap-server", s.Bootstrap()}, flags...)
	return harness.Run(t, harness.Command(nil, args...))
}

func (s scene) gate(t *testing.T, args ...string) harness.Result {
	return s.command(t, "check", args...)
}

func (s scene) rollingRestart(t *testing.T) {
	s.createThreePartitions("rolling")
	s.Commit("one-of-three", "rolling", 1, 10)
	s.daemon.Await(t, lagSum("one-of-three", "rolling", 0))

	quiet := func(harness.Metrics) { require.Empty(t, s.daemon.Firing(t)) }
	s.daemon.Watch(t, "offsets", 3, quiet)
	healthy := s.gate(t, "--wait", "1m")
	require.Zero(t, healthy.Code, healthy.Stdout)

	for broker := int32(1); broker <= 3; broker++ {
		safe := s.gate(t, "--without-broker", fmt.Sprint(broker), "--wait", "2m")
		require.Zero(t, safe.Code, safe.Stdout)

		s.Shutdown(broker)
		s.daemon.Await(t, "kafka_brokers 2")
		next := broker%3 + 1
		unsafe := s.gate(t, "--without-broker", fmt.Sprint(next))
		require.Equal(t, 2, unsafe.Code, unsafe.Stdout)
		require.Contains(t, unsafe.Stdout, "rolling: 3 partitions refusing acks=all")
		s.daemon.Watch(t, "offsets", 2, quiet)

		s.Restart(broker)
		quiet(s.daemon.Await(t, allInSync()...))
	}
	s.daemon.Watch(t, "offsets", 4, quiet)
}

func (s scene) frozenBroker(t *testing.T) {
	s.createThreePartitions("frozen")
	s.Commit("one-of-three", "frozen", 1, 10)
	caughtUp := lagSum("one-of-three", "frozen", 0)
	awaitConnections(t, s.daemon)
	before := s.daemon.Await(t, append(allInSync(), caughtUp)...)

	s.Freeze(1)
	s.daemon.Await(t,
		`kafka_broker_reachable{broker="1"} 0`,
		`kafka_broker_up{broker="1"} 0`,
		"kafka_up 1",
		`kafka_topic_at_min_isr_partitions{topic="frozen"} 3`,
		caughtUp,
	)
	requireNoLeak(t, s.daemon, before)

	s.Restart(1)
	s.daemon.Await(t, append(allInSync(), `kafka_broker_reachable{broker="1"} 1`)...)
}

// createFragileTopic puts partition 0 on broker 3 alone, and partition 1 on broker 2. The group reader
// is 7 behind on each.
func (s scene) createFragileTopic(topic string) {
	s.CreateTopic(topic, [][]int32{{3}, {2}}, nil)
	for partition := range int32(2) {
		s.Produce(topic, partition, 10)
		s.Commit("reader", topic, partition, 3)
	}
}

func (s scene) deadBroker(t *testing.T) {
	const (
		sum     = `kafka_consumergroup_lag_sum{consumergroup="reader",topic="fragile"}`
		shrinks = `kafka_broker_isr_shrinks_total{broker="3"}`
	)
	s.createFragileTopic("fragile")
	before := s.daemon.Await(t,
		sum+" 14",
		`kafka_broker_loss_offline_partitions{broker="3"} 1`,
		`kafka_broker_loss_halted_groups{broker="3"} 1`,
		`kafka_broker_loss_halted_groups{broker="1"} 0`,
	)

	s.Kill(3)
	offline := []string{
		`kafka_topic_partition_leader{topic="fragile",partition="0"} -1`,
		`kafka_topic_partition_in_sync_replica{topic="fragile",partition="0"} 0`,
		`kafka_topic_partition_under_replicated_partition{topic="fragile",partition="0"} 1`,
		`kafka_topic_offline_partitions{topic="fragile"} 1`,
		`kafka_broker_up{broker="3"} 0`,
		`kafka_broker_reachable{broker="3"} 0`,
		"kafka_brokers 2",
	}
	harness.Retry(t, func() error {
		// The sum may be left out for a moment, but must never be a part of the whole.
		metrics := s.daemon.Scrape(t)
		if lag, known := metrics[sum]; known {
			require.InDelta(t, 14, lag, 0)
		}
		return metrics.Check(append(offline, sum+" 14")...)
	})
	require.Greater(t, s.daemon.Scrape(t)[shrinks], before[shrinks])

	// A daemon that starts during the outage names the broker, and makes up no sum.
	late := hastyDaemon(t, s.Bootstrap())
	otherPartition := `kafka_consumergroup_lag{consumergroup="reader",topic="fragile",partition="1"} 7`
	late.Await(t, append(offline, otherPartition, "no "+sum)...)
	late.AwaitFiring(t, "KafkaBrokerDown", "KafkaISRShrunk", "KafkaPartitionsOffline")
	require.NotContains(t, late.Firing(t), "KafkaCoordinatorUnavailable")

	s.Restart(3)
	s.daemon.Await(t, append(allInSync(), `kafka_topic_offline_partitions{topic="fragile"} 0`)...)
}

func (s scene) deadController(t *testing.T) {
	s.createFragileTopic("doomed")
	hasty := hastyDaemon(t, s.Bootstrap())
	awaitConnections(t, s.daemon)
	s.daemon.Await(t, append(allInSync(), lagSum("reader", "doomed", 14))...)

	var before harness.Metrics
	var hasQuorum bool
	harness.Until(t, "it shows a quorum, or that the cluster has ZooKeeper instead", func() bool {
		before = s.daemon.Scrape(t)
		_, hasQuorum = before["kafka_quorum_available"]
		return hasQuorum || before.Check(`kafka_lookout_poll_supported{source="quorum"} 0`) == nil
	})
	if hasQuorum {
		hasty.Await(t, "kafka_quorum_available 1", "kafka_quorum_leader 100", `kafka_quorum_voter_up{voter="100"} 1`)
	}

	s.KillController()
	s.Kill(2)
	s.daemon.Await(t,
		`kafka_broker_up{broker="2"} 1`,
		`kafka_broker_reachable{broker="2"} 0`,
		`kafka_lookout_poll_success{source="offsets"} 0`,
		`no kafka_consumergroup_lag_sum{consumergroup="reader"}`,
		`no kafka_topic_partition_current_offset{topic="doomed",partition="1"}`,
	)
	hasty.AwaitFiring(t, "KafkaBrokerDown")
	if hasQuorum {
		hasty.AwaitFiring(t, "KafkaQuorumUnavailable")
	}

	s.Kill(1)
	s.Kill(3)
	s.daemon.Await(t,
		"kafka_up 0",
		`kafka_broker_reachable{broker="1"} 0`,
		`kafka_topic_partitions{topic="doomed"} 2`,
		"no kafka_topic_partition_*",
		"no kafka_topic_offline_partitions",
		"no kafka_consumergroup_lag_sum",
		"no kafka_consumergroup_coordinator_available",
		"no kafka_broker_up",
		"no kafka_broker_loss_*",
	)
	requireNoLeak(t, s.daemon, before)
	hasty.AwaitFiring(t, "KafkaUnreachable")
	require.Equal(t, 3, s.gate(t).Code)
	require.Zero(t, s.daemon.Stop(t))
}
