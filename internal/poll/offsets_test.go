package poll

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
)

var topicKey = cluster.TopicKey{Name: "t"}

func newOffsetSource(k *fakeKafka) *offsetSource {
	return &offsetSource{
		kafka:    k,
		searcher: k,
		search:   DaemonSearch,
		brokers:  newLiveness(),
		settings: history.NewSettings(15 * time.Second),
		refresh:  func(context.Context) *cluster.Topology { return k.cluster.Metadata().Topology },
	}
}

func readOffsets(t *testing.T, k *fakeKafka, known state) (*cluster.Offsets, error) {
	reading, err := newOffsetSource(k).read(pollContext(t), known)
	require.IsType(t, &cluster.Offsets{}, reading)
	return reading.(*cluster.Offsets), err
}

func TestCommitsAreReadFromTheCoordinatorBeforeTheLogs(t *testing.T) {
	k := newFakeKafka(oneGroup())
	k.cluster.Commit("another", "t", 0, 1)
	offsets, err := readOffsets(t, k, stateOf(k.cluster))
	require.NoError(t, err)

	// Every broker has listed both groups.
	assert.Equal(t, k.cluster.Offsets(), offsets)
	assert.Less(t, slices.Index(k.requests, "Commits kafka-1:9092"), slices.Index(k.requests, "LogRanges kafka-2:9092"))
}

func TestASlowListingLeavesTimeForTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := newFakeKafka(oneGroup())
		k.fail("ListGroups", 1, errHang)
		offsets, err := readOffsets(t, k, stateOf(k.cluster))

		assert.EqualError(t, err, "no answer within 2.5s")
		assert.False(t, offsets.Groups.AllListed)
		assert.False(t, offsets.Groups.AllRead)
		assert.Equal(t, []int32{0}, offsets.Groups.UnlistedPartitions)
		assert.Len(t, offsets.Commits["g"], 1)
		assert.True(t, offsets.Logs[topicKey][0].End.Known)
	})
}

func TestTheCoordinatorIsAskedAboutAGroupThatNobodyLists(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	delete(k.cluster.Groups, "g")
	gone := map[string][]cluster.TopicCommits{"g": nil}

	offsets, err := readOffsets(t, k, known)
	require.NoError(t, err)
	assert.Equal(t, gone, offsets.Commits)

	k.fail("Commits", 1, sarama.ErrGroupAuthorizationFailed)
	offsets, err = readOffsets(t, k, known)
	require.NoError(t, err)
	assert.Equal(t, gone, offsets.Commits)

	k.fail("Commits", 1, sarama.ErrOffsetsLoadInProgress)
	offsets, err = readOffsets(t, k, known)
	assert.ErrorIs(t, err, sarama.ErrOffsetsLoadInProgress)
	assert.Empty(t, offsets.Commits)
}

func TestUnchangedMembersAreKeptOnce(t *testing.T) {
	k := newFakeKafka(oneGroup())
	k.cluster.Join("g", "member", "t", 0)
	known := stateOf(k.cluster)
	offsets, err := readOffsets(t, k, known)
	require.NoError(t, err)
	assert.Same(t, &known.Groups.Listed[0].Members.Value[0], &offsets.Groups.Listed[0].Members.Value[0])

	k.cluster.Groups["g"].Members[0].Host = "/10.0.0.2"
	offsets, err = readOffsets(t, k, known)
	require.NoError(t, err)
	assert.Equal(t, "/10.0.0.2", offsets.Groups.Listed[0].Members.Value[0].Host)
}

func TestALeaderThatMovedIsFollowedWithinThePoll(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	k.cluster.Topics["t"].Partitions[0] = clustertest.InSync(3, 2)
	k.fail("LogRanges", 2, sarama.ErrNotLeaderForPartition)

	offsets, err := readOffsets(t, k, known)
	require.NoError(t, err)
	assert.Equal(t, maybe.Known[int64](10), offsets.Logs[topicKey][0].End)
}

func TestAWithheldEndIsAFailureOnlyIfNoneIsRemembered(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	k.fail("LogRanges", 2, sarama.ErrOffsetNotAvailable)

	offsets, err := readOffsets(t, k, known)
	require.NoError(t, err)
	assert.Equal(t, cluster.LogAnswer{Start: maybe.Known[int64](0)}, offsets.Logs[topicKey][0])

	known.memory = history.Memory{}
	offsets, err = readOffsets(t, k, known)
	assert.ErrorContains(t, err, `no offsets for 1 partition, such as 0 of "t"`)
	assert.Equal(t, cluster.LogAnswer{}, offsets.Logs[topicKey][0])
}

func TestOnlyATieredTopicIsAskedForItsLocalStart(t *testing.T) {
	k := newFakeKafka(oneGroup())
	k.cluster.Configs["t"] = cluster.TopicConfig{Tiered: true}
	offsets, err := readOffsets(t, k, stateOf(k.cluster))
	require.NoError(t, err)
	assert.Equal(t, maybe.Known[int64](8), offsets.Logs[topicKey][0].LocalStart)
	assert.NotContains(t, k.requests, "LocalStarts kafka-1:9092")
}

func TestAnOldBacklogIsLookedUpAtItsLeader(t *testing.T) {
	k := newFakeKafka(oneGroup())
	known := stateOf(k.cluster)
	reading, err := newOffsetSource(k).followUp(pollContext(t), known)
	require.NoError(t, err)
	assert.NotEmpty(t, reading.(*cluster.Lookups).Times)
	assert.Equal(t, []string{"RecordTimes kafka-2:9092"}, slices.Compact(k.requests))

	k.requests = nil
	k.fail("RecordTimes", 2, errBroken)
	_, err = newOffsetSource(k).followUp(pollContext(t), known)
	assert.ErrorIs(t, err, errBroken)
	assert.Len(t, k.requests, 1, "a broker that fails is not asked again in that poll")
}

func TestBatchesAreFetchedOnlyWhereWeMayAndTheUserLetsUs(t *testing.T) {
	cases := map[string]struct {
		mayRead bool
		search  Search
		fetches bool
	}{
		"with Read":    {mayRead: true, search: DaemonSearch, fetches: true},
		"without Read": {search: DaemonSearch},
		"turned off":   {mayRead: true, search: Search{Lookups: 100, Time: time.Second}},
		"in the gate":  {mayRead: true},
	}
	for name, c := range cases {
		k := newFakeKafka(oneGroup())
		k.cluster.UseTransactions()
		k.readable = map[string]bool{"t": c.mayRead}
		s := newOffsetSource(k)
		s.search = c.search

		_, err := s.followUp(pollContext(t), stateOf(k.cluster))
		require.NoError(t, err, name)
		assert.Equal(t, c.fetches, slices.Contains(k.requests, "Batches kafka-2:9092"), name)
		assert.Equal(t, c.search.Lookups > 0, len(k.requests) > 0, name)
	}
}
