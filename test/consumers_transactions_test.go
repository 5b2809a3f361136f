package test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

func (c consumerCase) marker(t *testing.T) {
	c.create(t, nil)
	member := c.join(t)
	c.OpenTransaction(c.name)()
	member.Commit(0, 1)
	c.requireCaughtUp(t, 1, 2)
}

func (c consumerCase) overlappingTransactions(t *testing.T) {
	c.create(t, nil)
	member := c.join(t)
	first := c.Transact(c.name, 3)
	second := c.Transact(c.name, 3)
	first.Commit()
	second.Commit()
	member.Commit(0, 6)
	c.requireCaughtUp(t, 6, 8)
}

func (c consumerCase) abortedTransaction(t *testing.T) {
	c.create(t, nil)
	member := c.join(t)
	first := c.Transact(c.name, 3)
	second := c.Transact(c.name, 3)
	first.Commit()
	second.Abort()
	member.Commit(0, 3)
	c.requireCaughtUp(t, 3, 8)
}

// requireCaughtUp takes a log that has only markers and aborted records between the commit and its end.
func (c consumerCase) requireCaughtUp(t *testing.T, commit, end int) {
	lag := lagSum(c.name, c.name, end-commit)
	frugal := c.withFrugalDaemon()
	c.daemon.Await(t, lag)
	frugal.daemon.Await(t, lag)

	c.pass(t, 6)
	c.hold(t, lag, c.series("stalled_partitions")+" 0", c.series("lag_seconds")+" 0")
	frugal.watch(t, 6, func(metrics harness.Metrics) {
		// Each is either left out or 0.
		for _, metric := range []string{"lag_seconds", "min_lag_seconds", "stalled_partitions", "retention_used_ratio"} {
			require.Zero(t, metrics[c.series(metric)], metric)
		}
	})
	assert.Empty(t, c.alerts(t))
	assert.Empty(t, frugal.alerts(t))

	c.DeleteRecords(c.name, 0, int64(end))
	for _, seen := range []consumerCase{c, frugal} {
		seen.daemon.Await(t, lagSum(c.name, c.name, 0))
		seen.hold(t, c.series("skipped_offsets_total")+" 0", "no "+c.series("last_loss_timestamp_seconds"))
	}
}

// Only a look at the batches can tell so long a run from a backlog.
func (c consumerCase) longAbortedTransaction(t *testing.T) {
	c.create(t, nil)
	c.join(t)
	c.Transact(c.name, 500).Abort()

	caughtUp := []string{lagSum(c.name, c.name, 501), c.series("lag_seconds") + " 0"}
	c.daemon.Await(t, caughtUp...)
	// On a busy machine, the look can come after the hastened alert's four seconds.
	harness.Until(t, "nothing fires", func() bool { return len(c.alerts(t)) == 0 })
	c.requireOnly(t, 12)
	c.hold(t, caughtUp...)
}

func (c consumerCase) recordBehindMarkers(t *testing.T) {
	c.create(t, nil)
	c.join(t)
	c.Transact(c.name, 3).Abort()
	c.daemon.Await(t, lagSum(c.name, c.name, 4))
	c.pass(t, 8)

	c.Produce(c.name, 0, 1)
	assert.Contains(t, c.awaitAlert(t, "KafkaConsumerStalled").Description, "offset 4 of partition 0")

	// Without a look, it says that it cannot tell.
	c.frugal.Await(t,
		c.series("unverified_partitions")+" 1",
		"no "+c.series("lag_seconds"),
		"no "+c.series("stalled_partitions"),
	)
}

func (c consumerCase) openTransaction(t *testing.T) {
	c.create(t, nil)
	c.join(t)
	commit := c.OpenTransaction(c.name)
	c.Produce(c.name, 0, 5)

	c.daemon.Await(t, c.series("transaction_blocked_partitions")+" 1", c.series("stalled_partitions")+" 0")
	harness.Until(t, "the transaction is blamed", func() bool { return c.alerted(t, "KafkaTransactionHanging") })
	assert.False(t, c.alerted(t, "KafkaConsumer"))

	commit()
	c.daemon.Await(t, "no "+c.series("transaction_blocked_partitions"), c.series("stalled_partitions")+" 1")
}
