package test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
)

// Without Read, only the last stable offset tells a hanging transaction from a hung consumer.
func TestCheckReadsTransactionsAndFollowersInItsOnePoll(t *testing.T) {
	const (
		readCommitted = 1
		anyReplica    = -2
	)
	sim := checkedCluster(t)
	sim.DenyRead(true)
	sim.Commit("ledger", "events", 0, 0)
	sim.SetMembers("ledger", cluster.ClassicGroup, 1, "events")
	sim.Begin("events", 0).ProduceAt(5000, hoursAgo(1))
	sim.CreateTopic("moving", [][]int32{{1, 2}}, nil)
	sim.Reassign("moving", 0, []int32{1, 2, 3})

	var stableOffsets, replicaEnds atomic.Int64
	sim.Intercept(func(exchange *simulator.Exchange) {
		request, isListOffsets := exchange.Request.(*kmsg.ListOffsetsRequest)
		switch {
		case !isListOffsets:
		case request.IsolationLevel == readCommitted:
			stableOffsets.Add(1)
		case request.ReplicaID == anyReplica:
			replicaEnds.Add(1)
		}
	})

	result := runCheck(t, sim)
	assert.Positive(t, stableOffsets.Load())
	assert.Positive(t, replicaEnds.Load())
	assert.Equal(t, 3, result.Code)
	assert.Empty(t, result.Findings)
	require.Len(t, result.Unknown, 1)
	assert.Contains(t, result.Unknown[0], `open transaction that may be hanging, such as that of "ledger" on events`)
}
