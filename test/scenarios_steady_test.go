package test

import (
	"fmt"
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

func (s scene) emptyCluster(t *testing.T) {
	s.daemon.Await(t, "kafka_up 1", "kafka_brokers 3", `kafka_lookout_poll_success{source="offsets"} 1`)
	s.daemon.Hold(t, "no kafka_topic_*", "nothing with FindCoordinator", "kafka_lookout_internal_topics_hidden 0")
	require.Empty(t, s.daemon.Firing(t))

	metrics := s.daemon.Await(t, `kafka_lookout_poll_success{source="log_dirs"} 1`)
	require.Len(t, metrics.Matching("kafka_log_dir_offline"), 3)
}

func (s scene) partitionsWithoutCommit(t *testing.T) {
	s.createThreePartitions("three")
	s.Commit("one-of-three", "three", 1, 4)

	metrics := s.daemon.Await(t,
		lagSum("one-of-three", "three", 6),
		`kafka_consumergroup_current_offset_sum{consumergroup="one-of-three",topic="three"} 4`,
		`kafka_consumergroup_lag{consumergroup="one-of-three",topic="three",partition="1"} 6`,
		`kafka_consumergroup_coordinator_available{consumergroup="one-of-three"} 1`,
		`kafka_topic_min_insync_replicas{topic="three"} 2`,
	)
	require.Len(t, metrics.Matching("one-of-three", "partition="), 2)
	s.DeleteGroup("one-of-three")
}

func (s scene) deletedRecords(t *testing.T) {
	s.CreateTopic("trimmed", replicated(1), nil)
	s.Produce("trimmed", 0, 1000)
	s.Commit("overtaken", "trimmed", 0, 10)
	s.DeleteRecords("trimmed", 0, 900)

	s.daemon.Await(t,
		lagSum("overtaken", "trimmed", 100),
		`kafka_topic_partition_oldest_offset{topic="trimmed",partition="0"} 900`,
	)
	s.DeleteGroup("overtaken")
}

// Lag is clamped at zero, so the order of the two readings is checked on the offsets themselves.
func (s scene) commitForEveryRecord(t *testing.T) {
	s.CreateTopic("fast", replicated(1), nil)
	s.daemon.Await(t, `kafka_topic_partition_current_offset{topic="fast",partition="0"} 0`)

	var end int64
	s.daemon.Watch(t, "offsets", 4, func(metrics harness.Metrics) {
		committed := metrics[`kafka_consumergroup_current_offset{consumergroup="eager",topic="fast",partition="0"}`]
		highWatermark := metrics[`kafka_topic_partition_current_offset{topic="fast",partition="0"}`]
		require.LessOrEqual(t, committed, highWatermark)

		for range 20 {
			end++
			s.Produce("fast", 0, 1)
			s.Commit("eager", "fast", 0, end)
		}
	})
	s.daemon.Await(t, lagSum("eager", "fast", 0))
}

func (s scene) membersLeave(t *testing.T) {
	for _, kind := range []string{cluster.ClassicGroup, cluster.ConsumerGroup} {
		name := "of-type-" + kind
		s.CreateTopic(name, replicated(2), nil)
		leave, supported := s.Join(name, kind, name)
		if !supported {
			t.Logf("This release has no groups of type %s.", kind)
			continue
		}
		members := fmt.Sprintf("kafka_consumergroup_members{consumergroup=%q} ", name)
		s.daemon.Await(t, members+"1")

		leave()
		s.Commit(name, name, 0, 0)
		s.Produce(name, 0, 5)
		s.daemon.Await(t, members+"0", lagSum(name, name, 5))

		s.Produce(name, 0, 5)
		s.daemon.Await(t, lagSum(name, name, 10))
		s.DeleteGroup(name)
	}
}

func (s scene) oddGroupNames(t *testing.T) {
	s.CreateTopic("shared", replicated(1), nil)
	s.Produce("shared", 0, 10)

	names := []string{`quote"d`, `back\slash`, "new\nline", `new\nline`, "g😀", "grüppe"}
	var expected []string
	for i, name := range names {
		s.Commit(name, "shared", 0, int64(i))
		available := fmt.Sprintf("kafka_consumergroup_coordinator_available{consumergroup=%q} 1", name)
		expected = append(expected, lagSum(name, "shared", 10-i), available)
	}
	s.daemon.Await(t, expected...)

	for _, name := range names {
		s.DeleteGroup(name)
	}
}

func (s scene) deletedTopicsAndGroups(t *testing.T) {
	for i := range 3 {
		name := fmt.Sprint("fleeting-", i)
		s.CreateTopic(name, [][]int32{{1}}, nil)
		s.Commit(name, name, 0, 0)
		s.daemon.Await(t, lagSum(name, name, 0))
		s.DeleteGroup(name)
		s.DeleteTopic(name)
	}

	// The first poll to end may have begun before the deletion.
	awaitPolls(t, s.daemon, "offsets", 3)
	s.daemon.Hold(t, "nothing with fleeting")
}

func (s scene) silentBootstrap(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()

	// At the default pace, the first poll is the only one for a while.
	// It would fail if it waited for the silent address.
	daemon := harness.StartDaemon(t, silent.Addr().String()+","+s.Bootstrap())
	daemon.Await(t, "kafka_up 1")
	require.NotContains(t, daemon.Output(), "Poll failed")
	require.Zero(t, daemon.Stop(t))
}

func (s scene) reassignment(t *testing.T) {
	s.CreateTopic("moving", [][]int32{{1, 2}}, nil)
	s.Produce("moving", 0, 1)
	if !s.Reassign("moving", 0, []int32{1, 2, 3}) {
		t.Log("This release cannot be asked to reassign over the wire.")
		return
	}

	during := append(allInSync(),
		`kafka_topic_partition_replicas{topic="moving",partition="0"} 3`,
		`kafka_topic_partition_in_sync_replica{topic="moving",partition="0"} 2`,
		`kafka_topic_under_replicated_partitions{topic="moving"} 0`,
		`kafka_topic_replication_factor{topic="moving"} 2`,
	)
	s.daemon.Await(t, during...)
	s.daemon.Hold(t, during...)

	harness.Until(t, "the follower is behind and stuck", func() bool {
		metrics := s.daemon.Scrape(t)
		lag := metrics[`kafka_topic_partition_follower_lag{topic="moving",partition="0",broker="3"}`]
		stuck := metrics[`kafka_topic_stuck_reassigning_partitions{topic="moving"}`]
		return lag > 0 && stuck == 1
	})

	refused := s.command(t, "plan", "--topic", "moving")
	require.Contains(t, refused.Stderr, "is being moved")
	require.Empty(t, refused.Stdout)

	s.FinishReassignments()
	s.daemon.Await(t,
		`kafka_topic_replication_factor{topic="moving"} 3`,
		`kafka_broker_isr_expands_total{broker="3"} 0`,
	)
}
