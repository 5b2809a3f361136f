//go:build e2e

package test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

const weekInMilliseconds = "604800000"

func followConsumerRunbooks(t *testing.T) {
	settings := oneBroker + "offsets.topic.num.partitions=1\n"
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: 1, Combined: true, Settings: settings})
	createOffsetsTopic(k, [][]int32{{1}})
	o := newOperators(t, k, nil)

	playRounds(t, round{
		"a hanging transaction is aborted":    o.abortHangingTransaction,
		"a poison record is skipped":          o.skipPoisonRecord,
		"a commit past the end is reset":      o.resetCommitPastTheEnd,
		"retention is raised in time":         o.raiseRetention,
		"what is left after a loss is read":   o.rewindAfterLoss,
		"a rewind is undone":                  o.undoRewind,
		"a stopped group is retired":          o.retireStoppedGroup,
		"an idle group is deleted":            o.deleteIdleGroup,
		"a lagging group catches up":          o.catchUp,
		"a group that never committed starts": o.startCommitting,
	})
	o.assertAllRan(t,
		"KafkaConsumerLagging",
		"KafkaConsumerLostRecords",
		"KafkaConsumerNearDataLoss",
		"KafkaConsumerNotCommitting",
		"KafkaConsumerOffsetOutOfRange",
		"KafkaConsumerRewound",
		"KafkaConsumerStalled",
		"KafkaConsumerStopped",
		"KafkaIdleGroups",
		"KafkaTransactionHanging",
	)
}

// backlog is a topic with 20 records that are an hour old, and a group of the same name that has read 5.
func (o *operators) backlog(t *testing.T, name string, settings map[string]string) consumerCase {
	o.CreateTopic(name, [][]int32{{1}}, settings)
	records := harness.NewRecords(name, 0, 20, time.Now().Add(-time.Hour))
	for offset, record := range records {
		record.Value = fmt.Append(nil, "record ", offset)
	}
	o.Send(o.Client, records...)
	o.Commit(name, name, 0, 5)

	c := realConsumerCase(o.Kafka, nil, name).withNewDaemon(t)
	c.awaitCommit(t, 5)
	return c
}

func (c consumerCase) awaitCommit(t *testing.T, offset int) {
	t.Helper()
	c.daemon.Await(t, fmt.Sprint(c.series("current_offset_sum"), " ", offset))
}

// readOneAndLeave makes a stopped group of a backlog's. Only the commit is sure to show the daemon that it ran.
func (c consumerCase) readOneAndLeave(t *testing.T) {
	member := c.join(t)
	member.Commit(0, 6)
	c.awaitCommit(t, 6)
	member.Leave()
}

// followFor follows a runbook for the case's group, and the first partition of its topic.
func (o *operators) followFor(t *testing.T, c consumerCase, alert string) operator {
	operator := o.follow(t, alert, values{"GROUP": c.name, "TOPIC": c.name, "N": "0"})
	operator.daemon = c.daemon
	return operator
}

// The coordinator loses its state while a transaction is open, so nothing would ever end it.
func (o *operators) abortHangingTransaction(t *testing.T) {
	c := o.backlog(t, "hanging", nil)
	producer := o.NewClient(t, kgo.TransactionalID(c.name), kgo.TransactionTimeout(10*time.Minute))
	require.NoError(t, producer.BeginTransaction())
	o.Send(producer, harness.NewRecords(c.name, 0, 3, time.Now().Add(-20*time.Minute))...)
	o.DeleteTopic(cluster.TransactionsTopic)
	o.Transact(c.name, 1).Commit()

	operator := o.followFor(t, c, "KafkaTransactionHanging")
	operator.awaitFiring()
	starts := column(operator.run("find-hanging"), c.name, "StartOffset")
	require.Equal(t, []string{"20"}, starts)

	operator.values["OFFSET"] = starts[0]
	operator.run("abort")
	operator.awaitEnded()
}

func (o *operators) skipPoisonRecord(t *testing.T) {
	c := o.backlog(t, "poison", nil)
	member := c.join(t)
	operator := o.followFor(t, c, "KafkaConsumerStalled")
	assert.Contains(t, c.awaitAlert(t, operator.alert).Description, "offset 5 of partition 0")

	operator.values["OFFSET"] = "5"
	operator.values["OFFSET_PLUS_ONE"] = "6"
	assert.Contains(t, operator.run("kafka-console-consumer.sh"), "record 5\n")
	member.Leave()
	operator.run("--reset-offsets")
	c.awaitCommit(t, 6)

	// Kafka's own consumer resumes after the record.
	consumer := o.Consume(c.name, cluster.ClassicGroup, c.name)
	defer consumer.Kill()
	c.awaitCommit(t, 20)
	assert.Contains(t, consumer.Output(), `"minOffset":6,`)
	operator.awaitEnded()
}

