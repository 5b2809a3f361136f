package poll

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

func readMetadata(t *testing.T, s *metadataSource, known state) cluster.Metadata {
	t.Helper()
	reading, err := s.read(pollContext(t), known)
	require.NoError(t, err)
	require.IsType(t, cluster.Metadata{}, reading)
	return reading.(cluster.Metadata)
}

func TestASilentBootstrapAddressCostsOnlyItsHeadStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		k.fail("Ping", 1, errHang)
		start := time.Now()

		s := &metadataSource{kafka: k, bootstrap: []string{"kafka-1:9092", "kafka-2:9092"}}
		assert.Equal(t, "kafka-2:9092", readMetadata(t, s, state{}).From)
		assert.Equal(t, headStart, time.Since(start))
	})
}

func TestAnUnchangedTopologyIsTheSameReading(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	assert.Same(t, known.Topology, readMetadata(t, &metadataSource{kafka: k}, known).Topology)
	assert.Equal(t, []string{"Ping kafka-1:9092", "Metadata kafka-1:9092"}, k.requests)
}

func TestABrokerThatOthersNoLongerListIsNotAsked(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	brokers := known.Topology.Brokers
	known.Pings = &cluster.Pings{Replies: map[string]cluster.Ping{
		"kafka-1:9092": {Answered: true, Lists: brokers},
		"kafka-2:9092": {Answered: true, Lists: brokers[1:]},
		"kafka-3:9092": {Answered: true, Lists: brokers[1:]},
	}}
	assert.Equal(t, "kafka-2:9092", readMetadata(t, &metadataSource{kafka: k}, known).From)
}

func TestABrokerThatAnswersOnlyPingsIsPassedOver(t *testing.T) {
	k := newFakeKafka(oneGroup())
	k.fail("Metadata", 1, errBroken)
	assert.Equal(t, "kafka-2:9092", readMetadata(t, &metadataSource{kafka: k}, stateOf(k.cluster)).From)
}

func TestOnlyABootstrapAddressMayLeadToAnotherCluster(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	k.cluster.ID = "another"

	_, err := (&metadataSource{kafka: k}).read(pollContext(t), known)
	assert.ErrorContains(t, err, "now belongs to another cluster")

	s := &metadataSource{kafka: k, bootstrap: []string{"kafka-3:9092"}}
	assert.Equal(t, "another", readMetadata(t, s, known).Topology.ClusterID)
}

func TestNewsOfTheISRsWaitsOneSecondForTheController(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		known := stateOf(k.cluster)
		k.cluster.Topics["t"].Partitions[0].ISR = []int32{2}
		s := &metadataSource{kafka: k}
		assert.Equal(t, []int32{3}, readMetadata(t, s, known).Topology.Partition("t", 0).Adding())

		k.fail("Reassignments", 1, errHang)
		start := time.Now()
		topology := readMetadata(t, s, known).Topology
		assert.True(t, topology.ReassignmentsUnanswered)
		assert.True(t, topology.Partition("t", 0).UnderReplicated())
		assert.Equal(t, time.Second, time.Since(start))
	})
}

// endsReassignment finishes the move just before it says that there is none.
type endsReassignment struct{ *fakeKafka }

func (k endsReassignment) Reassignments(
	context.Context, string, string, map[string][]int32,
) (cluster.Reassignments, error) {
	k.cluster.Revive(3)
	return cluster.Reassignments{}, nil
}

func TestAReassignmentThatEndsDuringAPollIsNoShrunkISR(t *testing.T) {
	k := newFakeKafka(oneGroup())
	k.cluster.Topics["t"].Partitions[0].ISR = []int32{2}
	known := stateOf(k.cluster)
	known.Topology = readMetadata(t, &metadataSource{kafka: k}, known).Topology

	topology := readMetadata(t, &metadataSource{kafka: endsReassignment{fakeKafka: k}}, known).Topology
	assert.False(t, topology.Partition("t", 0).UnderReplicated())
}

func TestAFailedPingEndsTheBrokersRequestsUntilOneSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		known := stateOf(k.cluster)
		s := &pingSource{kafka: k, brokers: newLiveness()}
		second := known.Topology.Brokers[1]
		askSecond := func() error {
			return s.brokers.ask(t.Context(), second, func(ctx context.Context, _ cluster.Broker) error {
				return k.send(ctx, "Anything", second.Address)
			})
		}

		k.fail("Anything", 2, errHang)
		k.fail("Ping", 2, errHang)
		ended := make(chan error)
		go func() { ended <- askSecond() }()
		reading, err := s.read(pollContext(t), known)
		require.NoError(t, err)
		assert.False(t, reading.(*cluster.Pings).Reachable(second).Or(true))
		assert.EqualError(t, <-ended, "the broker failed its last ping (no answer within 4s)")

		clear(k.faults)
		assert.Error(t, askSecond())
		_, err = s.read(pollContext(t), known)
		require.NoError(t, err)
		assert.NoError(t, askSecond())
	})
}

func TestPingsFailOnlyIfNoBrokerAnswers(t *testing.T) {
	k := newFakeKafka(oneGroup())
	for _, broker := range k.cluster.Brokers {
		k.fail("Ping", broker.ID, errBroken)
	}
	_, err := (&pingSource{kafka: k, brokers: newLiveness()}).read(pollContext(t), stateOf(k.cluster))
	assert.ErrorContains(t, err, "check advertised.listeners")
	assert.ErrorIs(t, err, errBroken)
}
