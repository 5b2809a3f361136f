package poll

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceLogDirs names the brokers' disks.
const SourceLogDirs = "log_dirs"

type logDirReader interface {
	LogDirs(ctx context.Context, broker cluster.Broker) (kafka.Disks, error)
}

type logDirSource struct {
	kafka    logDirReader
	interval time.Duration
	brokers  *liveness
}

func (s *logDirSource) schedule() schedule {
	return schedule{
		name:     SourceLogDirs,
		interval: s.interval,
		withdraw: func(r *cluster.Readings) { r.LogDirs = nil },
	}
}

func (s *logDirSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	sizes := make(map[string]*cluster.TopicSize, len(known.Topology.Topics))
	for _, topic := range known.Topology.Topics {
		sizes[topic.Name] = &cluster.TopicSize{Partitions: make([]int64, len(topic.Partitions))}
	}

	var mu sync.Mutex
	var dirs []cluster.LogDir
	err := s.brokers.askEach(ctx, known.Topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		disks, err := s.kafka.LogDirs(ctx, broker)
		mu.Lock()
		defer mu.Unlock()
		dirs = append(dirs, disks.Dirs...)
		addSizes(sizes, disks.Replicas)
		return err
	})
	if err != nil || len(dirs) == 0 {
		sizes = nil
	}

	slices.SortFunc(dirs, compareDirs)
	dirs = slices.CompactFunc(dirs, func(a, b cluster.LogDir) bool { return compareDirs(a, b) == 0 })
	return &cluster.LogDirs{Dirs: dirs, Topics: sizes}, err
}

func addSizes(sizes map[string]*cluster.TopicSize, replicas []kafka.ReplicaSize) {
	for _, replica := range replicas {
		size := sizes[replica.Topic]
		if size == nil || replica.Partition < 0 || int(replica.Partition) >= len(size.Partitions) {
			continue // It is not in the metadata yet, or no longer.
		}
		size.AllReplicas += replica.Bytes
		size.Partitions[replica.Partition] = max(size.Partitions[replica.Partition], replica.Bytes)
	}
}

func compareDirs(a, b cluster.LogDir) int {
	return cmp.Or(cmp.Compare(a.Broker, b.Broker), cmp.Compare(a.Path, b.Path))
}
