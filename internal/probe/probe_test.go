package probe

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

func addAdvice(err error) error {
	return fmt.Errorf("%w (advice)", err)
}

// brokersWith returns the brokers that have a series of this metric.
func (r *rig) brokersWith(name string) []string {
	return slices.Sorted(maps.Keys(r.read(name)))
}

func TestTasksFollowTheTopology(t *testing.T) {
	runProbe(t, setup{topology: nil}, func(t *testing.T, r *rig) {
		r.expect("running", "", 0)

		// Broker 1 is the preferred leader of two partitions, and gets one writer.
		r.kafka.setTopology(layout{
			racks:   []string{"a", "b"},
			probe:   []cluster.Partition{inSync(1), inSync(2), inSync(1)},
			offsets: []cluster.Partition{inSync(2, 1)},
		}.topology())
		r.pass(interval)
		r.expect("running", "", 1)
		assert.Equal(t, values{"1": 1, "2": 1}, r.read("attempts_total"))
		assert.Equal(t, []string{"2"}, r.brokersWith("commit_success"))

		// Broker 2 is retired.
		r.kafka.setTopology(layout{
			racks:   []string{"a"},
			probe:   []cluster.Partition{inSync(1), inSync(1), inSync(1)},
			offsets: []cluster.Partition{inSync(1)},
		}.topology())
		r.pass(interval)
		assert.Equal(t, values{"1": 2}, r.read("attempts_total"))
		assert.Equal(t, []string{"1"}, r.brokersWith("commit_success"))

		// The probe's topic is deleted.
		r.kafka.setTopology(layout{racks: []string{"a"}}.topology())
		r.pass(interval)
		r.expect("running", "", 0)
		expectNoBrokerSeries(t, r)
	})
}

func expectNoBrokerSeries(t *testing.T, r *rig) {
	t.Helper()
	for _, metric := range Catalog() {
		if slices.Contains(metric.Labels, "broker") {
			assert.Empty(t, r.read(strings.TrimPrefix(metric.Name, "kafka_probe_")), metric.Name)
		}
	}
}

func TestAWriterFollowsTheLeaderAndKeepsThePreferredLeadersLabel(t *testing.T) {
	failedOver := cluster.Partition{Leader: 1, Replicas: []int32{2, 1}, ISR: []int32{1}}
	topology := layout{racks: []string{"a"}, probe: []cluster.Partition{inSync(1, 2), failedOver}}.topology()

	runProbe(t, setup{topology: topology}, func(t *testing.T, r *rig) {
		assert.Equal(t, values{"1": 1, "2": 1}, r.read("delivery_success"))

		produces := r.kafka.requests().produces
		require.Len(t, produces, 2)
		assert.Equal(t, "broker-1", produces[0].address)
		assert.Equal(t, "broker-1", produces[1].address)
	})
}

func TestATopicThatIsCreatedAnewLosesNoRecords(t *testing.T) {
	before := layout{racks: []string{"a"}, probe: []cluster.Partition{inSync(1)}, probeID: [16]byte{1}}
	after := before
	after.probeID = [16]byte{2}

	runProbe(t, setup{topology: before.topology(), faults: faults{hidesRecords: true}}, func(_ *testing.T, r *rig) {
		r.expect("unread_records", "1", 1)

		r.kafka.resetLog(0)
		r.kafka.setFaults(faults{})
		r.kafka.setTopology(after.topology())
		r.pass(2 * interval)

		r.expect("unread_records", "1", 0)
		r.expect("lost_records_total", "1", 0)
	})
}

func TestADenialPausesTheWholeProbe(t *testing.T) {
	const denied = sarama.ErrTopicAuthorizationFailed
	// Broker 2 has no partition yet, so the probe asks for one.
	partitions := []cluster.Partition{inSync(1)}
	topology := layout{racks: []string{"a", "b"}, probe: partitions, offsets: partitions}.topology()

	for name, fault := range map[string]faults{
		"CreatePartitions": {adminErr: denied},
		"ListOffsets":      {logRangeErr: denied},
		"Produce":          {produceErr: denied},
		"Fetch":            {fetchErr: denied},
		"OffsetCommit":     {commitErr: denied},
	} {
		t.Run(name, func(t *testing.T) {
			runProbe(t, setup{topology: topology, faults: fault, explain: addAdvice}, func(t *testing.T, r *rig) {
				r.expect("running", "", 0)
				expectNoBrokerSeries(t, r)
				assert.Regexp(t, `The probe is disabled.*not authorized.*\(advice\).*retry_in=10m0s`, r.log.String())
				assert.Equal(t, 1, strings.Count(r.log.String(), "\n"), r.log)

				beforePause := r.kafka.requests()
				r.kafka.setFaults(faults{})
				r.pass(10*time.Minute - time.Millisecond)
				assert.Equal(t, beforePause, r.kafka.requests())

				r.pass(time.Millisecond)
				r.expect("running", "", 1)
				r.expect("delivery_success", "1", 1)
				r.expect("commit_success", "1", 1)
			})
		})
	}
}

func TestFailuresAreExplainedAndLoggedOnce(t *testing.T) {
	partitions := []cluster.Partition{inSync(1)}
	start := setup{
		topology: layout{racks: []string{"a", "b"}, probe: partitions, offsets: partitions}.topology(),
		producer: "retries=0",
		faults:   faults{adminErr: io.EOF, produceErr: io.EOF, commitErr: io.EOF},
		explain:  addAdvice,
	}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(time.Minute)
		r.kafka.setFaults(faults{})
		r.pass(time.Minute)

		log := r.log.String()
		for _, task := range []string{"Probe set-up", "Probe delivery", "Probe commit"} {
			assert.Regexp(t, task+` failed.*err="EOF \(advice\)"`, log)
			assert.Contains(t, log, task+" recovered")
		}
		assert.Equal(t, 6, strings.Count(log, "\n"), log)
	})
}

func TestStoppingInMidDeliveryIsNoFailure(t *testing.T) {
	start := setup{topology: oneCoordinator(), faults: faults{produceDelay: time.Hour, commitErr: io.EOF}}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(time.Second)
		r.stop()

		assert.Empty(t, r.log.String())
		assert.True(t, r.kafka.requests().closed)
	})
}
