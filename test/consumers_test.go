package test

import (
	"fmt"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

const consumerPace = 500 * time.Millisecond

// consumerCase has a topic and a group of one name, on a cluster that other cases share.
type consumerCase struct {
	scene
	name string
}

func TestConsumersInTheSimulator(t *testing.T) {
	t.Parallel()
	playConsumerCases(t, harness.Simulate(t, simulator.Options{Brokers: 1}), nil)
}

// playConsumerCases plays the common cases and more. Each sets up its own topic and group, so it can run alone.
func playConsumerCases(t *testing.T, stage harness.Stage, more map[string]func(consumerCase, *testing.T)) {
	createOffsetsTopic(stage, simulator.Spread(50, 1, 1, 0))
	s := scene{Stage: stage, daemon: hastyDaemon(t, stage.Bootstrap())}
	cases := map[string]func(consumerCase, *testing.T){
		"steady":           consumerCase.steady,
		"bursty":           consumerCase.bursty,
		"idle-then-burst":  consumerCase.idleThenBurst,
		"six-hours-old":    consumerCase.sixHoursOld,
		"marker":           consumerCase.marker,
		"sparse":           consumerCase.sparse,
		"moved":            consumerCase.moved,
		"re-created":       consumerCase.recreated,
		"compacted":        consumerCase.compacted,
		"open-transaction": consumerCase.openTransaction,
	}
	maps.Copy(cases, more)

	// They mostly wait, so they all run at once, whatever -parallel allows.
	var wg sync.WaitGroup
	for name, play := range cases {
		c := consumerCase{scene: s, name: name}
		wg.Go(func() {
			t.Run(name, func(t *testing.T) { play(c, t) })
		})
	}
	wg.Wait()
}

func (c consumerCase) series(metric string) string {
	return fmt.Sprintf("kafka_consumergroup_%s{consumergroup=%q,topic=%q}", metric, c.name, c.name)
}

func (c consumerCase) create(t *testing.T, settings map[string]string) {
	c.CreateTopic(c.name, [][]int32{{1}}, settings)
	c.Commit(c.name, c.name, 0, 0)
	c.daemon.Await(t, c.series("lag_seconds")+" 0")
}

// pass lets so many polls of the offsets go by.
func (c consumerCase) pass(t *testing.T, polls int) {
	awaitPolls(t, c.daemon, "offsets", polls)
}

// alerted reports whether an alert whose name starts so is firing for this case's group or topic.
func (c consumerCase) alerted(t *testing.T, alert string) bool {
	for _, finding := range c.daemon.Findings(t) {
		if !strings.HasPrefix(finding.Alert, alert) {
			continue
		}
		for _, hit := range finding.Hits {
			if hit.Labels["consumergroup"] == c.name || hit.Labels["topic"] == c.name {
				return true
			}
		}
	}
	return false
}

// requireLagSeconds compares lag in seconds with the truth when the daemon's last poll ended.
func (c consumerCase) requireLagSeconds(t *testing.T, daemon *harness.Daemon, commit int64, arrived time.Time) {
	t.Helper()
	committed := fmt.Sprint(c.series("current_offset_sum"), " ", commit)
	metrics := daemon.Await(t, committed, `kafka_lookout_poll_success{source="offsets"} 1`)
	require.Contains(t, metrics, c.series("lag_seconds"))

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
		c.requireLagSeconds(t, c.daemon, commit, arrivals[burst])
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
	c.requireLagSeconds(t, c.daemon, 0, burst)
}

func (c consumerCase) sixHoursOld(t *testing.T) {
	c.create(t, nil)
	start := time.Now().Add(-8 * time.Hour)
	for minute := 0; minute < 480; minute += 10 {
		c.ProduceAt(c.name, 0, 100, start.Add(time.Duration(minute)*time.Minute))
	}
	c.Commit(c.name, c.name, 0, 1250)

	// With this interval, the first poll is the only one.
	restarted := harness.StartDaemon(t, c.Bootstrap(), "LOOKOUT_OFFSETS_INTERVAL=1m", harness.HastenedRules(t, 150))
	c.requireLagSeconds(t, restarted, 1250, start.Add(2*time.Hour))

	c.daemon = restarted
	harness.Until(t, "it is lagging", func() bool { return c.alerted(t, "KafkaConsumerLagging") })
}

func (c consumerCase) marker(t *testing.T) {
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	c.OpenTransaction(c.name)()
	c.Commit(c.name, c.name, 0, 1)
	c.daemon.Await(t, lagSum(c.name, c.name, 1))

	c.pass(t, 6)
	c.daemon.Hold(t, lagSum(c.name, c.name, 1), c.series("stalled_partitions")+" 0", c.series("lag_seconds")+" 0")
}

func (c consumerCase) sparse(t *testing.T) {
	c.create(t, nil)
	c.Produce(c.name, 0, 1)
	c.Commit(c.name, c.name, 0, 1)
	c.pass(t, 4)
	c.daemon.Hold(t, c.series("stalled_partitions")+" 0")

	c.Produce(c.name, 0, 1)
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
}

func (c consumerCase) moved(t *testing.T) {
	c.create(t, nil)
	c.CreateTopic("moved-to", [][]int32{{1}}, nil)
	leave, _ := c.Join(c.name, cluster.ClassicGroup, "moved-to")
	defer leave()
	c.daemon.Await(t, c.series("topic_left")+" 1")

	c.ProduceAt(c.name, 0, 10, time.Now().Add(-time.Hour))
	c.pass(t, 10)
	c.daemon.Hold(t, lagSum(c.name, c.name, 10), c.series("stalled_partitions")+" 0")
	assert.False(t, c.alerted(t, "KafkaConsumerStalled"))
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
	c.requireLagSeconds(t, c.daemon, 10, arrived)
}

func (c consumerCase) compacted(t *testing.T) {
	c.create(t, map[string]string{"cleanup.policy": "compact", "retention.ms": "100"})
	c.Produce(c.name, 0, 10)
	c.daemon.Await(t, c.series("stalled_partitions")+" 1")
	c.daemon.Hold(t, "no "+c.series("retention_used_ratio"), "no "+c.series("skipped_offsets_total"))
}

func (c consumerCase) openTransaction(t *testing.T) {
	c.create(t, nil)
	commit := c.OpenTransaction(c.name)
	c.Produce(c.name, 0, 5)

	c.daemon.Await(t, c.series("transaction_blocked_partitions")+" 1", c.series("stalled_partitions")+" 0")
	harness.Until(t, "the transaction is blamed", func() bool { return c.alerted(t, "KafkaTransactionHanging") })
	assert.False(t, c.alerted(t, "KafkaConsumer"))

	commit()
	c.daemon.Await(t, "no "+c.series("transaction_blocked_partitions"), c.series("stalled_partitions")+" 1")
}
