package probe

import (
	"context"
	"fmt"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/wait"
)

// Long enough for a coordinator to move, or to answer that its write timed out.
const commitTimeout = 8 * time.Second

// committer commits through one broker, with a group whose name hashes there.
type committer struct {
	*Probe
	broker int32
	label  string
}

// coordinator is the broker that serves an offsets partition, or should.
func coordinator(partition cluster.Partition) int32 {
	if partition.Offline() {
		return partition.Preferred()
	}
	return partition.Leader
}

func (c *committer) round(ctx context.Context) error {
	snapshot := c.Snapshot()
	group, found := groupOn(snapshot.Topology, c.broker)
	if !found {
		c.metrics.committed.DeleteLabelValues(c.label)
		return nil
	}
	start := time.Now()
	attempts, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()
	var err error
	for attempts.Err() == nil {
		err = c.pool.Commit(attempts, anyBroker(snapshot), group, cluster.TopicPartition{Topic: cluster.ProbeName}, 0)
		if err == nil || !kafka.Retriable(err) {
			break
		}
		wait.For(attempts, 5*lookUpAge)
	}
	if ctx.Err() != nil || kafka.Denied(err) {
		return err
	}
	c.metrics.committed.WithLabelValues(c.label).Set(flag(err == nil))
	c.metrics.commitFailures.WithLabelValues(c.label).Add(flag(err != nil))
	if err == nil {
		c.metrics.commit.WithLabelValues(c.label).Observe(time.Since(start).Seconds())
	}
	return err
}

// groupOn names a group on the broker's weakest offsets partition.
func groupOn(topology *cluster.Topology, broker int32) (group string, found bool) {
	if topology == nil || topology.Topic(cluster.OffsetsTopic) == nil {
		return "", false
	}
	partitions, weakest := topology.Topic(cluster.OffsetsTopic).Partitions, -1
	for i, partition := range partitions {
		if coordinator(partition) == broker && (weakest < 0 || len(partition.ISR) < len(partitions[weakest].ISR)) {
			weakest = i
		}
	}
	for suffix := 0; weakest >= 0; suffix++ {
		if group = fmt.Sprint(cluster.ProbeName, "-", suffix); int(cluster.CoordinatorPartition(group, len(partitions))) == weakest {
			return group, true
		}
	}
	return "", false
}
