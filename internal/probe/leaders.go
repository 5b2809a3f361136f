package probe

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

const (
	// All writers share a look-up that is this recent.
	lookUpAge     = 100 * time.Millisecond
	lookUpTimeout = 2 * time.Second
)

var errNoLeader = errors.New("the partition has no leader")

// leaders follows the probe's topic as closely as a client does, which the daemon's polls do not.
type leaders struct {
	pool     *kafka.Pool
	snapshot func() *cluster.Snapshot

	mu       sync.Mutex
	topology *cluster.Topology
	readAt   time.Time
}

// address returns where a partition's leader is. If no broker says, the last answer stands.
func (l *leaders) address(ctx context.Context, partition int32) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.readAt) > lookUpAge {
		ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
		defer cancel()
		if metadata, err := l.pool.TopicMetadata(ctx, anyBroker(l.snapshot()), cluster.ProbeName); err == nil {
			l.topology = metadata.Topology
		}
		l.readAt = time.Now()
	}
	if l.topology == nil {
		return "", errNoBroker
	}
	if p := l.topology.Partition(cluster.ProbeName, partition); p != nil {
		if leader, _ := l.topology.Broker(p.Leader); leader.Up {
			return leader.Address, nil
		}
	}
	return "", errNoLeader
}

// anyBroker returns the address of a broker to ask. It is empty, and the request fails, if there is none.
func anyBroker(snapshot *cluster.Snapshot) string {
	broker, _ := snapshot.AnyBroker()
	return broker.Address
}
