package poll

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// readInto polls a source once, and stores its reading.
func readInto(t *testing.T, known *state, s source) error {
	reading, err := s.read(pollContext(t), *known)
	if reading != nil {
		reading.StoreIn(&known.Readings)
	}
	return err
}

func TestBetweenTimesOnlyMissingSettingsAreRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		known := stateOf(k.cluster)
		first := known.Configs
		s := &configSource{kafka: k, interval: time.Minute, brokers: newLiveness()}
		require.NoError(t, readInto(t, &known, s))
		assert.Same(t, first, known.Configs)

		k.requests = nil
		k.cluster.Configs[cluster.OffsetsTopic] = cluster.TopicConfig{MinISR: 2}
		k.cluster.Topics["t"].ID = [16]byte{1}
		known.Topology = k.cluster.Metadata().Topology
		require.NoError(t, readInto(t, &known, s))
		assert.Equal(t, []string{"TopicConfigs kafka-2:9092"}, k.requests, "only the new topic's leader")
		assert.Equal(t, 1, known.Configs.Topics[cluster.OffsetsTopic].MinISR)

		time.Sleep(time.Minute)
		require.NoError(t, readInto(t, &known, s))
		assert.Equal(t, 2, known.Configs.Topics[cluster.OffsetsTopic].MinISR)
	})
}

func TestSettingsStandUntilTheyCanBeReadAgain(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	s := &configSource{kafka: k, interval: time.Hour, brokers: newLiveness()}
	k.cluster.Configs["t"] = cluster.TopicConfig{MinISR: 2}
	for broker := int32(1); broker <= 3; broker++ {
		k.fail("TopicConfigs", broker, errBroken)
	}
	require.ErrorIs(t, readInto(t, &known, s), errBroken)
	assert.Equal(t, 1, known.Configs.Topics["t"].MinISR)

	clear(k.faults)
	require.NoError(t, readInto(t, &known, s))
	assert.Equal(t, 2, known.Configs.Topics["t"].MinISR)
}

func TestAnotherBrokerIsAskedForTheSettingsOfOneThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		k.fail("TopicConfigs", 2, errHang)
		known := stateOf(k.cluster)
		known.Configs = nil

		require.NoError(t, readInto(t, &known, &configSource{kafka: k, brokers: newLiveness()}))
		assert.True(t, known.Configs.Topic("t").Known)
	})
}

func TestOnlyADenialSaysThatSomethingIsHidden(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	s := &aclSource{kafka: k, brokers: newLiveness()}

	k.fail("CheckGroupACL", 1, sarama.ErrGroupAuthorizationFailed)
	assert.ErrorContains(t, readInto(t, &known, s), "may be hidden")
	assert.Equal(t, cluster.ACLs{HideGroups: true}, known.ACLs)

	k.fail("CheckGroupACL", 1, errBroken)
	k.fail("CheckGroupACL", 2, errBroken)
	assert.ErrorIs(t, readInto(t, &known, s), errBroken)
	assert.Equal(t, cluster.ACLs{HideGroups: true}, known.ACLs, "a failure changes nothing")

	k.fail("CheckGroupACL", 2, nil)
	assert.NoError(t, readInto(t, &known, s))
	assert.Equal(t, cluster.ACLs{}, known.ACLs)
}

func TestOurOwnTroubleIsNotAMissingController(t *testing.T) {
	readings := map[error]*cluster.Quorum{
		errHang:                              {NoController: true},
		sarama.ErrNotLeaderForPartition:      {NoController: true},
		errBroken:                            {},
		sarama.ErrClusterAuthorizationFailed: {Withheld: true},
		sarama.ErrUnsupportedVersion:         {Withheld: true},
	}
	synctest.Test(t, func(t *testing.T) {
		for fault, want := range readings {
			k := newFakeKafka(oneGroup())
			k.fail("Quorum", 1, fault)
			k.fail("Quorum", 2, fault)
			known := stateOf(k.cluster)

			assert.Error(t, readInto(t, &known, &quorumSource{kafka: k, brokers: newLiveness()}))
			assert.Equal(t, want, known.Quorum, fault)
		}
	})
}

func TestTopicSizesNeedEveryBroker(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	s := &logDirSource{kafka: k, brokers: newLiveness()}
	require.NoError(t, readInto(t, &known, s))
	assert.Equal(t, &cluster.TopicSize{AllReplicas: 6, Partitions: []int64{3}}, known.LogDirs.Topics["t"])

	k.fail("LogDirs", 2, errBroken)
	assert.ErrorIs(t, readInto(t, &known, s), errBroken)
	assert.Empty(t, known.LogDirs.Topics)
	assert.Equal(t, []cluster.LogDir{{Broker: 1, Path: "/data"}, {Broker: 3, Path: "/data"}}, known.LogDirs.Dirs)
}

func TestAFailedPollMakesTheOffsetsRetentionUnknown(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	s := &brokerConfigSource{kafka: k, brokers: newLiveness()}
	require.NoError(t, readInto(t, &known, s))
	assert.Equal(t, maybe.Known(time.Hour), known.BrokerConfigs.OffsetsRetention)

	k.fail("OffsetsRetention", 1, sarama.ErrClusterAuthorizationFailed)
	assert.Error(t, readInto(t, &known, s))
	assert.False(t, known.BrokerConfigs.OffsetsRetention.Known)
}

func TestStableOffsetsAreAskedForOnlyWhereThereAreTransactions(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	s := &transactionSource{kafka: k, brokers: newLiveness()}
	require.NoError(t, readInto(t, &known, s))
	assert.Empty(t, k.requests)

	k.cluster.UseTransactions()
	known = stateOf(k.cluster)
	require.NoError(t, readInto(t, &known, s))
	assert.Same(t, noTransactions, known.Transactions)

	partition := cluster.PartitionKey{Topic: topicKey}
	k.cluster.SetLog("t", 0, 0, 7)
	require.NoError(t, readInto(t, &known, s))
	assert.Equal(t, map[cluster.PartitionKey]int64{partition: 7}, known.Transactions.StableOffsets)

	k.fail("StableOffsets", 2, sarama.ErrNotLeaderForPartition)
	require.NoError(t, readInto(t, &known, s))
	assert.Equal(t, []cluster.PartitionKey{partition}, known.Transactions.Unanswered)
}

func TestOnlyFollowersOutsideTheISRAreAsked(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	s := &followerSource{kafka: k, brokers: newLiveness()}
	require.NoError(t, readInto(t, &known, s))
	assert.Empty(t, k.requests)

	k.cluster.Topics["t"].Partitions[0].ISR = []int32{2}
	known = stateOf(k.cluster)
	require.NoError(t, readInto(t, &known, s))
	replica := cluster.Replica{PartitionKey: cluster.PartitionKey{Topic: topicKey}, Broker: 3}
	assert.Equal(t, []cluster.Follower{{Replica: replica, End: maybe.Known[int64](10)}}, known.Followers.Behind)
	assert.Equal(t, []string{"ReplicaEnds kafka-3:9092"}, k.requests)
}
