package probe

import (
	"context"
	"fmt"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/wait"
)

const (
	// Long enough for a coordinator to move, or to answer that its write timed out.
	commitTimeout = 8 * time.Second
	commitBackoff = 500 * time.Millisecond
)

// committer commits through one broker, with a group that this broker coordinates.
type committer struct {
	kafka   Kafka
	cluster Cluster
	metrics *metrics
	broker  int32
	// label is the broker's ID, as a label value.
	label string
	// failing is set while the last commit failed.
	failing bool
}

func (p *Probe) newCommitter(broker int32, label string) *committer {
	return &committer{
		kafka:   p.kafka,
		cluster: p.options.Cluster,
		metrics: p.metrics,
		broker:  broker,
		label:   label,
	}
}

func (c *committer) name() string {
	return "Probe commit"
}

func (c *committer) deleteSeries() {
	c.metrics.deleteCommitterSeries(c.label)
}

func (c *committer) round(ctx context.Context) error {
	topology := c.cluster.Topology()
	if topology == nil && c.failing {
		return nil // Losing sight of Kafka is no recovery.
	}
	group, found := groupCoordinatedBy(topology, c.broker)
	if !found {
		c.metrics.commitSuccess.DeleteLabelValues(c.label)
		return nil
	}

	start := time.Now()
	err := c.commitWithRetries(ctx, group)
	if ctx.Err() != nil || kafka.Denied(err) {
		return err // Neither says anything about the broker's health.
	}

	c.failing = err != nil
	c.metrics.commitSuccess.WithLabelValues(c.label).Set(oneIf(err == nil))
	// Adding 0 creates the series, so that a first failure is an increase.
	c.metrics.failedCommits.WithLabelValues(c.label).Add(oneIf(err != nil))
	if err == nil {
		c.metrics.commitDuration.WithLabelValues(c.label).Observe(time.Since(start).Seconds())
	}
	return err
}

func (c *committer) commitWithRetries(ctx context.Context, group string) error {
	ctx, cancel := context.WithTimeout(ctx, commitTimeout)
	defer cancel()

	for {
		err := c.commit(ctx, group)
		if err == nil || !kafka.Retriable(err) {
			return err
		}

		wait.For(ctx, commitBackoff)
		if ctx.Err() != nil {
			return err
		}
	}
}

func (c *committer) commit(ctx context.Context, group string) error {
	broker, found := c.cluster.AnyBroker()
	if !found {
		return errNoBroker
	}

	// Nobody reads the commit, so any partition and offset will do.
	partition := cluster.TopicPartition{Topic: cluster.ProbeName, Partition: 0}
	return c.kafka.Commit(ctx, broker.Address, group, partition, 0)
}

// coordinatorOf returns the broker that serves a partition of the offsets topic, or should.
func coordinatorOf(partition cluster.Partition) int32 {
	if partition.Offline() {
		return partition.Preferred()
	}
	return partition.Leader
}

// groupCoordinatedBy names a group on the broker's weakest partition of the offsets
// topic, which is the first to refuse commits. The topology may be nil.
func groupCoordinatedBy(topology *cluster.Topology, broker int32) (string, bool) {
	if topology == nil {
		return "", false
	}
	offsets := topology.Topic(cluster.OffsetsTopic)
	if offsets == nil {
		return "", false
	}

	weakest := weakestPartition(offsets.Partitions, broker)
	if !weakest.Known {
		return "", false
	}
	return groupOnPartition(weakest.Value, len(offsets.Partitions)), true
}

// weakestPartition returns the number of the partition with the smallest ISR among those of one coordinator.
func weakestPartition(partitions []cluster.Partition, coordinator int32) maybe.Of[int] {
	var weakest maybe.Of[int]
	for number, partition := range partitions {
		if coordinatorOf(partition) != coordinator {
			continue
		}
		if !weakest.Known || len(partition.ISR) < len(partitions[weakest.Value].ISR) {
			weakest = maybe.Known(number)
		}
	}
	return weakest
}

// groupOnPartition tries names until one hashes to the wanted partition of the offsets topic.
func groupOnPartition(wanted, partitionCount int) string {
	for suffix := 0; ; suffix++ {
		group := fmt.Sprintf("%s-%d", cluster.ProbeName, suffix)
		if int(cluster.CoordinatorPartition(group, partitionCount)) == wanted {
			return group
		}
	}
}
