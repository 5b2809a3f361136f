//go:build e2e

package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/test/harness"
)

// These groups hash to partitions 0 and 2 of the 12. The first is on broker 3, and the second on broker 4.
const (
	groupOnEmptyDisk  = "polygenelubricants"
	groupOnLostBroker = "b"
)

const repairSettings = `
broker.session.timeout.ms=9000
min.insync.replicas=2
auto.leader.rebalance.enable=false
offsets.topic.num.partitions=12
`

// repairs is an outage in which broker 1 stays up. Broker 2 returns with its data, 3 with an empty disk, and 4 never.
type repairs struct {
	*operators
	// stalePlan has the steps of a plan that was made before the outage.
	stalePlan []string
}

func followOutageRunbooks(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: 4, Settings: repairSettings})
	o := &repairs{operators: newOperators(t, k, runbookDaemon(t, k))}

	playRounds(t,
		round{"topics are placed for the outage": o.prepareOutage},
		round{"three brokers crash": o.crash},
		round{
			"the diagnoses name the trouble":                      o.diagnose,
			"a lower min ISR lets writes through":                 o.lowerMinISR,
			"min ISR is not changed while a partition is offline": o.refuseMinISRChange,
		},
		round{"partitions stay leaderless after their brokers return": o.electAfterReturn},
		round{"the only replica's broker never returns": o.abandonOnlyReplicas},
		round{"the rest are elected at once": o.electAll},
		round{
			"lost commits are put back": o.restoreCommits,
			"a broker is retired":       o.retireBroker,
		},
		round{"the plan makes the next loss harmless": o.replicateCoordinators},
	)
	o.assertAllRan(t, "KafkaBrokerDown", "KafkaCoordinatorUnavailable", "KafkaPartitionsOffline", "KafkaUnderMinISR")
}

func offlinePartitions(topic string, count int) string {
	return fmt.Sprintf("kafka_topic_offline_partitions{topic=%q} %d", topic, count)
}

func commitOf(group string) string {
	return fmt.Sprintf(`kafka_consumergroup_current_offset{consumergroup=%q,topic="orders",partition="0"} 7`, group)
}

func (o *repairs) prepareOutage(t *testing.T) {
	offsets := append([][]int32{{3}, {3}}, slices.Repeat([][]int32{{4}}, 10)...)
	compacted := map[string]string{"cleanup.policy": "compact"}
	o.CreateTopics(
		harness.NewTopic(cluster.OffsetsTopic, offsets, compacted),
		harness.NewTopic(cluster.TransactionsTopic, [][]int32{{1, 2, 3}}, compacted),
		harness.NewTopic("orders", [][]int32{{1, 2, 3}}, nil),
		harness.NewTopic("mixed", [][]int32{{2}, {1}}, nil),
		harness.NewTopic("tampered", [][]int32{{2}, {2}}, nil),
		harness.NewTopic("wiped", [][]int32{{3}}, nil),
		harness.NewTopic("abandoned", [][]int32{{4}, {1}}, nil),
		harness.NewTopic("retired", [][]int32{{1, 2, 4}}, nil),
	)
	o.Place("mixed", [][]int32{{2}, {1, 2}})
	for _, topic := range []string{"orders", "mixed", "tampered", "wiped", "abandoned", "retired"} {
		o.Produce(topic, 0, 10)
	}
	o.Commit(groupOnEmptyDisk, "orders", 0, 7)
	o.Commit(groupOnLostBroker, "orders", 0, 7)
	o.daemon.Await(t, commitOf(groupOnEmptyDisk), commitOf(groupOnLostBroker))
	o.stalePlan = o.follow(t, "KafkaPartitionsOffline", values{"TOPIC": "mixed"}).plan()
}

func (o *repairs) crash(t *testing.T) {
	for _, id := range []int32{2, 3, 4} {
		o.Kill(id)
	}
	o.ReplaceDisk(3)
	o.daemon.Await(t, "kafka_brokers 1", offlinePartitions(cluster.OffsetsTopic, 12))
}

func (o *repairs) diagnose(t *testing.T) {
	assert.Contains(t, o.follow(t, "KafkaBrokerDown", nil).run("describe --status"), "LeaderId")
	assert.Contains(t, o.follow(t, "KafkaPartitionsOffline", nil).run("--unavailable-partitions\n"), "wiped")

	coordinator := o.follow(t, "KafkaCoordinatorUnavailable", values{"TOPIC": cluster.OffsetsTopic})
	assert.Contains(t, coordinator.run("--under-min-isr-partitions"), "Partition: 0")
}

func (o *repairs) lowerMinISR(t *testing.T) {
	topics := map[string]string{"KafkaUnderMinISR": "orders", "KafkaCoordinatorUnavailable": cluster.TransactionsTopic}
	for alert, topic := range topics {
		operator := o.follow(t, alert, values{"TOPIC": topic, "MIN_ISR": "1"})
		operator.awaitFiring()
		operator.run("min.insync.replicas")
		operator.awaitEnded()
	}
	o.Produce("orders", 0, 1)
}

