package poll

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// sighting is what one poll learns of one group.
type sighting struct {
	group  cluster.Group
	before *cluster.Group
	// coordinator is the broker to ask, or cluster.NoLeader.
	coordinator int32
	listed      bool
	gone        bool
}

// readGroups reads every group. Those on an offline partition vanish from the
// listings without an error, so a group is forgotten only on its coordinator's word.
// listers are the brokers that listed all of theirs.
func (p *Poller) readGroups(ctx context.Context, topology *cluster.Topology, before []cluster.Group, memory memory) (groups []cluster.Group, listers []int32, err error) {
	known, byName := make([]sighting, len(before)), make(map[string]*sighting, len(before))
	for i := range before {
		name := before[i].Name
		known[i] = sighting{group: cluster.Group{Name: name, Members: cluster.Unknown}, before: &before[i], coordinator: cluster.NoLeader}
		if home := topology.OffsetsPartition(name); home != nil {
			known[i].coordinator = home.Leader
		}
		byName[name] = &known[i]
	}
	added, listers, listErr := p.listGroups(ctx, topology, byName)
	sightings := inOrder(known, added)

	byCoordinator := map[int32][]*sighting{}
	for _, s := range sightings {
		byCoordinator[s.coordinator] = append(byCoordinator[s.coordinator], s)
	}
	askErr := p.eachBroker(ctx, topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		return p.askCoordinator(ctx, broker.Address, byCoordinator[broker.ID])
	})

	groups = make([]cluster.Group, 0, len(sightings))
	for _, s := range sightings {
		if !s.group.Current && s.before != nil {
			home := topology.OffsetsPartition(s.group.Name)
			// With the offsets topic hidden, a full set of listings is all there is to go by.
			s.gone = s.gone || (home == nil && !s.listed && listErr == nil)
			var keep bool
			if s.group.Missed, keep = memory.age(s.before.Missed, home); keep {
				s.group.Topics = s.before.Topics
			}
		}
		if !s.gone {
			groups = append(groups, s.group)
		}
	}
	return groups, listers, cmp.Or(listErr, askErr)
}

// inOrder sorts the groups by name before they are read. Their data is then laid out
// as every later pass walks it, which on a large cluster matters more than the work.
func inOrder(known []sighting, added []*sighting) []*sighting {
	all := make([]*sighting, len(known), len(known)+len(added))
	for i := range known {
		all[i] = &known[i]
	}
	all = append(all, added...)
	slices.SortFunc(all, func(a, b *sighting) int { return strings.Compare(a.group.Name, b.group.Name) })
	for _, s := range all {
		if s.before == nil {
			s.group.Name = strings.Clone(s.group.Name)
		}
	}
	return all
}

// listGroups notes what every broker lists. Two may list a group while its
// coordinator moves; the leader of its offsets partition is believed.
func (p *Poller) listGroups(ctx context.Context, topology *cluster.Topology, sightings map[string]*sighting) (added []*sighting, listers []int32, err error) {
	ctx, cancel := halfOf(ctx)
	defer cancel()
	var mu sync.Mutex
	err = p.eachBroker(ctx, topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		groups, err := p.offsets.pool.ListGroups(ctx, broker.Address)
		mu.Lock()
		defer mu.Unlock()
		for group := range groups {
			s := sightings[group.Name]
			if s == nil {
				s = &sighting{group: group}
				sightings[group.Name], added = s, append(added, s)
			}
			if s.listed {
				if home := topology.OffsetsPartition(group.Name); home == nil || home.Leader != broker.ID {
					continue
				}
			}
			group.Name, group.Coordinator = s.group.Name, broker.ID
			s.group, s.coordinator, s.listed = group, broker.ID, true
		}
		if err == nil {
			listers = append(listers, broker.ID)
		}
		return err
	})
	return added, listers, err
}

func (p *Poller) askCoordinator(ctx context.Context, address string, sightings []*sighting) error {
	if len(sightings) == 0 {
		return nil
	}
	groups := make([]*cluster.Group, len(sightings))
	queries := make([]kafka.CommitQuery, len(sightings))
	for i, s := range sightings {
		groups[i] = &s.group
		queries[i] = kafka.CommitQuery{Group: s.group.Name, Share: s.group.Type == cluster.ShareGroup, Expected: countCommits(s.before)}
	}
	err := p.offsets.pool.DescribeMembers(ctx, address, groups)
	p.offsets.pool.Commits(ctx, address, queries)
	for i, s := range sightings {
		query := queries[i]
		switch {
		case !s.listed && (kafka.Denied(query.Err) || query.Err == nil && len(query.Topics) == 0):
			s.gone = true
		case query.Err != nil:
			err = cmp.Or(err, query.Err)
		default:
			s.group.Topics, s.group.Current = query.Topics, true
		}
	}
	return err
}

func countCommits(group *cluster.Group) int {
	if group == nil || !group.Current {
		return cluster.Unknown
	}
	count := 0
	for _, topic := range group.Topics {
		count += len(topic.Commits)
	}
	return count
}
