package poll

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"example.com/kafka-lookout/internal/cluster"
)

func (p *Poller) pollLogDirs(ctx context.Context) error {
	known, err := p.recall()
	if err != nil {
		return err
	}
	reading := &cluster.LogDirs{Topics: make(map[string]*cluster.TopicSize, len(known.Topology.Topics))}
	for _, topic := range known.Topology.Topics {
		reading.Topics[topic.Name] = &cluster.TopicSize{Partitions: make([]int64, len(topic.Partitions))}
	}
	var mu sync.Mutex
	err = p.eachBroker(ctx, known.Topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		dirs, err := p.logDirs.pool.LogDirs(ctx, broker, func(topic string, partition int32, bytes int64) {
			mu.Lock()
			defer mu.Unlock()
			if size := reading.Topics[topic]; size != nil && partition >= 0 && int(partition) < len(size.Partitions) {
				size.AllReplicas, size.Partitions[partition] = size.AllReplicas+bytes, max(size.Partitions[partition], bytes)
			}
		})
		mu.Lock()
		defer mu.Unlock()
		reading.Dirs = append(reading.Dirs, dirs...)
		return err
	})
	if err != nil {
		reading.Topics = nil
	}
	order := func(a, b cluster.LogDir) int {
		return cmp.Or(cmp.Compare(a.Broker, b.Broker), cmp.Compare(a.Path, b.Path))
	}
	slices.SortFunc(reading.Dirs, order)
	reading.Dirs = slices.CompactFunc(reading.Dirs, func(a, b cluster.LogDir) bool { return order(a, b) == 0 })
	p.publish(p.logDirs, func(state *cluster.State) { state.LogDirs = keepIf(len(reading.Dirs) > 0, reading) })
	return err
}
