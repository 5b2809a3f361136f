package poll

import (
	"cmp"
	"context"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceOffsets names the groups, their commits and the logs.
const SourceOffsets = "offsets"

// How long the first poll waits for the settings, which say which topics are tiered and what they retain.
const configsWait = 2 * time.Second

type offsetReader interface {
	ListGroups(ctx context.Context, broker cluster.Broker) ([]cluster.Group, error)
	DescribeMembers(ctx context.Context, address string, groups []*cluster.Group) error
	Commits(ctx context.Context, address string, queries []kafka.CommitQuery)
	LogRanges(ctx context.Context, address string, queries []kafka.LogQuery)
	LocalStarts(ctx context.Context, address string, queries []kafka.LogQuery)
}

// offsetSource reads commits before end offsets, so that no commit is ahead of its log.
type offsetSource struct {
	kafka    offsetReader
	searcher logSearcher
	search   Search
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
		after:           SourceConfigs,
		waitLimit:       configsWait,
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
