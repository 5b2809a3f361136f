//go:build e2e

package test

import (
	"sync"
	"testing"

	"example.com/kafka-lookout/test/harness"
)

const runbookSettings = `
broker.session.timeout.ms=9000
min.insync.replicas=2
auto.leader.rebalance.enable=false
offsets.topic.num.partitions=12
replica.fetch.max.bytes=65536
`

var runbooksUnderTest = []string{
	"KafkaBrokerDown",
	"KafkaCoordinatorUnavailable",
	"KafkaISRShrunk",
	"KafkaInternalTopicConcentrated",
	"KafkaInternalTopicLowReplication",
	"KafkaLeadersSkewed",
	"KafkaNoWriteHeadroom",
	"KafkaPartitionsOffline",
	"KafkaRackRisk",
	"KafkaReassignmentStuck",
	"KafkaUncleanElectionEnabled",
	"KafkaUnderMinISR",
}

type runbookCase struct {
	name string
	run  func(*testing.T)
}

// TestRealRunbooks takes the commands out of the runbooks, and checks that they end their alerts.
// Broker 1 stays up. Broker 2 returns with its data, 3 with an empty disk, and 4 never.
func TestRealRunbooks(t *testing.T) {
	options := harness.KafkaOptions{Brokers: 4, Racks: []string{"a", "b", "c"}, Settings: runbookSettings}
	k := harness.StartKafka(t, options)
	daemon := harness.StartDaemon(t, k.Address(1), harness.Quick(harness.HastenedRules(t, 600))...)
	o := newOperators(t, k, daemon)

	// Each round starts from the state that the one before leaves. Kafka's tool allows one reassignment at a time.
	rounds := [][]runbookCase{
		{
			{name: "topics are placed for the outage", run: o.prepareOutage},
			{name: "a throttle is raised", run: o.raiseThrottle},
			{name: "unclean election is turned off", run: o.disableUncleanElection},
			{name: "min ISR leaves headroom", run: o.lowerMinISRForHeadroom},
		},
		{{name: "three brokers crash", run: o.crash}},
		{
			{name: "the diagnoses name the trouble", run: o.diagnose},
			{name: "a lower min ISR lets writes through", run: o.lowerMinISR},
			{name: "min ISR is not changed while a partition is offline", run: o.refuseMinISRChange},
			{name: "a move to a dead broker is cancelled", run: o.cancelMove},
		},
		{{name: "the only replica's broker never returns", run: o.abandonOnlyReplicas}},
		{{name: "partitions stay leaderless after their brokers return", run: o.electAfterReturn}},
		{
			{name: "lost commits are put back", run: o.restoreCommits},
			{name: "a broker is retired", run: o.retireBroker},
		},
		{{name: "the offsets topic gets replicas", run: o.replicateOffsets}},
		{{name: "a topic gets replicas in other racks", run: o.replicateOverRacks}},
		{{name: "leaders are evened out", run: o.evenOutLeaders}},
	}
	for _, round := range rounds {
		var running sync.WaitGroup
		for _, c := range round {
			running.Go(func() { t.Run(c.name, c.run) })
		}
		running.Wait()
		if t.Failed() {
			return
		}
	}
	o.assertAllRan(t, runbooksUnderTest...)
}
