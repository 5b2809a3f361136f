package harness

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
)

// Stage is a cluster of brokers 1 to n, real or simulated, on which a scenario
// is played. Each method returns once its effect is in place.
type Stage interface {
	Bootstrap() string
	CreateTopic(name string, assignment [][]int32, settings map[string]string)
	AddPartitions(topic string, assignment [][]int32)
	DeleteTopic(name string)
	Produce(topic string, partition int32, records int)
	ProduceAt(topic string, partition int32, records int, timestamp time.Time)
	// OpenTransaction writes one record to partition 0. commit adds the marker.
	OpenTransaction(topic string) (commit func())
	// Transact writes records to partition 0, in a transaction that may overlap others.
	Transact(topic string, records int) Transaction
	DeleteRecords(topic string, partition int32, before int64)
	Commit(group, topic string, partition int32, offset int64)
	DeleteGroup(name string)
	// Join adds a member of a group type, and reports false if the cluster lacks that type.
	Join(group, kind, topic string) (leave func(), supported bool)
	// AddMember adds a member that is assigned the topic and reads nothing. Its client ID is ClientID(group).
	AddMember(t testing.TB, group, kind, topic string) Member
	// Reassign starts a move that does not end until FinishReassignments, if the partition has records.
	Reassign(topic string, partition int32, target []int32) (supported bool)
	FinishReassignments()
	Kill(broker int32)
	Freeze(broker int32)
	// Shutdown stops a broker in an orderly way.
	Shutdown(broker int32)
	Restart(broker int32)
	KillController()
}

// Transaction is open until one of its methods adds the marker.
type Transaction interface {
	Commit()
	Abort()
}

// Simulated is the simulator as a Stage.
type Simulated struct {
	*simulator.Cluster
	t testing.TB

	mu      sync.Mutex
	members []*simulatedMember
}

// Simulate starts the simulator.
func Simulate(t testing.TB, options simulator.Options) *Simulated {
	t.Helper()
	started, err := simulator.Start(options)
	require.NoError(t, err)
	t.Cleanup(started.Close)
	return &Simulated{Cluster: started, t: t}
}

// Bootstrap implements Stage.
func (s *Simulated) Bootstrap() string { return strings.Join(s.Addresses(), ",") }

// Produce implements Stage.
func (s *Simulated) Produce(topic string, partition int32, records int) {
	s.ProduceAt(topic, partition, records, time.Now())
}

// ProduceAt implements Stage.
func (s *Simulated) ProduceAt(topic string, partition int32, records int, timestamp time.Time) {
	Until(s.t, "records are accepted", func() bool {
		return s.Cluster.ProduceAt(topic, partition, records, timestamp)
	})
}

// OpenTransaction implements Stage.
func (s *Simulated) OpenTransaction(topic string) func() {
	s.CreateTopic(cluster.TransactionsTopic, [][]int32{{1}}, nil)
	commit := s.BeginTransaction(topic, 0)
	s.Produce(topic, 0, 1)
	return commit
}

// Transact implements Stage.
func (s *Simulated) Transact(topic string, records int) Transaction {
	transaction := s.Begin(topic, 0)
	Until(s.t, "records are accepted", func() bool { return transaction.Produce(records) })
	return transaction
}

// Commit implements Stage.
func (s *Simulated) Commit(group, topic string, partition int32, offset int64) {
	Until(s.t, "a commit is accepted", func() bool { return s.Cluster.Commit(group, topic, partition, offset) })
}

// Join implements Stage.
func (s *Simulated) Join(group, kind, topic string) (leave func(), supported bool) {
	s.SetMembers(group, kind, 1, topic)
	return func() { s.SetMembers(group, kind, 0) }, true
}

// Reassign implements Stage.
func (s *Simulated) Reassign(topic string, partition int32, target []int32) bool {
	s.Cluster.Reassign(topic, partition, target)
	return true
}

// Shutdown implements Stage.
func (s *Simulated) Shutdown(broker int32) { s.Kill(broker) }
