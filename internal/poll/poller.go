// Package poll decides when to ask Kafka for what, remembers what must outlast
// a poll, and publishes snapshots.
package poll

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/progress"
	"example.com/kafka-lookout/internal/wait"
)

var errNoMetadata = errors.New("no recent metadata: no broker answers")

// Options says where the cluster is and how often to ask.
type Options struct {
	// Explain, if set, adds advice to the error of a poll.
	Explain func(error) error

	Bootstrap                                         []string
	MetadataInterval, OffsetsInterval, ConfigInterval time.Duration
	Logger                                            *slog.Logger
}

// Poller watches one cluster.
type Poller struct {
	options                                                         Options
	client                                                          *kafka.Client
	reach                                                           *reach
	polled                                                          wait.Signal
	metadata, brokers, configs, offsets                             *source
	rights, quorum, logDirs, transactions, followers, brokerConfigs *source

	// These belong to the metadata source.
	informant, shunned string
	churn              churnTracker
	// This belongs to the configs source.
	allConfigsReadAt time.Time
	// This belongs to the offsets source.
	tracker progress.Tracker
	// This belongs to the quorum source.
	quorumAnswered bool

	mu sync.Mutex
	// known keeps the last reading of each part, however old.
	known              cluster.State
	churns             map[int32]cluster.Churn
	knownQuorum        *cluster.Quorum
	knownBrokerConfigs *cluster.BrokerConfigs
}

// New returns a poller that has asked nothing yet.
func New(client *kafka.Client, options Options) *Poller {
	p := &Poller{options: options, client: client, reach: newReach(), polled: wait.NewSignal()}
	p.metadata = p.newSource(cluster.SourceMetadata, options.MetadataInterval, p.pollMetadata)
	p.brokers = p.newSource(cluster.SourceBrokers, options.MetadataInterval, p.pollBrokers)
	p.configs = p.newSource(cluster.SourceConfigs, options.ConfigInterval, p.pollConfigs)
	p.offsets = p.newSource(cluster.SourceOffsets, options.OffsetsInterval, p.pollOffsets)
	p.rights = p.newSource(cluster.SourceRights, options.ConfigInterval, p.pollRights)
	p.quorum = p.newSource(cluster.SourceQuorum, options.OffsetsInterval, p.pollQuorum)
	p.logDirs = p.newSource(cluster.SourceLogDirs, options.ConfigInterval, p.pollLogDirs)
	p.transactions = p.newSource(cluster.SourceTransactions, options.OffsetsInterval, p.pollTransactions)
	p.followers = p.newSource(cluster.SourceFollowers, options.OffsetsInterval, p.pollFollowers)
	p.brokerConfigs = p.newSource(cluster.SourceBrokerConfigs, options.ConfigInterval, p.pollBrokerConfigs)
	p.configs.pool, p.logDirs.pool = client.NewPatientPool(), client.NewPatientPool()
	p.metadata.essential, p.brokers.essential, p.offsets.essential = true, true, true
	// On a cluster that needs long intervals, these may take all of one.
	for _, s := range []*source{p.metadata, p.offsets} {
		s.deadline = max(s.deadline, s.interval)
	}
	return p
}

// Run polls until the context ends.
func (p *Poller) Run(ctx context.Context) {
	defer p.Close()
	p.poll(ctx, p.metadata)
	var wg sync.WaitGroup
	for _, s := range p.sources() {
		if s != p.metadata {
			s.wake()
		}
		wg.Go(func() { p.repeat(ctx, s) })
	}
	wg.Wait()
}

// Once polls the named sources, or all of them, one time. The metadata is always read.
func (p *Poller) Once(ctx context.Context, names ...string) *cluster.Snapshot {
	start := time.Now()
	p.allConfigsReadAt = time.Time{}
	p.poll(ctx, p.metadata)
	var wg sync.WaitGroup
	for _, s := range p.sources() {
		if s != p.metadata && s.isAmong(names) {
			wg.Go(func() { p.poll(ctx, s) })
		}
	}
	wg.Wait()
	// However long the slowest source took, this is one reading.
	return p.snapshot(func(s *source) bool { return !s.readAt.Before(start) })
}

// Polled has a value whenever a poll has ended since it was last read.
func (p *Poller) Polled() <-chan struct{} { return p.polled }

// Close drops the connections that Once keeps.
func (p *Poller) Close() {
	for _, s := range p.sources() {
		s.pool.Close()
	}
}

// Snapshot returns what is known now. It never waits for Kafka.
func (p *Poller) Snapshot() *cluster.Snapshot { return p.snapshot((*source).fresh) }

func (p *Poller) snapshot(usable func(*source) bool) *cluster.Snapshot {
	snapshot := &cluster.Snapshot{Requests: p.client.Requests()}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.sources() {
		snapshot.Sources = append(snapshot.Sources, s.status)
	}
	var brokers []cluster.Broker
	if p.known.Topology != nil {
		brokers = p.known.Topology.Brokers
		snapshot.Reachable = p.reach.of(brokers)
	}
	snapshot.Certificates = p.client.Certificates(brokers)
	if !usable(p.metadata) {
		return snapshot
	}
	snapshot.Topology, snapshot.Churn, snapshot.Hidden = p.known.Topology, p.churns, p.known.Hidden
	snapshot.Configs = keepIf(usable(p.configs), p.known.Configs)
	snapshot.Offsets = keepIf(usable(p.offsets), p.known.Offsets)
	snapshot.LogDirs = keepIf(usable(p.logDirs), p.known.LogDirs)
	snapshot.Transactions = keepIf(usable(p.transactions), p.known.Transactions)
	snapshot.Followers = keepIf(usable(p.followers), p.known.Followers)
	snapshot.Quorum = keepIf(usable(p.quorum), p.knownQuorum)
	snapshot.BrokerConfigs = keepIf(usable(p.brokerConfigs), p.knownBrokerConfigs)
	return snapshot
}

func keepIf[T any](usable bool, reading *T) *T {
	if usable {
		return reading
	}
	return nil
}

func (p *Poller) sources() []*source {
	return []*source{p.metadata, p.brokers, p.configs, p.offsets, p.rights, p.quorum, p.logDirs, p.transactions, p.followers, p.brokerConfigs}
}

// recall returns the last readings, and errNoMetadata if they are no basis for a poll.
func (p *Poller) recall() (cluster.State, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.metadata.fresh() {
		return p.known, errNoMetadata
	}
	return p.known, nil
}

// publish stores a source's reading.
func (p *Poller) publish(s *source, store func(*cluster.State)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	store(&p.known)
	s.readAt = time.Now()
}
