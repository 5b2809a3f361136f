package probe

import (
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/cluster"
)

// oneCoordinator returns a cluster of one broker, with both the probe's topic and the offsets topic.
func oneCoordinator() *cluster.Topology {
	partitions := []cluster.Partition{inSync(1)}
	return layout{racks: []string{"a"}, probe: partitions, offsets: partitions}.topology()
}

func TestEachCoordinatorGetsACommitOnItsWeakestPartition(t *testing.T) {
	shrunk := inSync(1, 2)
	shrunk.ISR = []int32{1}
	topology := layout{
		racks: []string{"a", "b"},
		probe: []cluster.Partition{inSync(1), inSync(2)},
		// Broker 3 is down, and should coordinate the last partition.
		offsets: []cluster.Partition{inSync(1, 2), inSync(2, 1), shrunk, inSync(2, 1), offline(3)},
	}.topology()

	runProbe(t, setup{topology: topology}, func(t *testing.T, r *rig) {
		var partitions []int
		for _, group := range r.kafka.requests().commits {
			assert.Regexp(t, `^kafka-lookout-probe-\d+$`, group)
			partitions = append(partitions, int(cluster.CoordinatorPartition(group, 5)))
		}

		assert.ElementsMatch(t, []int{2, 1, 4}, partitions)
		assert.Equal(t, values{"1": 1, "2": 1, "3": 1}, r.read("commit_success"))
		assert.Equal(t, values{"1": 0, "2": 0, "3": 0}, r.read("failed_commits_total"))
	})
}

func TestNothingIsCommittedWithoutTheOffsetsTopic(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(inSync(1))}, func(t *testing.T, r *rig) {
		r.pass(time.Minute)

		assert.Empty(t, r.kafka.requests().commits, "looking for a coordinator would create the topic")
	})
}

func TestACommitIsRetriedWhileTheCoordinatorMoves(t *testing.T) {
	start := setup{topology: oneCoordinator(), faults: faults{commitErr: sarama.ErrNotCoordinatorForConsumer}}
	runProbe(t, start, func(_ *testing.T, r *rig) {
		r.pass(2800 * time.Millisecond)
		r.kafka.setFaults(faults{})
		r.pass(time.Second)

		r.expect("commit_success", "1", 1)
		r.expect("failed_commits_total", "1", 0)
		r.expect("commit_duration_seconds", "1", 3)
	})
}

func TestACommitIsGivenUpAfterEightSeconds(t *testing.T) {
	start := setup{topology: oneCoordinator(), faults: faults{commitErr: sarama.ErrConsumerCoordinatorNotAvailable}}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(8*time.Second - time.Millisecond)
		assert.Empty(t, r.read("commit_success"))

		r.pass(time.Millisecond)
		r.expect("commit_success", "1", 0)
		r.expect("failed_commits_total", "1", 1)
		assert.Empty(t, r.read("commit_duration_seconds"))
		assert.Contains(t, r.log.String(), "Probe commit failed")
	})
}

func TestACommitIsNotRetriedAfterANonRetriableError(t *testing.T) {
	start := setup{topology: oneCoordinator(), faults: faults{commitErr: sarama.ErrUnknownMemberId}}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.pass(time.Second)

		assert.Len(t, r.kafka.requests().commits, 1)
		r.expect("failed_commits_total", "1", 1)
	})
}

func TestCommitSuccessIsWithdrawnWhileTheTopologyIsUnknown(t *testing.T) {
	runProbe(t, setup{topology: oneCoordinator()}, func(t *testing.T, r *rig) {
		r.expect("commit_success", "1", 1)

		r.kafka.setTopology(nil)
		r.pass(interval)

		assert.Empty(t, r.read("commit_success"))
		r.expect("failed_commits_total", "1", 0)
		r.expect("attempts_total", "1", 2) // The writer goes on with the last known leader.
	})
}

func TestAFailedCommitIsHeldWhileTheTopologyIsUnknown(t *testing.T) {
	start := setup{topology: oneCoordinator(), faults: faults{commitErr: sarama.ErrUnknownMemberId}}
	runProbe(t, start, func(_ *testing.T, r *rig) {
		r.kafka.setTopology(nil)
		r.pass(time.Hour)
		r.expect("commit_success", "1", 0)
	})
}
