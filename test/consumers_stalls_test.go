package test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

func (c consumerCase) sparse(t *testing.T) {
	c.create(t, nil)
	member := c.join(t)
	c.Produce(c.name, 0, 1)
	member.Commit(0, 1)
	c.pass(t, 4)
	c.hold(t, c.series("stalled_partitions")+" 0")

	c.Produce(c.name, 0, 1)
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
}

func (c consumerCase) poisonFirstRecord(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}, {1}}, nil)
	c.Produce(c.name, 0, 10)
	c.join(t).Commit(0, 10)
	c.requireStallOnSecondPartition(t)
}

func (c consumerCase) poisonBeforeAssignment(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}, {1}}, nil)
	c.Produce(c.name, 1, 3)
	c.daemon.Await(t, fmt.Sprintf(`kafka_topic_partition_current_offset{topic=%q,partition="1"} 3`, c.name))
	c.join(t).Commit(0, 0)
	c.daemon.Await(t, c.series("unknown_start_partitions")+" 1", lagSum(c.name, c.name, 0))
	c.hold(t, "no "+c.series("lag_seconds"), "no "+c.series("stalled_partitions"))

	c.Produce(c.name, 1, 1)
	assert.Contains(t, c.awaitAlert(t, "KafkaConsumerStalled").Description, "offset 0 of partition 1")
}

func (c consumerCase) resetOfAStoppedGroup(t *testing.T) {
	c.create(t, nil)
	member := c.join(t)
	c.ProduceAt(c.name, 0, 10, time.Now().Add(-sixDays))
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
	member.Leave()
	c.daemon.Await(t, c.inState("stopped"))

	c.Commit(c.name, c.name, 0, 1)
	c.daemon.Await(t, lagSum(c.name, c.name, 9))
	c.hold(t, c.inState("stopped"))
}

func (c consumerCase) poisonInAddedPartition(t *testing.T) {
	c.create(t, nil)
	c.join(t)
	c.hold(t, "no "+c.series("uncommitted_partitions"))

	c.AddPartitions(c.name, [][]int32{{1}})
	c.requireStallOnSecondPartition(t)
}

func (c consumerCase) requireStallOnSecondPartition(t *testing.T) {
	c.daemon.Await(t, c.series("uncommitted_partitions")+" 1", c.series("stalled_partitions")+" 0")
	c.Produce(c.name, 1, 5)

	alert := c.awaitAlert(t, "KafkaConsumerStalled")
	assert.Contains(t, alert.Description, "offset 0 of partition 1, which "+heldBy(c.name))
	harness.Until(t, "its lag grows", func() bool { return c.daemon.Scrape(t)[c.series("lag_seconds")] > 4 })
	c.requireOnly(t, 3, "KafkaConsumerStalled")
}

// heldBy is how an alert names a group's member.
func heldBy(group string) string {
	return fmt.Sprintf(`client %q on host "127.0.0.1" holds`, harness.ClientID(group))
}

func (c consumerCase) neverCommitted(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	member := c.join(t)
	stop := harness.Every(t, consumerPace, func() { c.Produce(c.name, 0, 1) })

	c.awaitAlert(t, "KafkaConsumerNotCommitting")
	c.hold(t, "no "+c.series("lag_seconds"), "no "+c.series("lag_sum"))
	c.requireOnly(t, 3, "KafkaConsumerNotCommitting")

	stop()
	member.Commit(0, 1)
	c.daemon.Await(t, fmt.Sprintf("no kafka_consumergroup_not_committing{consumergroup=%q}", c.name))
}

func (c consumerCase) commitPastTheEnd(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	c.Produce(c.name, 0, 259)
	c.Commit(c.name, c.name, 0, 100_000)

	c.awaitAlert(t, "KafkaConsumerOffsetOutOfRange")
	c.hold(t, c.series("out_of_range_partitions")+" 1", "no "+c.series("lag_seconds"))
}

func (c consumerCase) moved(t *testing.T) {
	c.create(t, nil)
	c.CreateTopic("moved-to", [][]int32{{1}}, nil)
	c.AddMember(t, c.name, cluster.ClassicGroup, "moved-to")
	c.daemon.Await(t, c.series("topic_left")+" 1", c.inState("idle"))

	c.ProduceAt(c.name, 0, 10, time.Now().Add(-time.Hour))
	c.pass(t, 10)
	c.hold(t, lagSum(c.name, c.name, 10), c.series("stalled_partitions")+" 0")
	assert.False(t, c.alerted(t, "KafkaConsumer"))
}

func (c consumerCase) oneOfTwoDies(t *testing.T) {
	other := c.name + "-other"
	c.create(t, nil)
	c.CreateTopic(other, [][]int32{{1}}, nil)
	c.AddMember(t, c.name, cluster.ClassicGroup, other).Commit(0, 0)
	c.daemon.Await(t, c.series("topic_left")+" 1")
	dying := c.join(t)

	dying.Leave()
	c.daemon.Await(t, c.inState("stopped"))
	c.Produce(c.name, 0, 10)
	stopped := c.awaitAlert(t, "KafkaConsumerStopped")
	assert.Contains(t, stopped.Description, "It has stopped on "+c.name+" at offset 0 of partition 0.")
	c.requireOnly(t, 10, "KafkaConsumerStopped")

	c.DeleteRecords(c.name, 0, 4)
	assert.Equal(t, "warning", c.awaitAlert(t, "KafkaConsumerLostRecords").severity)
}

func (c consumerCase) hungAmongAbandoned(t *testing.T) {
	old := c.name + "-old"
	c.CreateTopic(old, [][]int32{{1}}, nil)
	// It is a day from the end of its retention, which is nothing to a group that nobody runs.
	c.ProduceAt(old, 0, 200, time.Now().Add(-sixDays))
	for i := range 6 {
		c.Commit(fmt.Sprint(c.name, "-", i), old, 0, int64(i))
	}
	for i := range 5 {
		c.Commit(fmt.Sprint("console-consumer-", i), old, 0, int64(i))
	}

	c = c.withNewDaemon(t, "LOOKOUT_GROUP_INCLUDE="+c.name+".*|console-consumer-.*")
	c.create(t, nil)
	c.join(t)
	c.Produce(c.name, 0, 10)
	expected := map[string]int{"KafkaConsumerStalled": 1, "KafkaIdleGroups": 1}
	harness.Until(t, "both fire", func() bool {
		firing := aboutConsumers(c.daemon.Findings(t))
		require.Subset(t, expected, firing)
		return len(firing) == len(expected)
	})

	c.watch(t, 6, func(metrics harness.Metrics) {
		require.Subset(t, expected, aboutConsumers(c.daemon.Findings(t)))
		require.NoError(t, metrics.Check("kafka_idle_groups 6"))
	})
}

func (c consumerCase) oneDeploy(t *testing.T) {
	c.create(t, nil)
	old := c.join(t)

	// At this haste, an interval of a second stands for two minutes.
	c = c.withNewDaemon(t, "LOOKOUT_OFFSETS_INTERVAL=1s", harness.Haste(120), pacedRules(t, 120))
	rebalancing := fmt.Sprintf("kafka_consumergroup_rebalancing{consumergroup=%q}", c.name)
	c.daemon.Await(t, c.inState("running"), "no "+rebalancing)

	old.Leave()
	c.daemon.Await(t, rebalancing+" 1")
	c.AddMember(t, c.name, cluster.ClassicGroup, c.name)

	// The alert waits for 15 polls.
	c.requireOnly(t, 17)
	c.hold(t, "no "+rebalancing)
}
