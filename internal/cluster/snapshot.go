// Package cluster holds what is known of one Kafka cluster as plain data, and
// the pure functions of that data. Nothing here changes once it is published.
package cluster

import (
	"math/rand/v2"
	"slices"
	"time"
)

// The sources, each polled at its own pace over its own connections.
const (
	SourceMetadata      = "metadata"
	SourceBrokers       = "brokers"
	SourceConfigs       = "configs"
	SourceOffsets       = "offsets"
	SourceRights        = "rights"
	SourceQuorum        = "quorum"
	SourceLogDirs       = "log_dirs"
	SourceTransactions  = "transactions"
	SourceFollowers     = "followers"
	SourceBrokerConfigs = "broker_configs"
)

// Snapshot is everything known at one moment.
type Snapshot struct {
	State
	Sources []Source
	// Reachable says whether each broker answers us, whatever Kafka says of it.
	Reachable map[int32]bool
	Churn     map[int32]Churn
	// These are nil while unknown.
	Quorum        *Quorum
	BrokerConfigs *BrokerConfigs
	// Certificates is keyed by holder: "client" or "broker-ID".
	Certificates map[string]Validity
	// Requests counts what was sent to Kafka, by API name.
	Requests map[string]uint64
}

// State is the bulky part of a snapshot. A part is nil while it is unknown.
// Equal states hold the same data, so whatever is derived from one can be kept
// until it differs.
type State struct {
	Topology     *Topology
	Configs      *Configs
	Offsets      *Offsets
	LogDirs      *LogDirs
	Transactions *Transactions
	Followers    *Followers
	// Hidden is what Kafka would leave out of its listings without saying so.
	Hidden Hidden
}

// Source is the outcome of one source's latest poll.
type Source struct {
	Name  string
	Tried bool
	// Unsupported is set if the brokers lack its API, which is no failure.
	Unsupported bool
	Err         error
	Duration    time.Duration
	LastSuccess time.Time
}

// Churn counts how a broker's replicas have left and rejoined ISRs.
type Churn struct {
	Shrinks, Expands uint64
	// Episodes is how often it fell out of sync within EpisodeWindow.
	Episodes int
}

// EpisodeWindow is how long falling out of sync counts towards flapping.
const EpisodeWindow = 30 * time.Minute

// OK reports whether the latest poll read everything that it asked for.
func (s Source) OK() bool { return s.Tried && s.Err == nil }

// Source returns the named source.
func (s *Snapshot) Source(name string) Source {
	for _, source := range s.Sources {
		if source.Name == name {
			return source
		}
	}
	return Source{Name: name}
}

// Ready reports whether the named sources, or all of them, have been tried once.
func (s *Snapshot) Ready(names ...string) bool {
	return !slices.ContainsFunc(s.Sources, func(source Source) bool {
		return !source.Tried && (len(names) == 0 || slices.Contains(names, source.Name))
	})
}

// AnyBroker returns a live broker at random, one that answers if there is any.
func (s *Snapshot) AnyBroker() (Broker, bool) {
	if s.Topology == nil {
		return Broker{}, false
	}
	brokers := s.Topology.LiveBrokers()
	if answering := slices.DeleteFunc(slices.Clone(brokers), func(b Broker) bool { return !s.Reachable[b.ID] }); len(answering) > 0 {
		brokers = answering
	}
	return brokers[rand.IntN(len(brokers))], true //nolint:gosec // It only spreads load.
}
