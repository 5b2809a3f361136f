package harness

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const samplePage = `kafka_up 1
kafka_broker_up{broker="13"} 1
kafka_consumergroup_lag_sum{consumergroup="a,\"b\"",topic="orders"} 6
kafka_probe_commit_duration_seconds_count{broker="1"} 2
`

func TestExpectationsThatHold(t *testing.T) {
	assert.NoError(t, ParseMetrics(t, samplePage).Check(
		"kafka_up 1",
		"no kafka_brokers",
		"no kafka_consumergroup_lag",
		`no kafka_broker_up{broker="1"}`,
		`no kafka_consumergroup_lag_sum{topic="orders",consumergroup="a"}`,
		"no kafka_probe_running",
		"no kafka_quorum_*",
		"nothing with billing",
		"nothing with kafka_up",
	))
}

func TestExpectationsThatDoNotHold(t *testing.T) {
	metrics := ParseMetrics(t, samplePage)
	for _, line := range []string{
		"kafka_up 0",
		"kafka_brokers 0",
		"no kafka_up",
		"no kafka_broker_up",
		`no kafka_consumergroup_lag_sum{topic="orders"}`,
		`no kafka_consumergroup_lag_sum{topic="orders",consumergroup="a,\"b\""}`,
		"no kafka_probe_commit_duration_seconds",
		"no kafka_broker_*",
		"nothing with order",
		`nothing with broker="13"`,
	} {
		err := metrics.Check(line)
		assert.Error(t, err, line)
		assert.NotErrorIs(t, err, errBadExpectation, line)
	}
}

func TestMistakenExpectationsFailAtOnce(t *testing.T) {
	metrics := ParseMetrics(t, samplePage)
	for _, line := range []string{
		"no kafka_brokerz",
		"no kafka_topic_",
		"no kafka_topik_*",
		"no *",
		"no billing",
		`no broker="3"`,
		`no kafka_broker_up{id="3"}`,
		`no kafka_broker_up{broker="3"`,
		"no kafka_broker_up{broker=3}",
		"no kafka_up 1",
		"kafka_up",
		"kafka_up one",
	} {
		attempts := 0
		failures := failuresOf(t, func(t testing.TB) {
			Retry(t, func() error {
				attempts++
				return metrics.Check("kafka_up 0", line)
			})
		})
		assert.Contains(t, failures, "bad expectation", line)
		assert.Equal(t, 1, attempts, line)
	}
}
