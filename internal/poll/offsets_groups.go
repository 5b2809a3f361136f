package poll

import (
	"context"
	"slices"
	"strings"
	"sync"

	"example.com/kafka-lookout/internal/cluster"
)

// listGroups returns what every broker lists, without members yet.
func (s *offsetSource) listGroups(ctx context.Context, topology *cluster.Topology) (*cluster.Groups, error) {
	ctx, cancel := halfOf(ctx)
	defer cancel()

	var mu sync.Mutex
	var listings [][]cluster.Group
	listedAll := map[int32]bool{}
	err := s.brokers.askEach(ctx, topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		listing, err := s.kafka.ListGroups(ctx, broker)
		mu.Lock()
		defer mu.Unlock()
		listings = append(listings, listing)
		listedAll[broker.ID] = err == nil
		return err
	})

	groups := &cluster.Groups{Listed: mergeListings(topology, listings), AllListed: err == nil}
	if offsetsTopic := topology.Topic(cluster.OffsetsTopic); offsetsTopic != nil {
		for number, partition := range offsetsTopic.Partitions {
			if !listedAll[partition.Leader] {
				groups.UnlistedPartitions = append(groups.UnlistedPartitions, int32(number))
			}
		}
	}
	return groups, err
}

// mergeListings has each group once, sorted by name. Two brokers may list a group
// while its coordinator moves, and then the leader of its offsets partition is believed.
func mergeListings(topology *cluster.Topology, listings [][]cluster.Group) []cluster.Group {
	groups := slices.Concat(listings...)
	slices.SortFunc(groups, func(a, b cluster.Group) int { return strings.Compare(a.Name, b.Name) })

	merged := groups[:0]
	for _, group := range groups {
		last := len(merged) - 1
		if last < 0 || merged[last].Name != group.Name {
			merged = append(merged, group)
			continue
		}
		if home := topology.OffsetsPartition(group.Name); home != nil && home.Leader == group.Coordinator {
			merged[last] = group
		}
	}
	return merged
}