func (o *operators) resetCommitPastTheEnd(t *testing.T) {
	c := o.backlog(t, "past-the-end", nil)
	o.Produce(c.name, 0, 10)
	o.Commit(c.name, c.name, 0, 100_000)

	operator := o.followFor(t, c, "KafkaConsumerOffsetOutOfRange")
	operator.awaitFiring()
	assert.Equal(t, []string{"30"}, column(operator.run("--describe"), c.name, "LOG-END-OFFSET"))

	operator.values["TIME"] = time.Now().UTC().Add(-30 * time.Minute).Format("2006-01-02T15:04:05.000")
	operator.run("--reset-offsets")
	c.awaitCommit(t, 20)
	operator.awaitEnded()
}

func (o *operators) raiseRetention(t *testing.T) {
	const seventyMinutes = "4200000"
	c := o.backlog(t, "near-loss", map[string]string{"retention.ms": seventyMinutes})
	c.join(t)

	operator := o.followFor(t, c, "KafkaConsumerNearDataLoss")
	operator.values["MILLISECONDS"] = weekInMilliseconds
	operator.awaitFiring()
	operator.run("retention.ms")
	operator.awaitEnded()
	c.daemon.Await(t, lagSum(c.name, c.name, 15), c.inState("running"))
}

func (o *operators) rewindAfterLoss(t *testing.T) {
	c := o.backlog(t, "lost", nil)
	member := c.join(t)
	// Until the daemon has looked at so short a backlog, it could be all transaction markers, and no loss.
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
	o.DeleteRecords(c.name, 0, 12)

	operator := o.followFor(t, c, "KafkaConsumerLostRecords")
	operator.values["MILLISECONDS"] = weekInMilliseconds
	operator.awaitFiring()
	member.Commit(0, 20)
	member.Leave()

	assert.Contains(t, operator.run("kafka-get-offsets.sh"), c.name+":0:12")
	operator.run("retention.ms", "--to-earliest")
	c.awaitCommit(t, 12)
	operator.awaitEnded()
}

func (o *operators) undoRewind(t *testing.T) {
	c := o.backlog(t, "rewound", nil)
	o.Commit(c.name, c.name, 0, 1)

	operator := o.followFor(t, c, "KafkaConsumerRewound")
	operator.values["OFFSET"] = "5"
	operator.awaitFiring()
	operator.run("--reset-offsets")
	c.awaitCommit(t, 5)
	operator.awaitEnded()
}

// The group gives up one topic while it reads another, and then stops altogether.
func (o *operators) retireStoppedGroup(t *testing.T) {
	c := o.backlog(t, "stopped", nil)
	c.readOneAndLeave(t)
	other := c.name + "-other"
	o.CreateTopic(other, [][]int32{{1}}, nil)
	staying := o.AddMember(t, c.name, cluster.ClassicGroup, other)
	staying.Commit(0, 0)
	c.daemon.Await(t, c.series("topic_left")+" 1")

	operator := o.followFor(t, c, "KafkaConsumerStopped")
	operator.awaitFiring()
	assert.Contains(t, operator.run("--members"), other)
	operator.run("--delete-offsets")
	operator.awaitEnded()

	staying.Leave()
	o.Produce(other, 0, 10)
	operator.awaitFiring()
	operator.run("--delete --group")
	operator.awaitEnded()
}

func (o *operators) deleteIdleGroup(t *testing.T) {
	c := o.backlog(t, "idle", nil)
	operator := o.followFor(t, c, "KafkaIdleGroups")
	operator.awaitFiring()
	assert.Equal(t, []string{"15"}, column(operator.run("--describe"), c.name, "LAG"))
	operator.run("--delete --group")
	operator.awaitEnded()
}

func (o *operators) catchUp(t *testing.T) {
	const records = 5000
	c := realConsumerCase(o.Kafka, nil, "lagging")
	o.CreateTopic(c.name, [][]int32{{1}}, nil)
	o.ProduceAt(c.name, 0, records, time.Now().Add(-time.Hour))
	c = c.withNewDaemon(t)
	stopReading := c.readSlowly(t, 1)

	operator := o.followFor(t, c, "KafkaConsumerLagging")
	operator.awaitFiring()
	assert.Contains(t, operator.run("--describe"), harness.ClientID(c.name))

	stopReading()
	c.join(t).Commit(0, records)
	c.awaitCommit(t, records)
	operator.awaitEnded()
}

func (o *operators) startCommitting(t *testing.T) {
	c := realConsumerCase(o.Kafka, nil, "never-committed").withNewDaemon(t)
	o.CreateTopic(c.name, [][]int32{{1}}, nil)
	member := c.join(t)
	harness.Every(t, consumerPace, func() { o.Produce(c.name, 0, 1) })

	operator := o.followFor(t, c, "KafkaConsumerNotCommitting")
	operator.awaitFiring()
	assert.Contains(t, operator.run("--members"), harness.ClientID(c.name))
	member.Commit(0, 1)
	operator.awaitEnded()
}
