package poll

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

// Search bounds the look-ups into logs that follow one reading of the offsets. Its zero value makes none.
type Search struct {
	Lookups int
	// Time is for how long new rounds are begun. What is left is asked in the next poll.
	Time time.Duration
	// Fetch allows batch headers to be fetched, where we may Read.
	Fetch bool
}

// A look-up reads a broker's disk, so a daemon spreads many over its polls. A command has only one.
var (
	DaemonSearch  = Search{Lookups: 5000, Time: 2 * time.Second, Fetch: true}
	CommandSearch = Search{Lookups: 500_000, Time: 6 * time.Second, Fetch: true}
)

// logSearcher keeps one request at most with each broker: a look-up in remote
// storage holds one of its handler threads, and hanging up does not free it.
type logSearcher interface {
	RecordTimes(ctx context.Context, address string, queries []cluster.TimeQuery) ([]cluster.TimeAnswer, error)
	ReadableTopics(ctx context.Context, address string, topics []string) (map[string]bool, error)
	Batches(ctx context.Context, address string, queries []cluster.BatchQuery) ([]cluster.BatchAnswer, error)
}

// searchRun is the look-ups of one poll.
type searchRun struct {
	*offsetSource
	topology *cluster.Topology
	// readable says, for each topic that was asked about, whether we may Read it.
	readable map[string]bool

	mu  sync.Mutex
	err error
}

// followUp looks into the logs, for what the offsets alone cannot tell of a backlog.
func (s *offsetSource) followUp(ctx context.Context, known state) (cluster.Reading, error) {
	ctx, cancel := halfOf(ctx)
	defer cancel()
	start := time.Now()

	run := &searchRun{offsetSource: s, topology: known.Topology, readable: map[string]bool{}}
	ask := func(questions cluster.Questions) (cluster.Lookups, bool) {
		answers := run.ask(ctx, questions)
		return answers, time.Since(start) < s.search.Time && ctx.Err() == nil
	}
	reading := history.Search(known.memory, s.settings, s.search.Lookups, ask)
	return reading, run.err
}

func (r *searchRun) ask(ctx context.Context, questions cluster.Questions) cluster.Lookups {
	r.learnReadable(ctx, questions.Batches)
	times := map[int32][]cluster.TimeQuery{}
	for _, query := range questions.Times {
		leader := r.topology.Partition(query.Topic.Name, query.Partition).Leader
		times[leader] = append(times[leader], query)
	}
	batches := map[int32][]cluster.BatchQuery{}
	for _, query := range questions.Batches {
		if r.readable[query.Topic.Name] {
			leader := r.topology.Partition(query.Topic.Name, query.Partition).Leader
			batches[leader] = append(batches[leader], query)
		}
	}

	var answers cluster.Lookups
	_ = r.brokers.askEach(ctx, r.topology.LiveBrokers(), func(ctx context.Context, broker cluster.Broker) error {
		timeAnswers, timesErr := r.searcher.RecordTimes(ctx, broker.Address, times[broker.ID])
		batchAnswers, batchesErr := r.searcher.Batches(ctx, broker.Address, batches[broker.ID])

		r.mu.Lock()
		defer r.mu.Unlock()
		answers.Times = append(answers.Times, timeAnswers...)
		answers.Batches = append(answers.Batches, batchAnswers...)
		r.err = cmp.Or(r.err, timesErr, batchesErr)
		return nil
	})
	return answers
}

// learnReadable asks anew in every poll, so that no Fetch is sent after the ACL is revoked.
func (r *searchRun) learnReadable(ctx context.Context, queries []cluster.BatchQuery) {
	if !r.search.Fetch {
		return
	}
	var unknown []string
	for _, query := range queries {
		name := query.Topic.Name
		_, isKnown := r.readable[name]
		if !isKnown && !slices.Contains(cluster.InternalTopics(), name) {
			r.readable[name] = false
			unknown = append(unknown, name)
		}
	}
	if len(unknown) == 0 {
		return
	}

	err := r.brokers.askAny(ctx, r.topology, func(ctx context.Context, broker cluster.Broker) error {
		readable, err := r.searcher.ReadableTopics(ctx, broker.Address, unknown)
		maps.Copy(r.readable, readable)
		return err
	})
	r.err = cmp.Or(r.err, err)
}
