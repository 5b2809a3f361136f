package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
)

func TestEachOutageCountsOnceAndFor10Minutes(t *testing.T) {
	w := caughtUp(15 * time.Second)
	for range 3 {
		w.Cluster.Kill(2)
		w.Pass(time.Minute)
		w.Cluster.Revive(2)
		w.Poll()
	}
	outages := w.Model().RecentOutages
	require.Len(t, outages, 1)
	assert.Equal(t, "t", outages[0].Topic.Name)
	assert.Equal(t, 3, outages[0].Count)

	w.Pass(10 * time.Minute)
	assert.Empty(t, w.Model().RecentOutages)
}

func TestABrokerIsUnresponsiveOnlyIfAnotherAnswers(t *testing.T) {
	w := caughtUp(15 * time.Second)
	pings := w.Cluster.Pings()
	pings.Replies["kafka-2:9092"] = cluster.Ping{}
	w.Read(pings)
	w.Now = w.Now.Add(5 * time.Second)
	w.Read(pings)

	silence := w.Cluster.Pings()
	for address := range silence.Replies {
		silence.Replies[address] = cluster.Ping{}
	}
	w.Read(silence)
	assert.False(t, w.Model().Brokers[0].Unresponsive)
	assert.True(t, w.Model().Brokers[1].Unresponsive)

	w.Poll()
	assert.False(t, w.Model().Brokers[1].Unresponsive)

	w.Read(pings)
	w.Read(silence)
	assert.False(t, w.Model().Brokers[1].Unresponsive, "we were being cut off")
}

func TestAnOutageEndsNoTroubleThatWasThereBeforeIt(t *testing.T) {
	const coordinator = 1
	const leader = 2
	for _, broker := range []int32{coordinator, leader} {
		stalled := running(15 * time.Second)
		stalled.Cluster.Produce("t", 0, 1000, stalled.Now)
		stalled.Pass(20 * time.Minute)
		stalled.Cluster.Kill(broker)
		stalled.Pass(time.Hour)
		assert.Equal(t, maybe.Known(1), position(stalled).Stalled)
		assert.NotEqual(t, model.CauseCoordinator, position(stalled).Cause)

		slow := running(15 * time.Second)
		slow.Cluster.Produce("t", 0, 1000, slow.Now)
		drain(slow, 0, 20*time.Minute, func() {})
		slow.Cluster.Kill(broker)
		slow.Pass(time.Hour)
		assert.Empty(t, position(slow).Cause)
		assert.Equal(t, maybe.Known(0), position(slow).Stalled)

		stopped := running(15 * time.Second)
		leave(stopped, "g")
		stopped.Cluster.Produce("t", 0, 1, stopped.Now)
		stopped.Poll()
		stopped.Cluster.Kill(broker)
		stopped.Pass(time.Hour)
		assert.True(t, position(stopped).StoppedWithBacklog())
	}
}

func TestNoLossIsCountedWhileTheCommitsCannotBeRead(t *testing.T) {
	w := retaining(time.Hour)
	for end := int64(10); end <= 100; end += 10 {
		w.Cluster.Produce("t", 0, 10, w.Now)
		w.Cluster.Commit("g", "t", 0, end)
		w.Cluster.DeleteRecords("t", 0, end)
		offsets := w.Cluster.Offsets()
		offsets.Commits = nil
		w.Now = w.Now.Add(w.Interval)
		w.Read(offsets)
	}
	w.Pass(time.Minute)
	assert.Equal(t, maybe.Known[int64](0), position(w).Skipped())
}
