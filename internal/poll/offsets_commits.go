package poll

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// coordinatorBatch is what to ask one coordinator.
type coordinatorBatch struct {
	listed []*cluster.Group
	// queries has one for each listed group, and then one for each unlisted group.
	queries []kafka.CommitQuery
}

// askCoordinators fills in the members of the listed groups, and returns the commits by group.
func (s *offsetSource) askCoordinators(
	ctx context.Context, listed []cluster.Group, known state,
) (map[string][]cluster.TopicCommits, error) {
	batches := newCoordinatorBatches(listed, known)

	var mu sync.Mutex
	commits := make(map[string][]cluster.TopicCommits, len(listed))
	err := s.brokers.askEach(ctx, known.Topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		batch := batches[broker.ID]
		if len(batch.queries) == 0 {
			return nil
		}
		membersErr := s.kafka.DescribeMembers(ctx, broker.Address, batch.listed)
		s.kafka.Commits(ctx, broker.Address, batch.queries)

		mu.Lock()
		defer mu.Unlock()
		return cmp.Or(membersErr, batch.storeIn(commits))
	})

	if known.Groups != nil {
		shareMembers(listed, known.Groups.Listed)
	}
	return commits, err
}

// newCoordinatorBatches also asks about the groups that we remember and nobody
// lists. The answer says whether they are gone.
func newCoordinatorBatches(listed []cluster.Group, known state) map[int32]coordinatorBatch {
	batches := emptyBatches(listed)
	var unlisted []*history.Group

	remembered := known.memory.Consumption.Groups
	for i := range listed {
		group := &listed[i]
		for len(remembered) > 0 && remembered[0].Name < group.Name {
			unlisted = append(unlisted, &remembered[0])
			remembered = remembered[1:]
		}
		query := kafka.CommitQuery{Group: group.Name, Share: group.Type == cluster.ShareGroup}
		if len(remembered) > 0 && remembered[0].Name == group.Name {
			query.Expected = countCommits(&remembered[0])
			remembered = remembered[1:]
		}

		batch := batches[group.Coordinator]
		batch.listed = append(batch.listed, group)
		batch.queries = append(batch.queries, query)
		batches[group.Coordinator] = batch
	}
	for i := range remembered {
		unlisted = append(unlisted, &remembered[i])
	}

	for _, group := range unlisted {
		if home := known.Topology.OffsetsPartition(group.Name); home != nil {
			batch := batches[home.Leader]
			batch.queries = append(batch.queries, kafka.CommitQuery{Group: group.Name, Expected: countCommits(group)})
			batches[home.Leader] = batch
		}
	}
	return batches
}

func emptyBatches(listed []cluster.Group) map[int32]coordinatorBatch {
	counts := map[int32]int{}
	for i := range listed {
		counts[listed[i].Coordinator]++
	}
	batches := map[int32]coordinatorBatch{}
	for broker, count := range counts {
		batches[broker] = coordinatorBatch{
			listed:  make([]*cluster.Group, 0, count),
			queries: make([]kafka.CommitQuery, 0, count),
		}
	}
	return batches
}

func countCommits(group *history.Group) maybe.Of[int] {
	count := 0
	for i := range group.Positions {
		count += len(group.Positions[i].Commits)
	}
	return maybe.If(group.Current, count)
}

// storeIn adds the answers, and returns the first error.
func (b coordinatorBatch) storeIn(commits map[string][]cluster.TopicCommits) error {
	var first error
	for i, query := range b.queries {
		isListed := i < len(b.listed)
		switch {
		case query.Err == nil:
			commits[query.Group] = query.Topics
		case !isListed && kafka.Denied(query.Err):
			commits[query.Group] = nil // It has been hidden from us, which is as good as gone.
		default:
			first = cmp.Or(first, query.Err)
		}
	}
	return first
}

// shareMembers keeps one copy of the members that have not changed since the last listing.
func shareMembers(listed, last []cluster.Group) {
	for i := range listed {
		group := &listed[i]
		for len(last) > 0 && last[0].Name < group.Name {
			last = last[1:]
		}
		if len(last) == 0 || len(group.Members.Value) == 0 {
			continue
		}
		if slices.EqualFunc(group.Members.Value, last[0].Members.Value, cluster.Member.Equal) {
			group.Members = last[0].Members
		}
	}
}
