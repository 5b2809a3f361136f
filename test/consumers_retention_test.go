package test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// sixDays is most of the default retention.
const sixDays = 6 * 24 * time.Hour

func (c consumerCase) compacted(t *testing.T) {
	c.create(t, map[string]string{"cleanup.policy": "compact", "retention.ms": "100"})
	c.join(t)
	c.Produce(c.name, 0, 10)
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
	c.hold(t, "no "+c.series("retention_used_ratio"), "no "+c.series("skipped_offsets_total"))
}

func (c consumerCase) stampedNearRetention(t *testing.T) {
	c.produceExpiringIn(t, time.Minute)
	c.DeleteRecords(c.name, 0, 40)
	c.requireLoss(t, 40)
}

// produceExpiringIn gives a paused member 40 records that have used most of an hour's retention when they arrive.
func (c consumerCase) produceExpiringIn(t *testing.T, left time.Duration) {
	c.create(t, map[string]string{"retention.ms": "3600000"})
	c.join(t)
	expiry := time.Now().Add(left)
	c.ProduceAt(c.name, 0, 40, expiry.Add(-time.Hour))

	metrics := c.awaitValue(t, "retention_margin_seconds", lagSum(c.name, c.name, 40))
	polledAt := metrics[`kafka_lookout_poll_last_success_timestamp_seconds{source="offsets"}`]
	pollDuration := metrics[`kafka_lookout_poll_duration_seconds{source="offsets"}`]
	assert.InDelta(t, float64(expiry.Unix())-polledAt, metrics[c.series("retention_margin_seconds")], 5+pollDuration)
	assert.Less(t, metrics[c.series("lag_seconds")], left.Seconds())
}

func (c consumerCase) requireLoss(t *testing.T, records float64) {
	assert.Equal(t, "critical", c.awaitAlert(t, "KafkaConsumerLostRecords").severity)
	metrics := c.daemon.Await(t, lagSum(c.name, c.name, 0))
	assert.Equal(t, records, metrics[c.series("skipped_offsets_total")])
}

func (c consumerCase) mirrorOfOldRecords(t *testing.T) {
	c.create(t, nil)
	member := c.join(t)

	// It stays 20 steps, or 4 s, behind.
	var written int64
	harness.Every(t, 200*time.Millisecond, func() {
		c.ProduceAt(c.name, 0, 10, time.Now().Add(-sixDays))
		written += 10
		member.Commit(0, max(0, written-200))
	})
	harness.Until(t, "it commits", func() bool { return c.scrape(t)[c.series("current_offset_sum")] > 0 })

	c.requireNoDataLossFinding(t)
	assert.Less(t, c.awaitValue(t, "lag_seconds")[c.series("lag_seconds")], 60.0)
}

func (c consumerCase) replayOfOldTopic(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	for hour := range 20 {
		c.ProduceAt(c.name, 0, 100, time.Now().Add(time.Duration(hour)*time.Hour-sixDays))
	}
	c.readSlowly(t, 4)

	c = c.withNewDaemon(t, calmRules(t))
	c.requireNoDataLossFinding(t)
	metrics := c.awaitValue(t, "retention_used_ratio", c.series("catching_up")+" 1")
	assert.Greater(t, metrics[c.series("retention_used_ratio")], 0.75)
}

func (c consumerCase) oldRecordAheadOfFresh(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	c.ProduceAt(c.name, 0, 1, time.Now().Add(-sixDays))
	c.Produce(c.name, 0, 100)
	member := c.join(t)
	member.Commit(0, 0)

	// The first readings find it at the old record, so the alert is pending until it moves. On a busy
	// machine that can take seconds, so these rules wait 8 s. The watch below is longer than that.
	c = c.withNewDaemon(t, pacedRules(t, 15))
	c.daemon.Await(t, lagSum(c.name, c.name, 101))
	var committed int64
	harness.Every(t, time.Second, func() {
		committed++
		member.Commit(0, committed)
	})
	c.requireNoDataLossFinding(t)
}

// calmRules have the haste of the thresholds, so a group has as many polls to move as it needs.
func calmRules(t *testing.T) string { return pacedRules(t, 30) }

// readSlowly adds a member that commits so many more offsets five times a second.
func (c consumerCase) readSlowly(t *testing.T, step int64) (hang func()) {
	member := c.join(t)
	var committed int64
	member.Commit(0, committed)
	return harness.Every(t, 200*time.Millisecond, func() {
		committed += step
		member.Commit(0, committed)
	})
}

func (c consumerCase) requireNoDataLossFinding(t *testing.T) {
	result := c.check(t)
	assert.NotContains(t, aboutConsumers(result.Findings), "KafkaConsumerNearDataLoss", result.Stdout)
	assert.NotEqual(t, 2, result.Code, result.Stdout)

	c.watch(t, 24, func(harness.Metrics) {
		require.False(t, c.alerted(t, "KafkaConsumerNearDataLoss"))
	})
}

// produceHistory writes 100 records for each of the last 20 hours.
func (c consumerCase) produceHistory() {
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	for hours := 20; hours > 0; hours-- {
		c.ProduceAt(c.name, 0, 100, time.Now().Add(-time.Duration(hours)*time.Hour))
	}
}

func (c consumerCase) gainsAndHangs(t *testing.T) {
	c.produceHistory()
	hang := c.readSlowly(t, 5)
	c = c.withNewDaemon(t)
	c.daemon.Await(t, c.series("catching_up")+" 1")

	hang()
	metrics := c.daemon.Await(t, c.series("stalled_partitions")+" 1")
	assert.NoError(t, metrics.Check("no "+c.series("catching_up")))
	c.hold(t, "no "+c.series("catching_up"))
	c.daemon.Await(t, c.series("catch_up_seconds")+" +Inf")
}

func (c consumerCase) headOfStoppedBacklogDeleted(t *testing.T) {
	c.produceHistory()
	c = c.withNewDaemon(t)
	member := c.join(t)
	member.Commit(0, 0)
	member.Leave()
	before := c.awaitValue(t, "lag_seconds", c.inState("stopped"), lagSum(c.name, c.name, 2000))

	c.DeleteRecords(c.name, 0, 1000)
	c.watch(t, 6, func(metrics harness.Metrics) {
		require.NoError(t, metrics.Check("no "+c.series("catching_up")))
	})
	after := c.awaitValue(t, "lag_seconds", c.series("skipped_offsets_total")+" 1000")
	assert.InEpsilon(t, (20 * time.Hour).Seconds(), before[c.series("lag_seconds")], 0.05)
	assert.InEpsilon(t, (10 * time.Hour).Seconds(), after[c.series("lag_seconds")], 0.05)
}

func (c consumerCase) restartBelowLogStart(t *testing.T) {
	c.create(t, nil)
	c.join(t)
	c.Produce(c.name, 0, 50)
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
	c.DeleteRecords(c.name, 0, 30)
	c.daemon.Await(t, c.series("skipped_offsets_total")+" 30")

	c = c.withNewDaemon(t)
	c.daemon.Await(t, lagSum(c.name, c.name, 20))
	c.hold(t, c.series("skipped_offsets_total")+" 0", "no "+c.series("last_loss_timestamp_seconds"))

	c.DeleteRecords(c.name, 0, 35)
	c.daemon.Await(t, c.series("skipped_offsets_total")+" 5")
}