// refuseMinISRChange also makes the change by force on a twin topic, for electAfterReturn to show what it does.
func (o *repairs) refuseMinISRChange(t *testing.T) {
	operator := o.follow(t, "KafkaUnderMinISR", values{"TOPIC": "mixed", "MIN_ISR": "1"})
	operator.awaitFiring()

	for _, command := range []string{operator.command("min.insync.replicas"), o.stalePlan[0]} {
		require.Contains(t, command, "min.insync.replicas=1")
		refusal := operator.shell(command)
		assert.NotZero(t, refusal.Code)
		assert.Regexp(t, `Topic: mixed\s+Partition: 0`, refusal.Stdout)
	}
	o.Configure("tampered", "min.insync.replicas", "1")
}

func (o *repairs) abandonOnlyReplicas(t *testing.T) {
	operator := o.follow(t, "KafkaPartitionsOffline", values{"TOPIC": "abandoned", "ID": "4", "LIVE_IDS": "1,2"})
	operator.awaitFiring()
	operator.run("awk", "--execute", "--path-to-json-file", "--verify")
	operator.awaitEnded()

	// The offline partitions of other brokers are left alone.
	o.daemon.Await(t, offlinePartitions("tampered", 1))
	o.Produce("abandoned", 0, 1)
}

// nextSteps returns what `check` says to do about each alert.
func (o *repairs) nextSteps(t *testing.T) map[string]string {
	steps := map[string]string{}
	for _, finding := range checkCluster(t, o.Address(1), nil).Findings {
		steps[finding.Alert] = finding.NextStep
	}
	return steps
}

func (o *repairs) electAfterReturn(t *testing.T) {
	o.Restart(2)
	o.Restart(3)
	o.daemon.Await(t,
		`kafka_topic_partition_in_sync_replica{topic="orders",partition="0"} 3`,
		`kafka_topic_partition_in_sync_replica{topic="mixed",partition="1"} 2`,
		offlinePartitions("mixed", 0),
	)
	o.daemon.Hold(t, offlinePartitions("tampered", 2))

	next := o.nextSteps(t)
	assert.Contains(t, next["KafkaCoordinatorUnavailable"], "unclean election")
	assert.Contains(t, next["KafkaPartitionsOffline"], "--election-type unclean --topic TOPIC --partition N")

	o.follow(t, "KafkaPartitionsOffline", values{"TOPIC": "tampered", "N": "0"}).repeat("--partition N")
	o.daemon.Await(t, offlinePartitions("tampered", 1))

	// Kafka at times elects an empty last leader by itself, so the command must do for both cases.
	wiped := o.follow(t, "KafkaPartitionsOffline", values{"TOPIC": "wiped", "N": "0"})
	t.Log("The partition on the empty disk waits for an election:", wiped.fires())
	wiped.repeat("--partition N")
	wiped.awaitEnded()
}

func (o *repairs) electAll(t *testing.T) {
	o.follow(t, "KafkaPartitionsOffline", nil).repeat("--all-topic-partitions")
	o.follow(t, "KafkaPartitionsOffline", nil).awaitEnded()
	o.follow(t, "KafkaCoordinatorUnavailable", nil).awaitEnded()
	o.daemon.Await(t,
		`kafka_topic_partition_current_offset{topic="tampered",partition="0"} 10`,
		`kafka_topic_partition_current_offset{topic="wiped",partition="0"} 0`,
	)
}

func (o *repairs) restoreCommits(t *testing.T) {
	o.daemon.Await(
		t,
		offsetsLost(groupOnEmptyDisk, history.PartitionEmptied),
		offsetsLost(groupOnLostBroker, history.PartitionEmptied),
	)
	operator := o.follow(t, "KafkaConsumerOffsetsLost", values{"URL": o.daemon.URL("")})
	steps := operator.offsets("--url", groupOnEmptyDisk, groupOnLostBroker)

	// A command may name only some of the file's groups, as each does when there are thousands.
	execute, _, _ := strings.Cut(steps.with(t, "--execute"), " --group ")
	operator.mustRun(execute + " --group " + groupOnEmptyDisk)
	o.daemon.Await(t, commitOf(groupOnEmptyDisk), offsetsLost(groupOnLostBroker, history.PartitionEmptied))
	operator.mustRun(execute + " --group " + groupOnLostBroker)

	o.daemon.Await(t, commitOf(groupOnEmptyDisk), commitOf(groupOnLostBroker), "no kafka_consumergroup_offsets_lost")
}

func (o *repairs) retireBroker(t *testing.T) {
	operator := o.follow(t, "KafkaBrokerDown", values{"TOPIC": "retired", "ID": "4", "LIVE_IDS": "1,2,3"})
	operator.awaitFiring()
	operator.run("echo", "--generate", "--execute", "--verify", "unregister")
	operator.awaitEnded()
	o.follow(t, "KafkaISRShrunk", nil).awaitEnded()
}

func (o *repairs) replicateCoordinators(t *testing.T) {
	risk := o.follow(t, "KafkaInternalTopicLowReplication", nil)
	risk.awaitFiring()
	o.follow(t, "KafkaCoordinatorUnavailable", nil).applyPlan()
	risk.awaitEnded()
	o.daemon.Await(t, commitOf(groupOnEmptyDisk), commitOf(groupOnLostBroker))
}
