package kafka

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/security"
)

// connectionsOpened relies on each new connection sending ApiVersions twice.
func connectionsOpened(pool *Pool) int {
	return int(pool.client.Requests()["ApiVersions"] / 2)
}

func TestAConnectionIsKeptUntilItsAddressIsDropped(t *testing.T) {
	address := scriptedBroker{answer: answerNoGroups}.start(t)
	pool := newTestPool(t, security.Settings{})

	require.NoError(t, sendAnyRequest(t, pool, address))
	pool.Retain(func(string) bool { return true })
	require.NoError(t, sendAnyRequest(t, pool, address))
	assert.Equal(t, map[string]uint64{"ApiVersions": 2, "ListGroups": 2}, pool.client.Requests())

	pool.Retain(func(string) bool { return false })
	require.NoError(t, sendAnyRequest(t, pool, address))
	assert.Equal(t, 2, connectionsOpened(pool))
}

func TestAnOldConnectionIsReplaced(t *testing.T) {
	address := scriptedBroker{answer: answerNoGroups}.start(t)
	pool := newTestPool(t, security.Settings{})
	require.NoError(t, sendAnyRequest(t, pool, address))

	pool.idle[address][0].openedAt = time.Now().Add(-connectionLifetime - time.Second)

	require.NoError(t, sendAnyRequest(t, pool, address))
	assert.Equal(t, 2, connectionsOpened(pool))
}

func TestAReadIsRepeatedOnlyIfItFailedOnAnIdleConnection(t *testing.T) {
	oneRequestEach := scriptedBroker{answer: answerNoGroups, maxRequests: 3}.start(t)
	alwaysHangsUp := scriptedBroker{}.start(t)

	pool := newTestPool(t, security.Settings{})
	require.NoError(t, sendAnyRequest(t, pool, oneRequestEach))
	require.NoError(t, sendAnyRequest(t, pool, oneRequestEach))
	assert.EqualValues(t, 3, pool.client.Requests()["ListGroups"])

	pool = newTestPool(t, security.Settings{})
	require.Error(t, sendAnyRequest(t, pool, alwaysHangsUp))
	assert.EqualValues(t, 1, pool.client.Requests()["ListGroups"])
}

func TestRawRequestsShareTheConnection(t *testing.T) {
	address := scriptedBroker{answer: func(request kmsg.Request) kmsg.Response {
		if _, ok := request.(*kmsg.DescribeQuorumRequest); ok {
			return &kmsg.DescribeQuorumResponse{ErrorCode: int16(sarama.ErrNotController)}
		}
		return answerNoGroups(request)
	}}.start(t)
	pool := newTestPool(t, security.Settings{})

	quorum, err := ask[kmsg.Request](t.Context(), pool, address, "DescribeQuorum",
		exchangeRaw[*kmsg.DescribeQuorumResponse], &kmsg.DescribeQuorumRequest{Version: 1})
	require.NoError(t, err)
	assert.EqualValues(t, sarama.ErrNotController, quorum.ErrorCode)

	_, err = ask[kmsg.Request](t.Context(), pool, address, "ShareGroupDescribe",
		exchangeRaw[*kmsg.ShareGroupDescribeResponse], &kmsg.ShareGroupDescribeRequest{Version: 1})
	assert.True(t, Unsupported(err))

	require.NoError(t, sendAnyRequest(t, pool, address))
	assert.Equal(t, map[string]uint64{"ApiVersions": 2, "DescribeQuorum": 1, "ListGroups": 1}, pool.client.Requests())
}

func TestAPatientPoolHasOneRequestOutstandingOnEachBroker(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	stuckUntil, unstick := context.WithCancel(t.Context())
	var received atomic.Int32
	stuck := scriptedBroker{answer: func(request kmsg.Request) kmsg.Response {
		received.Add(1)
		giveUp()
		<-stuckUntil.Done()
		return answerNoGroups(request)
	}}.start(t)
	healthy := scriptedBroker{answer: answerNoGroups}.start(t)

	pool := NewClient(security.Settings{}).NewPatientPool()
	t.Cleanup(pool.Close)
	askStuckBroker := func() error {
		_, err := ask(ctx, pool, stuck, "ListGroups", (*conn).ListGroups, &sarama.ListGroupsRequest{})
		return err
	}

	require.EqualError(t, askStuckBroker(), "ListGroups to "+stuck+": context canceled")
	require.ErrorContains(t, askStuckBroker(), "an earlier request is still unanswered")

	pool.Retain(func(string) bool { return false })
	require.ErrorContains(t, askStuckBroker(), "an earlier request is still unanswered")
	require.NoError(t, sendAnyRequest(t, pool, healthy))
	assert.EqualValues(t, 1, received.Load())

	unstick()
	require.NoError(t, sendAnyRequest(t, pool, stuck))
	assert.EqualValues(t, 2, received.Load())
	assert.Equal(t, 2, connectionsOpened(pool), "the pool never hung up on the stuck broker")
}

func TestOnlyClosingAPatientPoolAbortsItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewClient(security.Settings{}).NewPatientPool()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()

		var aborted atomic.Bool
		_, err := sendThroughGate(ctx, pool.gate, "kafka:9092", "ListGroups", func(ctx context.Context) (int, error) {
			<-ctx.Done()
			aborted.Store(true)
			return 0, ctx.Err()
		})
		require.ErrorIs(t, err, context.DeadlineExceeded)

		time.Sleep(time.Hour)
		assert.False(t, aborted.Load())

		pool.Close()
		synctest.Wait()
		assert.True(t, aborted.Load())
	})
}
