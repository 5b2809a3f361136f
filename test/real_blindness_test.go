//go:build e2e

package test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func TestRealPrometheusResolvesNothingWhileTheDaemonIsBlind(t *testing.T) {
	t.Parallel()
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	sim.CreateTopic("fragile", [][]int32{{3}}, nil)
	alertmanager := harness.StartAlertmanager(t, 60)
	daemon := hastyDaemon(t, sim.Bootstrap())
	prometheus := harness.StartPrometheus(t, daemon, alertmanager, 60)
	prometheus.Await(t, "kafka_up == 1")

	sim.Kill(3)
	alertmanager.Await(t, "pager", "firing", "KafkaPartitionsOffline")
	killBrokers(sim)

	// Its wait is twice any keep_firing_for, and began before the daemon went blind.
	alertmanager.Await(t, "pager", "firing", "KafkaBrokerDown")
	alertmanager.Await(t, "pager", "firing", "KafkaUnreachable")
	prometheus.Await(t, `ALERTS{alertname="KafkaPartitionsOffline",alertstate="firing"}`)
	_, _, isResolved := alertmanager.Find("pager", "resolved", "KafkaPartitionsOffline")
	assert.False(t, isResolved)
}

func TestRealPrometheusOnlyWarnsOfOneBlindDaemonOfTwo(t *testing.T) {
	t.Parallel()
	// Each daemon has its own likeness of the one cluster, so that one can lose it alone.
	seen := harness.Simulate(t, simulator.Options{Brokers: 3})
	lost := harness.Simulate(t, simulator.Options{Brokers: 3})
	alertmanager := harness.StartAlertmanager(t, 60)
	seeing := hastyDaemon(t, seen.Bootstrap())
	blind := hastyDaemon(t, lost.Bootstrap())
	both := &harness.Daemon{Address: seeing.Address + ", " + blind.Address}
	prometheus := harness.StartPrometheus(t, both, alertmanager, 60)
	prometheus.Await(t, "sum(kafka_up) == 2")

	killBrokers(lost)
	seen.CreateTopic(cluster.OffsetsTopic, [][]int32{{1, 2, 3}}, nil)
	seen.CreateTopic("orders", [][]int32{{1, 2, 3}}, nil)
	seen.AddMember(t, "hung", cluster.ClassicGroup, "orders").Commit(0, 0)
	seen.Produce("orders", 0, 200)

	alertmanager.Await(t, "tickets", "firing", "KafkaConsumerStalled")
	_, warning := alertmanager.Await(t, "tickets", "firing", "KafkaLookoutBlind")
	assert.Equal(t, blind.Address, warning.Labels["instance"])
	assert.Empty(t, alertmanager.Incidents("outage"))
}
