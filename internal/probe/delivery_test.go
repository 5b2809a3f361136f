package probe

import (
	"io"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/kafka"
)

func TestAHealthyBrokerGetsOneRecordAnInterval(t *testing.T) {
	start := setup{topology: oneBroker(inSync(1)), producer: "acks=1 linger.ms=2000 request.timeout.ms=7000"}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(10 * time.Second)

		want := []produceRequest{
			{at: 2 * time.Second, address: "broker-1", acks: 1, timeout: 7 * time.Second},
			{at: 9 * time.Second, address: "broker-1", acks: 1, timeout: 7 * time.Second},
		}
		assert.Equal(t, want, r.kafka.requests().produces)
		r.expect("attempts_total", "1", 2)
		r.expect("delivery_success", "1", 1)
		r.expect("produce_duration_seconds", "1", 4)
		r.expect("end_to_end_duration_seconds", "1", 4)
		r.expect("last_write_outage_seconds", "1", 0)
		r.expect("retries_total", "1 NOT_LEADER_FOR_PARTITION", 0)
		r.expect("failed_deliveries_total", "1 DELIVERY_TIMEOUT", 0)
		assert.Empty(t, r.log.String())
	})
}

func TestWaitingForALeaderSpendsNoRetry(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(offline(1)), producer: "retries=0"}, func(t *testing.T, r *rig) {
		r.pass(30*time.Second - time.Millisecond)
		r.expect("attempts_total", "1", 0)

		r.kafka.setTopology(oneBroker(inSync(1)))
		r.pass(time.Second)

		r.expect("attempts_total", "1", 1)
		r.expect("delivery_success", "1", 1)
		assert.Equal(t, values{"1 NOT_LEADER_FOR_PARTITION": 0}, r.read("retries_total"))
		r.expect("last_write_outage_seconds", "1", 30)
		r.expect("recent_budget_used_ratio", "1", 30.0/120)
	})
}

func TestWaitingForAConnectionSpendsNoRetry(t *testing.T) {
	start := setup{topology: oneBroker(inSync(1)), producer: "retries=0", faults: faults{produceErr: kafka.ErrNotSent}}
	runProbe(t, start, func(_ *testing.T, r *rig) {
		r.pass(450 * time.Millisecond)
		r.kafka.setFaults(faults{})
		r.pass(time.Second)

		r.expect("attempts_total", "1", 1)
		r.expect("delivery_success", "1", 1)
		r.expect("last_write_outage_seconds", "1", 0.5)
	})
}

func TestRetriesBackOffAndRunOut(t *testing.T) {
	start := setup{
		topology: oneBroker(inSync(1)),
		producer: "retries=6",
		faults:   faults{produceErr: sarama.ErrNotEnoughReplicas},
	}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(4 * time.Second)

		// The pause doubles from retry.backoff.ms up to retry.backoff.max.ms.
		assert.Equal(t, []float64{0, 0.1, 0.3, 0.7, 1.5, 2.5, 3.5}, r.produceTimes())
		r.expect("attempts_total", "1", 7)
		r.expect("retries_total", "1 NOT_ENOUGH_REPLICAS", 6)
		r.expect("failed_deliveries_total", "1 NOT_ENOUGH_REPLICAS", 1)
		r.expect("delivery_success", "1", 0)
		r.expect("recent_budget_used_ratio", "1", 1)
		assert.Empty(t, r.read("produce_duration_seconds"))
	})
}

func TestANonRetriableErrorFailsAtOnce(t *testing.T) {
	start := setup{topology: oneBroker(inSync(1)), faults: faults{produceErr: sarama.ErrMessageSizeTooLarge}}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(interval)

		assert.Equal(t, []float64{0, 5}, r.produceTimes())
		r.expect("failed_deliveries_total", "1 MESSAGE_TOO_LARGE", 2)
		assert.Equal(t, values{"1 NOT_LEADER_FOR_PARTITION": 0}, r.read("retries_total"))
	})
}

func TestTheDeliveryTimeoutEndsARequestInFlight(t *testing.T) {
	start := setup{
		topology: oneBroker(inSync(1)),
		producer: "request.timeout.ms=30000 delivery.timeout.ms=40000",
		faults:   faults{produceDelay: time.Hour},
	}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(40*time.Second - time.Millisecond)
		r.expect("failed_deliveries_total", "1 DELIVERY_TIMEOUT", 0)

		r.pass(time.Millisecond)
		r.expect("failed_deliveries_total", "1 DELIVERY_TIMEOUT", 1)
		assert.Equal(t, []float64{0, 30.1}, r.produceTimes())
		r.expect("attempts_total", "1", 2)
		assert.Equal(t, values{"1 REQUEST_TIMED_OUT": 1, "1 NOT_LEADER_FOR_PARTITION": 0}, r.read("retries_total"))
	})
}

func TestTheDeliveryTimeoutEndsTheWaitForALeader(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(offline(1))}, func(t *testing.T, r *rig) {
		r.pass(2 * time.Minute)

		r.expect("failed_deliveries_total", "1 DELIVERY_TIMEOUT", 1)
		r.expect("attempts_total", "1", 0)
		assert.Contains(t, r.log.String(), "delivery.timeout.ms has passed: the partition has no leader")
	})
}

func TestTheLastKnownLeaderStandsWhileMetadataFails(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(inSync(1))}, func(_ *testing.T, r *rig) {
		r.kafka.setFaults(faults{metadataErr: io.EOF})
		r.pass(interval)

		r.expect("attempts_total", "1", 2)
		r.expect("delivery_success", "1", 1)
	})
}

func TestAnOutageLastsFromTheFirstFailedRecordToTheNextAcknowledgement(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(inSync(1)), producer: "retries=0"}, func(_ *testing.T, r *rig) {
		r.kafka.setFaults(faults{produceErr: sarama.ErrNotEnoughReplicas})
		r.pass(3 * interval)
		r.expect("last_write_outage_seconds", "1", 0)

		r.kafka.setFaults(faults{})
		r.pass(interval)
		r.expect("last_write_outage_seconds", "1", 15)

		r.pass(interval)
		r.expect("last_write_outage_seconds", "1", 15)
	})
}

func TestASlowAcknowledgementIsAnOutage(t *testing.T) {
	start := setup{topology: oneBroker(inSync(1)), faults: faults{produceDelay: time.Second}}
	runProbe(t, start, func(_ *testing.T, r *rig) {
		r.pass(time.Second)
		r.expect("last_write_outage_seconds", "1", 0)

		r.kafka.setFaults(faults{produceDelay: 9 * time.Second})
		r.pass(interval + 9*time.Second)
		r.expect("last_write_outage_seconds", "1", 9)
	})
}

func TestTheBudgetShowsTheWorstRecordForHalfAnHour(t *testing.T) {
	start := setup{topology: oneBroker(inSync(1)), producer: "retries=3", faults: faults{produceErr: io.EOF}}
	runProbe(t, start, func(_ *testing.T, r *rig) {
		r.pass(200 * time.Millisecond)
		r.kafka.setFaults(faults{})
		r.pass(time.Second)
		r.expect("retries_total", "1 NETWORK_EXCEPTION", 2)
		r.expect("recent_budget_used_ratio", "1", 2.0/4)

		r.kafka.setFaults(faults{produceDelay: 12 * time.Second})
		r.pass(29 * time.Minute)
		r.expect("recent_budget_used_ratio", "1", 2.0/4)

		r.pass(2 * time.Minute)
		r.expect("recent_budget_used_ratio", "1", 12.0/120)
	})
}
