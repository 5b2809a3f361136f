package poll

import (
	"cmp"
	"context"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceOffsets names the groups, their commits and the logs.
const SourceOffsets = "offsets"

// Look-ups by timestamp may hold back a reading for this long. The search goes on in the next poll.
const searchTime = 2 * time.Second

type offsetReader interface {
	ListGroups(ctx context.Context, broker cluster.Broker) ([]cluster.Group, error)
	DescribeMembers(ctx context.Context, address string, groups []*cluster.Group) error
	Commits(ctx context.Context, address string, queries []kafka.CommitQuery)
	LogRanges(ctx context.Context, address string, queries []kafka.LogQuery)
	RecordTimes(ctx context.Context, address string, queries []cluster.TimeQuery) ([]cluster.TimeAnswer, error)
}

// offsetSource reads commits before end offsets, so that no commit is ahead of its log.
type offsetSource struct {
	kafka    offsetReader
	interval time.Duration
	brokers  *liveness
	settings history.Settings
	// refresh reads the metadata again.
	refresh func(context.Context) *cluster.Topology
}

func (s *offsetSource) schedule() schedule {
	return schedule{
		name:            SourceOffsets,
		interval:        s.interval,
		withdraw:        func(r *cluster.Readings) { r.Groups = nil },
		mayTakeInterval: true,
		essential:       true,
	}
}

func (s *offsetSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	groupsCtx, cancel := halfOf(ctx)
	defer cancel()
	groups, listErr := s.listGroups(groupsCtx, known.Topology)
	commits, commitsErr := s.askCoordinators(groupsCtx, groups.Listed, known)
	groups.AllRead = listErr == nil && commitsErr == nil

	logs, logsErr := s.readLogs(ctx, known)
	return &cluster.Offsets{Groups: groups, Commits: commits, Logs: logs}, cmp.Or(listErr, commitsErr, logsErr)
}

// followUp looks up the age of the backlogs that are older than the memory.
func (s *offsetSource) followUp(ctx context.Context, known state) (cluster.Reading, error) {
	start := time.Now()
	var firstErr error
	reading := history.Search(known.memory, s.settings, func(queries []cluster.TimeQuery) ([]cluster.TimeAnswer, bool) {
		byLeader := queriesByLeader(known.Topology, queries)
		answers, err := s.askTimes(ctx, known.Topology, byLeader)
		firstErr = cmp.Or(firstErr, err)
		return answers, len(byLeader) > 0 && time.Since(start) < searchTime
	})
	return reading, firstErr
}

func queriesByLeader(topology *cluster.Topology, queries []cluster.TimeQuery) map[int32][]cluster.TimeQuery {
	byLeader := map[int32][]cluster.TimeQuery{}
	for _, query := range queries {
		if partition := topology.Partition(query.Topic.Name, query.Partition); !partition.Offline() {
			byLeader[partition.Leader] = append(byLeader[partition.Leader], query)
		}
	}
	return byLeader
}

func (s *offsetSource) askTimes(
	ctx context.Context, topology *cluster.Topology, byLeader map[int32][]cluster.TimeQuery,
) ([]cluster.TimeAnswer, error) {
	var mu sync.Mutex
	var all []cluster.TimeAnswer
	err := s.brokers.askEach(ctx, topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		answers, err := s.kafka.RecordTimes(ctx, broker.Address, byLeader[broker.ID])
		mu.Lock()
		defer mu.Unlock()
		all = append(all, answers...)
		return err
	})
	return all, err
}
