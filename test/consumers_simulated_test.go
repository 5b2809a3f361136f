package test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// simulatedCase has a cluster to itself, for what real Kafka cannot be made to do. It has no daemon yet.
func simulatedCase(t *testing.T) (consumerCase, *harness.Simulated) {
	t.Parallel()
	sim := harness.Simulate(t, simulator.Options{Brokers: 1})
	createOffsetsTopic(sim, [][]int32{{1}})
	return consumerCase{scene: scene{Stage: sim}, name: "orders"}, sim
}

func TestAPageHoldsWhileMembersCannotBeRead(t *testing.T) {
	c, sim := simulatedCase(t)
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	c.ProduceAt(c.name, 0, 10, time.Now().Add(-sixDays))
	c.AddMember(t, c.name, cluster.ClassicGroup, c.name).Commit(0, 0)
	c = c.withNewDaemon(t)
	require.Equal(t, "critical", c.awaitAlert(t, "KafkaConsumerNearDataLoss").severity)

	editReplies(sim, func(_ int32, reply *kmsg.DescribeGroupsResponse) {
		for i, group := range reply.Groups {
			reply.Groups[i] = kmsg.DescribeGroupsResponseGroup{
				Group:     group.Group,
				ErrorCode: kerr.UnknownServerError.Code,
			}
		}
	})
	c.daemon.Await(t, "no kafka_consumergroup_members", `kafka_lookout_poll_success{source="offsets"} 0`)

	// This outlasts keep_firing_for, which is 4 polls.
	c.watch(t, 10, func(metrics harness.Metrics) {
		require.NoError(t, metrics.Check(c.inState("running")))
		require.Equal(t, "critical", c.awaitAlert(t, "KafkaConsumerNearDataLoss").severity)
	})
	assert.False(t, c.alerted(t, "KafkaConsumerStopped"))
}

func TestATieredTopicIsSearchedLocally(t *testing.T) {
	c, sim := simulatedCase(t)
	// Of 100 hours at 10,000 bytes each, the last 10 are on the broker's disk.
	settings := map[string]string{"remote.storage.enable": "true", "retention.bytes": "2000000", "retention.ms": "-1"}
	c.CreateTopic(c.name, [][]int32{{1}}, settings)
	start := time.Now().Add(-100 * time.Hour)
	for hour := range 100 {
		c.ProduceAt(c.name, 0, 100, start.Add(time.Duration(hour)*time.Hour))
	}
	c.Transact(c.name, 1).Commit()
	sim.Offload(c.name, 0, 9000)

	member := c.AddMember(t, c.name, cluster.ClassicGroup, c.name)
	member.Commit(0, 9850)
	c.Commit(c.name+"-abandoned", c.name, 0, 500)

	c = c.withNewDaemon(t)
	c.requireLagSeconds(t, 9850, start.Add(98*time.Hour))
	assert.Contains(t, aboutConsumers(c.check(t).Findings), "KafkaConsumerLagging")
	assert.Zero(t, sim.RemoteReads())

	// Half of retention.bytes is unread, though a twentieth of it is local.
	member.Commit(0, 2)
	c.requireLagSeconds(t, 2, start)
	assert.InDelta(t, 0.5, c.scrape(t)[c.series("retention_used_ratio")], 0.01)
}

func TestNothingIsFetchedWithoutTheReadACL(t *testing.T) {
	c, sim := simulatedCase(t)
	sim.DenyRead(true)
	c = c.withNewDaemon(t)
	c.create(t, nil)
	member := c.join(t)
	c.Transact(c.name, 3).Commit()
	member.Commit(0, 3)

	c.daemon.Await(t, lagSum(c.name, c.name, 1), "no "+c.series("lag_seconds"))
	c.requireOnly(t, 6)
	assert.Zero(t, sim.Requests(kmsg.Fetch))

	sim.DenyRead(false)
	c.daemon.Await(t, c.series("lag_seconds")+" 0")
}
