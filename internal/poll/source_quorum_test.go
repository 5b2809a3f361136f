package poll

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
)

// MetadataOffset stands still.
func (k *fakeKafka) MetadataOffset(ctx context.Context, address string) (int64, error) {
	return 7, k.send(ctx, "MetadataOffset", address)
}

func (k *fakeKafka) UsesKRaft(ctx context.Context, broker cluster.Broker) (bool, error) {
	err := k.send(ctx, "UsesKRaft", broker.Address)
	return err == nil, err
}

func (k *fakeKafka) failEverywhere(api string, err error) {
	for _, broker := range k.cluster.Brokers {
		k.fail(api, broker.ID, err)
	}
}

// advancingKafka has a quorum that appends records.
type advancingKafka struct {
	*fakeKafka
	offset atomic.Int64
}

func (k *advancingKafka) MetadataOffset(context.Context, string) (int64, error) {
	return k.offset.Add(1), nil
}

// loglessKafka has no metadata log.
type loglessKafka struct{ *fakeKafka }

func (loglessKafka) MetadataOffset(context.Context, string) (int64, error) { return -1, nil }

func TestAServiceThatDeniesItsSettingsAndForwardsNothingMayHideItsQuorum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := loglessKafka{fakeKafka: newFakeKafka(oneGroup())}
		k.failEverywhere("Quorum", errHang)
		k.failEverywhere("Reassignments", errHang)
		k.failEverywhere("UsesKRaft", sarama.ErrClusterAuthorizationFailed)
		known := stateOf(k.cluster)

		require.Error(t, readInto(t, &known, &quorumSource{kafka: k, brokers: newLiveness()}))
		assert.False(t, quorumSeemsLost(known))
	})
}

func TestAWorkingQuorumCostsOneRequest(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	require.NoError(t, readInto(t, &known, &quorumSource{kafka: k, brokers: newLiveness()}))
	assert.Equal(t, []string{"Quorum kafka-1:9092"}, k.requests)
}

func TestTheQuorumIsAskedThroughABrokerThatIsNeitherStuckNorFrozen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		k.fail("Quorum", 1, errHang)
		k.fail("Quorum", 2, errHang)
		k.fail("MetadataOffset", 2, errHang)
		known := stateOf(k.cluster)
		s := &quorumSource{kafka: k, brokers: newLiveness()}

		require.NoError(t, readInto(t, &known, s))
		assert.True(t, known.Quorum.Leader.Known)

		k.requests = nil
		require.NoError(t, readInto(t, &known, s))
		assert.NotContains(t, k.requests, "Quorum kafka-1:9092")
	})
}

func TestAQuorumThatAppendsRecordsIsNotMissing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := &advancingKafka{fakeKafka: newFakeKafka(oneGroup())}
		k.failEverywhere("Quorum", errHang)
		k.failEverywhere("Reassignments", errHang)
		known := stateOf(k.cluster)

		require.Error(t, readInto(t, &known, &quorumSource{kafka: k, brokers: newLiveness()}))
		assert.Equal(t, &cluster.Quorum{LogAdvances: true}, known.Quorum)
	})
}

func TestWhatAnUnansweredQuorumMeans(t *testing.T) {
	cases := map[string]struct {
		faults map[string]error
		want   cluster.Quorum
	}{
		"a hidden quorum": {want: cluster.Quorum{NoController: true}},
		"a dead quorum": {
			faults: map[string]error{"Reassignments": errHang},
			want:   cluster.Quorum{NoController: true, NotHidden: true},
		},
		"a dead quorum, without DescribeConfigs": {
			faults: map[string]error{"Reassignments": errHang, "UsesKRaft": sarama.ErrClusterAuthorizationFailed},
			want:   cluster.Quorum{NoController: true, NotHidden: true},
		},
		"a service that is not KRaft": {
			faults: map[string]error{"Reassignments": errHang, "UsesKRaft": sarama.ErrInvalidRequest},
			want:   cluster.Quorum{NoController: true},
		},
		"we are cut off": {faults: map[string]error{"Reassignments": errHang, "MetadataOffset": errHang}},
	}
	synctest.Test(t, func(t *testing.T) {
		for name, c := range cases {
			k := newFakeKafka(oneGroup())
			k.failEverywhere("Quorum", errHang)
			for api, fault := range c.faults {
				k.failEverywhere(api, fault)
			}
			known := stateOf(k.cluster)

			require.Error(t, readInto(t, &known, &quorumSource{kafka: k, brokers: newLiveness()}), name)
			assert.Equal(t, &c.want, known.Quorum, name)
		}
	})
}
