package model

import (
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/policy"
)

// MetadataSource names the source that all others build on.
const MetadataSource = "metadata"

// Snapshot is all that is known at one moment, from which a Model is derived.
type Snapshot struct {
	// Readings holds only those that are recent enough to be believed.
	Readings cluster.Readings
	Memory   history.Memory
	Settings history.Settings
	Monitor  Monitor
	Policy   *policy.Policy
}

// Under returns the snapshot with a version of the policy.
func (s Snapshot) Under(version policy.Version) Snapshot {
	s.Policy = version.Policy
	s.Monitor.HasPolicy = version.Policy != nil
	s.Monitor.PolicyRefusal = version.Refusal
	return s
}

// Monitor is the state of our own polling.
type Monitor struct {
	Sources []Source
	// Certificates is keyed by holder: "client" or "broker-ID".
	Certificates map[string]cluster.Validity
	// Requests counts what was sent to Kafka, by API name.
	Requests map[string]uint64

	HasPolicy bool
	// PolicyRefusal says why the policy in force is not what its file now holds.
	PolicyRefusal error
}

// Source is the outcome of one source's latest poll.
type Source struct {
	Name  string
	Tried bool
	// Unsupported is set if the brokers lack its API, which is no failure.
	Unsupported bool
	Err         error
	Duration    time.Duration
	LastSuccess maybe.Of[time.Time]
}

// OK reports whether the latest poll read everything that it asked for.
func (s Source) OK() bool { return s.Tried && s.Err == nil }

// Source returns the named source.
func (m Monitor) Source(name string) Source {
	for _, source := range m.Sources {
		if source.Name == name {
			return source
		}
	}
	return Source{Name: name}
}

// Ready reports whether the named sources, or all of them, have been tried once.
func (m Monitor) Ready(names ...string) bool {
	for _, source := range m.Sources {
		isMeant := len(names) == 0 || slices.Contains(names, source.Name)
		if isMeant && !source.Tried {
			return false
		}
	}
	return true
}
