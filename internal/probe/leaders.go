package probe

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	// All writers share metadata that is this recent.
	metadataMaxAge  = 100 * time.Millisecond
	metadataTimeout = 2 * time.Second
)

var errNoLeader = errors.New("the partition has no leader")

// leaderCache follows the leaders of the probe's topic as closely as a client
// does. The daemon's polls are too far apart for that.
type leaderCache struct {
	kafka   Kafka
	cluster Cluster

	mu sync.Mutex
	// topology is nil until a broker has answered.
	topology    *cluster.Topology
	refreshedAt time.Time
}

// address returns the address of a partition's leader.
func (l *leaderCache) address(ctx context.Context, number int32) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()

	if time.Since(l.refreshedAt) > metadataMaxAge {
		l.refresh(ctx)
		l.refreshedAt = time.Now()
	}
	if l.topology == nil {
		return "", errNoBroker
	}

	partition := l.topology.Partition(cluster.ProbeName, number)
	if partition == nil {
		return "", errNoLeader
	}
	leader, listed := l.topology.Broker(partition.Leader)
	if !listed || !leader.Up {
		return "", errNoLeader
	}
	return leader.Address, nil
}

// refresh asks for the topic's metadata. If that fails, the last answer stands.
func (l *leaderCache) refresh(ctx context.Context) {
	broker, found := l.cluster.AnyBroker()
	if !found {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, metadataTimeout)
	defer cancel()

	metadata, err := l.kafka.TopicMetadata(ctx, broker.Address, cluster.ProbeName)
	if err == nil {
		l.topology = metadata.Topology
	}
}
