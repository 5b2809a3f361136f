package test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

// requireLagSeconds compares lag in seconds with the truth when the daemon's last poll ended.
func (c consumerCase) requireLagSeconds(t *testing.T, commit int64, arrived time.Time) {
	t.Helper()
	committed := fmt.Sprint(c.series("current_offset_sum"), " ", commit)
	metrics := c.awaitValue(t, "lag_seconds", committed, `kafka_lookout_poll_success{source="offsets"} 1`)

	lag := metrics[c.series("lag_seconds")]
	polledAt := metrics[`kafka_lookout_poll_last_success_timestamp_seconds{source="offsets"}`]
	truth := polledAt - float64(arrived.UnixMilli())/1000
	t.Logf("%.2f s, and the truth is %.2f s.", lag, truth)

	precision := max(consumerPace.Seconds(), 0.05*truth)
	// A busy machine stretches the poll, and with it the doubt about when the reading was taken.
	pollDuration := metrics[`kafka_lookout_poll_duration_seconds{source="offsets"}`]
	assert.InDelta(t, truth, lag, precision+pollDuration)
}

// traffic produces bursts with a pause after each, and then checks the lag in seconds from within three of them.
func (c consumerCase) traffic(t *testing.T, bursts, size int, pause time.Duration) {
	c.create(t, nil)
	var arrivals []time.Time
	for range bursts {
		c.Produce(c.name, 0, size)
		arrivals = append(arrivals, time.Now())
		time.Sleep(pause)
	}

	for _, burst := range []int{0, bursts / 2, bursts - 2} {
		commit := int64(burst*size + size/2)
		c.Commit(c.name, c.name, 0, commit)
		c.requireLagSeconds(t, commit, arrivals[burst])
	}
}

func (c consumerCase) steady(t *testing.T) { c.traffic(t, 50, 4, 100*time.Millisecond) }

func (c consumerCase) bursty(t *testing.T) { c.traffic(t, 4, 200, 1700*time.Millisecond) }

func (c consumerCase) idleThenBurst(t *testing.T) {
	c.create(t, nil)
	c.pass(t, 12)
	c.Produce(c.name, 0, 100)
	burst := time.Now()
	c.pass(t, 4)
	c.requireLagSeconds(t, 0, burst)
}

func (c consumerCase) sixHoursOld(t *testing.T) {
	c.create(t, nil)
	start := time.Now().Add(-8 * time.Hour)
	for minute := 0; minute < 480; minute += 10 {
		c.ProduceAt(c.name, 0, 100, start.Add(time.Duration(minute)*time.Minute))
	}
	c.Commit(c.name, c.name, 0, 1250)
	c.join(t)

	// With this interval, the first poll is the only one.
	env := c.selection("LOOKOUT_OFFSETS_INTERVAL=2m", pacedRules(t, 150))
	c.daemon = harness.StartDaemon(t, c.Bootstrap(), env...)
	c.requireLagSeconds(t, 1250, start.Add(2*time.Hour))

	harness.Until(t, "it is lagging", func() bool { return c.alerted(t, "KafkaConsumerLagging") })
}

func (c consumerCase) recreated(t *testing.T) {
	c.create(t, nil)
	c.Produce(c.name, 0, 50)
	c.Commit(c.name, c.name, 0, 20)
	c.pass(t, 8)

	c.DeleteTopic(c.name)
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	c.Produce(c.name, 0, 80)
	arrived := time.Now()
	c.Commit(c.name, c.name, 0, 10)
	c.daemon.Await(t, lagSum(c.name, c.name, 70), "no "+c.series("last_rewind_timestamp_seconds"))
	c.requireLagSeconds(t, 10, arrived)
}

// leaveOneOldRecord has a member stand at one record, and returns that record's timestamp.
func (c consumerCase) leaveOneOldRecord(t *testing.T) time.Time {
	// With a transaction anywhere in the cluster, a backlog of one offset could be a marker.
	c.CreateTopic(c.name+"-other", [][]int32{{1}}, nil)
	c.Transact(c.name+"-other", 1).Commit()

	c.create(t, nil)
	c.join(t)
	stamped := time.Now().Add(-2 * time.Hour)
	c.ProduceAt(c.name, 0, 1, stamped)
	return stamped
}

func (c consumerCase) oneOldRecord(t *testing.T) {
	stamped := c.leaveOneOldRecord(t)

	reading := c.withNewDaemon(t)
	reading.requireLagSeconds(t, 0, stamped)
	reading.awaitAlert(t, "KafkaConsumerStalled")

	blind := c.withNewDaemon(t, withoutRead)
	blind.hold(t, lagSum(c.name, c.name, 1), "no "+c.series("lag_seconds"))
	blind.daemon.Await(t, lagSum(c.name, c.name, 1), "no "+c.series("stalled_partitions"))
}

func (c consumerCase) dozenOnOnePartition(t *testing.T) {
	const groups = 12
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	for i := range groups {
		c.ProduceAt(c.name, 0, 20, time.Now().Add(-time.Duration(groups-i)*time.Hour))
	}
	c.Transact(c.name, 1).Commit()
	for i := range groups {
		group := fmt.Sprint(c.name, "-", i)
		c.AddMember(t, group, cluster.ClassicGroup, c.name).Commit(0, int64(20*i+10))
	}

	all := c.check(t)
	assert.Equal(t, map[string]int{"KafkaConsumerLagging": groups}, aboutConsumers(all.Findings), all.Stdout)

	last := fmt.Sprint(c.name, "-", groups-1)
	selected := c.check(t, "LOOKOUT_GROUP_INCLUDE="+last)
	assert.Equal(t, map[string]int{"KafkaConsumerLagging": 1}, aboutConsumers(selected.Findings), selected.Stdout)
	assert.Contains(t, selected.Stdout, "offset 230 of partition 0")

	// Its backlog is short enough to be nothing but markers and aborted records.
	blind := c.check(t, "LOOKOUT_GROUP_INCLUDE="+last, withoutRead)
	assert.Equal(t, 3, blind.Code, blind.Stdout)
	assert.Contains(t, fmt.Sprint(blind.Unknown), last)
}
