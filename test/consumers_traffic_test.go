package test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/test/harness"
)

func (c consumerCase) topicSeries(metric string) string {
	return fmt.Sprintf("kafka_topic_%s{topic=%q}", metric, c.name)
}

func (c consumerCase) trafficRates(t *testing.T) {
	c = c.withFrugalDaemon()
	c.CreateTopic(c.name, [][]int32{{1}, {1}}, nil)
	member := c.join(t)
	written := c.topicSeries("written_offsets_total")
	c.daemon.Await(t, written+" 0", "no kafka_topic_partition_current_offset")

	// Partition 0 gets 100 offsets a second, of which the group reads half. Late steps make up for lost time.
	start := time.Now()
	var total int
	member.Commit(1, 0)
	stop := harness.Every(t, 100*time.Millisecond, func() {
		due := int(100 * time.Since(start).Seconds())
		c.Produce(c.name, 0, due-total)
		total = due
		member.Commit(0, int64(total/2))
	})
	harness.Retry(t, func() error {
		metrics := c.scrape(t)
		writing := metrics[c.topicSeries("written_offsets_per_second")]
		committing := metrics[c.series("committed_offsets_per_second")]
		if math.Abs(writing-100) > 5 || math.Abs(committing-50) > 5 {
			return fmt.Errorf("%.1f offsets are written a second, and %.1f committed", writing, committing)
		}
		return metrics.Check(c.topicSeries("write_skew_ratio")+" 2", c.series("catch_up_seconds")+" +Inf")
	})
	stop()

	// With the writes over, even a slow reader gets there.
	committed := total / 2
	stop = harness.Every(t, 200*time.Millisecond, func() {
		committed = min(total, committed+2)
		member.Commit(0, int64(committed))
	})
	metrics := c.daemon.Await(t, c.topicSeries("written_offsets_per_second")+" 0")
	expected := metrics[c.series("lag_sum")] / metrics[c.series("committed_offsets_per_second")]
	assert.InEpsilon(t, expected, metrics[c.series("catch_up_seconds")], 0.01)
	stop()

	// What a new partition gets before the daemon hears of it counts too.
	c.AddPartitions(c.name, [][]int32{{1}})
	c.Produce(c.name, 2, 25)
	c.daemon.Await(t, fmt.Sprint(written, " ", total+25))
}
