package simulator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func start(t *testing.T, options Options) *Cluster {
	t.Helper()
	c, err := Start(options)
	require.NoError(t, err)
	t.Cleanup(c.Close)
	return c
}

// assertOrders checks what the metadata says of the first partition of the topic "orders".
func assertOrders(t *testing.T, c *Cluster, leader int32, isr []int32) {
	t.Helper()
	described := c.topicMetadata("orders").Partitions[0]
	assert.Equal(t, leader, described.Leader, "leader")
	assert.Equal(t, isr, described.ISR, "ISR")
}

func TestLeadershipFailsOverAndReturns(t *testing.T) {
	c := start(t, Options{Brokers: 3})
	c.CreateTopic("orders", [][]int32{{2, 3, 1}}, nil)

	c.Kill(2)
	assertOrders(t, c, 3, []int32{3, 1})

	c.Restart(2)
	assertOrders(t, c, 2, []int32{2, 3, 1})
}

func TestAnOutOfSyncReplicaLeadsOnlyAfterAnUncleanElection(t *testing.T) {
	loseBothAndRestartTheFirst := func(unclean string) *Cluster {
		c := start(t, Options{Brokers: 2})
		c.CreateTopic("orders", [][]int32{{1, 2}}, map[string]string{"unclean.leader.election.enable": unclean})
		c.Kill(1)
		c.Kill(2)
		c.Restart(1)
		return c
	}

	assertOrders(t, loseBothAndRestartTheFirst("false"), noLeader, []int32{2})
	assertOrders(t, loseBothAndRestartTheFirst("true"), 1, []int32{1})
}

func TestADeadBrokerLeadsUntilItsSessionTimesOut(t *testing.T) {
	c := start(t, Options{Brokers: 2, SessionTimeout: time.Hour})
	c.CreateTopic("orders", [][]int32{{1, 2}}, nil)

	c.Kill(1)
	assertOrders(t, c, 1, []int32{1, 2})
	assert.False(t, c.Produce("orders", 0, 1))
}

func TestNothingIsElectedWithoutAController(t *testing.T) {
	c := start(t, Options{Brokers: 3})
	c.CreateTopic("orders", [][]int32{{1, 2, 3}}, nil)
	c.Kill(1)

	c.KillController()
	c.Restart(1)
	c.Kill(2)
	assertOrders(t, c, 2, []int32{2, 3})
}

func TestANewReplicaCannotLeadUntilItsReassignmentEnds(t *testing.T) {
	c := start(t, Options{Brokers: 3})
	c.CreateTopic("orders", [][]int32{{1, 2}}, nil)

	c.Reassign("orders", 0, []int32{3, 2})
	c.Kill(1)
	assertOrders(t, c, 2, []int32{2})

	c.FinishReassignments()
	assertOrders(t, c, 3, []int32{3, 2})
}

func TestWritesNeedMinISRCappedAtTheReplicas(t *testing.T) {
	c := start(t, Options{Brokers: 2})
	c.CreateTopic("orders", [][]int32{{1, 2}, {1}}, map[string]string{"min.insync.replicas": "2"})
	assert.True(t, c.Produce("orders", 0, 1))

	c.Kill(2)
	assert.False(t, c.Produce("orders", 0, 1))
	assert.True(t, c.Produce("orders", 1, 1))
}
