package test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

func (s scene) gate(t *testing.T, args ...string) harness.Result {
	return harness.Run(t, harness.Command(nil, append([]string{"check", "--bootstrap-server", s.Bootstrap()}, args...)...))
}

func (s scene) rollingRestart(t *testing.T) {
	s.Commit("one-of-three", "three", 1, 10)
	s.daemon.Await(t, lagSum("one-of-three", "three", 0))
	quiet := func(harness.Metrics) { require.Empty(t, s.daemon.Firing(t)) }
	s.daemon.Watch(t, "offsets", 3, quiet)
	healthy := s.gate(t, "--wait", "1m")
	require.Zero(t, healthy.Code, healthy.Stdout)

	for broker := int32(1); broker <= 3; broker++ {
		safe := s.gate(t, "--without-broker", fmt.Sprint(broker), "--wait", "2m")
		require.Zero(t, safe.Code, safe.Stdout)
		s.Shutdown(broker)
		s.daemon.Await(t, "kafka_brokers 2")
		unsafe := s.gate(t, "--without-broker", fmt.Sprint(broker%3+1))
		require.Equal(t, 2, unsafe.Code, unsafe.Stdout)
		require.Contains(t, unsafe.Stdout, "three: 3 partitions refusing acks=all")
		s.daemon.Watch(t, "offsets", 2, quiet)
		s.Restart(broker)
		quiet(s.daemon.Await(t, allInSync()...))
	}
	s.daemon.Watch(t, "offsets", 4, quiet)
}

func (s scene) frozenBroker(t *testing.T) {
	before := s.daemon.Await(t, allInSync()...)
	s.Freeze(1)
	s.daemon.Await(t, `kafka_broker_reachable{broker="1"} 0`, `kafka_broker_up{broker="1"} 0`, "kafka_up 1",
		`kafka_topic_at_min_isr_partitions{topic="three"} 3`, lagSum("one-of-three", "three", 0))
	s.requireFlat(t, before)
	s.Restart(1)
	s.daemon.Await(t, append(allInSync(), `kafka_broker_reachable{broker="1"} 1`)...)
}

// A connection or a goroutine leaked by each poll would pass these bounds.
func (s scene) requireFlat(t *testing.T, before harness.Metrics) {
	s.daemon.Watch(t, "offsets", 12, func(metrics harness.Metrics) {
		require.Less(t, metrics["go_goroutines"], before["go_goroutines"]+25)
		require.Less(t, metrics["process_open_fds"], before["process_open_fds"]+8)
	})
}

func (s scene) deadBroker(t *testing.T) {
	s.CreateTopic("fragile", [][]int32{{3}, {2}}, nil)
	for partition := range int32(2) {
		s.Produce("fragile", partition, 10)
		s.Commit("reader", "fragile", partition, 3)
	}
	before := s.daemon.Await(t, lagSum("reader", "fragile", 14), `kafka_broker_loss_offline_partitions{broker="3"} 1`,
		`kafka_broker_loss_halted_groups{broker="3"} 1`, `kafka_broker_loss_halted_groups{broker="1"} 0`)

	s.Kill(3)
	offline := []string{
		`kafka_topic_partition_leader{topic="fragile",partition="0"} -1`, `kafka_topic_partition_in_sync_replica{topic="fragile",partition="0"} 0`,
		`kafka_topic_partition_under_replicated_partition{topic="fragile",partition="0"} 1`, `kafka_topic_offline_partitions{topic="fragile"} 1`,
		`kafka_broker_up{broker="3"} 0`, `kafka_broker_reachable{broker="3"} 0`, "kafka_brokers 2",
	}
	const sum = `kafka_consumergroup_lag_sum{consumergroup="reader",topic="fragile"}`
	harness.Retry(t, func() error {
		metrics := s.daemon.Scrape(t)
		if lag, known := metrics[sum]; known {
			require.InDelta(t, 14, lag, 0)
		}
		return metrics.Check(append(offline, sum+" 14")...)
	})
	const shrinks = `kafka_broker_isr_shrinks_total{broker="3"}`
	require.Greater(t, s.daemon.Scrape(t)[shrinks], before[shrinks])

	// A daemon that starts now names the broker, and makes up no sum.
	late := hastyDaemon(t, s.Bootstrap())
	late.Await(t, append(offline, `kafka_consumergroup_lag{consumergroup="reader",topic="fragile",partition="1"} 7`, "no "+sum)...)
	late.AwaitFiring(t, "KafkaBrokerDown", "KafkaISRShrunk", "KafkaPartitionsOffline")
	require.NotContains(t, late.Firing(t), "KafkaCoordinatorUnavailable")

	s.Restart(3)
	s.daemon.Await(t, append(allInSync(), `kafka_topic_offline_partitions{topic="fragile"} 0`)...)
}

func (s scene) deadController(t *testing.T) {
	before := s.daemon.Await(t, append(allInSync(), lagSum("reader", "fragile", 14))...)
	hasty := hastyDaemon(t, s.Bootstrap())
	_, hasQuorum := before["kafka_quorum_available"]
	if hasQuorum {
		hasty.Await(t, "kafka_quorum_available 1", "kafka_quorum_leader 100", `kafka_quorum_voter_up{voter="100"} 1`)
	}
	s.KillController()
	s.Kill(2)
	s.daemon.Await(t, `kafka_broker_up{broker="2"} 1`, `kafka_broker_reachable{broker="2"} 0`, `kafka_lookout_poll_success{source="offsets"} 0`,
		`no kafka_consumergroup_lag_sum{consumergroup="reader"`, `no kafka_topic_partition_current_offset{topic="fragile",partition="1"}`)
	if hasty.AwaitFiring(t, "KafkaBrokerDown"); hasQuorum {
		hasty.AwaitFiring(t, "KafkaQuorumUnavailable")
	}

	s.Kill(1)
	s.Kill(3)
	s.daemon.Await(t, "kafka_up 0", `kafka_broker_reachable{broker="1"} 0`, "no kafka_topic_", "no kafka_consumergroup_", "no kafka_broker_up", "no _loss_")
	s.requireFlat(t, before)
	hasty.AwaitFiring(t, "KafkaUnreachable")
	require.Equal(t, 3, s.gate(t).Code)
	require.Zero(t, s.daemon.Stop(t))
}
