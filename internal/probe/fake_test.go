package probe

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/wait"
)

// fakeKafka is both the Kafka and the Cluster of a probe. It answers at once unless a fault says otherwise.
type fakeKafka struct {
	mu       sync.Mutex
	topology *cluster.Topology
	faults   faults
	logs     map[int32]*fakeLog
	seen     requests
	started  time.Time
}

// faults says how the fake misbehaves. With the zero value it is healthy.
type faults struct {
	metadataErr error
	adminErr    error
	logRangeErr error
	fetchErr    error
	commitErr   error
	produceErr  error

	produceDelay time.Duration
	// dropsRecords acknowledges records without storing them.
	dropsRecords bool
	// hidesRecords stores records without serving them, as when the high watermark is stuck.
	hidesRecords bool
}

// requests is what the fake was asked.
type requests struct {
	produces     []produceRequest
	commits      []string // The groups.
	topicChanges []topicChange
	closed       bool
}

type produceRequest struct {
	at      time.Duration
	address string
	acks    int
	timeout time.Duration
}

type topicChange struct {
	controller string
	existing   int
	assignment [][]int32
	settings   map[string]string
}

type fakeLog struct {
	start  int64
	values [][]byte
}

func (l *fakeLog) end() int64 {
	return l.start + int64(len(l.values))
}

func newFakeKafka(topology *cluster.Topology) *fakeKafka {
	return &fakeKafka{topology: topology, logs: map[int32]*fakeLog{}, started: time.Now()}
}

func (f *fakeKafka) setTopology(topology *cluster.Topology) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.topology = topology
}

func (f *fakeKafka) setFaults(faults faults) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = faults
}

// resetLog empties partition 0, and has it start at this offset.
func (f *fakeKafka) resetLog(start int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.logs[0] = &fakeLog{start: start}
}

// appendForeignRecord writes to partition 0 as another daemon would.
func (f *fakeKafka) appendForeignRecord() {
	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.log(0)
	log.values = append(log.values, []byte("foreign"))
}

func (f *fakeKafka) requests() requests {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.seen
}

// log is called with the lock held.
func (f *fakeKafka) log(partition int32) *fakeLog {
	if f.logs[partition] == nil {
		f.logs[partition] = &fakeLog{}
	}
	return f.logs[partition]
}

func (f *fakeKafka) Topology() *cluster.Topology {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.topology
}

func (f *fakeKafka) AnyBroker() (cluster.Broker, bool) {
	topology := f.Topology()
	if topology == nil {
		return cluster.Broker{}, false
	}
	return topology.LiveBrokers()[0], true
}

// Ping names the last live broker as the controller, where AnyBroker returns the first.
func (f *fakeKafka) Ping(context.Context, string) (kafka.Metadata, error) {
	f.mu.Lock()
	defer f.mu.Unlock()

	if f.faults.metadataErr != nil {
		return kafka.Metadata{}, f.faults.metadataErr
	}
	live := f.topology.LiveBrokers()
	return kafka.Metadata{Topology: f.topology, Controller: live[len(live)-1].ID}, nil
}

func (f *fakeKafka) TopicMetadata(ctx context.Context, address, _ string) (kafka.Metadata, error) {
	return f.Ping(ctx, address)
}

func (f *fakeKafka) CreateTopic(
	_ context.Context,
	controller, _ string,
	assignment [][]int32,
	settings map[string]string,
) error {
	return f.changeTopic(topicChange{controller: controller, assignment: assignment, settings: settings})
}

func (f *fakeKafka) AddPartitions(_ context.Context, controller, _ string, existing int, assignment [][]int32) error {
	return f.changeTopic(topicChange{controller: controller, existing: existing, assignment: assignment})
}

func (f *fakeKafka) changeTopic(change topicChange) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen.topicChanges = append(f.seen.topicChanges, change)
	return f.faults.adminErr
}

func (f *fakeKafka) Produce(
	ctx context.Context,
	address string,
	to cluster.TopicPartition,
	value []byte,
	acks int,
	timeout time.Duration,
) (maybe.Of[int64], error) {
	f.mu.Lock()
	request := produceRequest{at: time.Since(f.started), address: address, acks: acks, timeout: timeout}
	f.seen.produces = append(f.seen.produces, request)
	faults := f.faults
	f.mu.Unlock()

	ctx, cancel := context.WithTimeoutCause(ctx, timeout, sarama.ErrRequestTimedOut)
	defer cancel()
	if !wait.For(ctx, faults.produceDelay) {
		return maybe.Of[int64]{}, context.Cause(ctx)
	}
	if faults.produceErr != nil {
		return maybe.Of[int64]{}, faults.produceErr
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	log := f.log(to.Partition)
	offset := log.end()
	if !faults.dropsRecords {
		log.values = append(log.values, value)
	}
	return maybe.If(acks != 0, offset), nil
}

// Fetch returns one record at a time, so that a reader has to keep fetching.
func (f *fakeKafka) Fetch(
	_ context.Context,
	_ string,
	from cluster.TopicPartition,
	offset int64,
	_ time.Duration,
) ([][]byte, int64, error) {
	f.mu.Lock()
	defer f.mu.Unlock()

	log := f.log(from.Partition)
	switch {
	case f.faults.fetchErr != nil:
		return nil, offset, f.faults.fetchErr
	case offset < log.start || offset > log.end():
		return nil, offset, sarama.ErrOffsetOutOfRange
	case offset == log.end() || f.faults.hidesRecords:
		return nil, offset, nil
	default:
		return [][]byte{log.values[offset-log.start]}, offset + 1, nil
	}
}

func (f *fakeKafka) LogRanges(_ context.Context, _ string, queries []kafka.LogQuery) {
	f.mu.Lock()
	defer f.mu.Unlock()

	for i := range queries {
		query := &queries[i]
		log := f.log(query.Partition)
		query.Start = log.start
		query.End = log.end()
		query.Err = f.faults.logRangeErr
	}
}

func (f *fakeKafka) Commit(_ context.Context, _, group string, _ cluster.TopicPartition, _ int64) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen.commits = append(f.seen.commits, group)
	return f.faults.commitErr
}

func (f *fakeKafka) Retain(func(string) bool) {}

func (f *fakeKafka) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen.closed = true
}

// layout describes a cluster. A topic without partitions does not exist.
type layout struct {
	// racks has the rack of each live broker. They are numbered from 1, with the addresses "broker-1" and so on.
	racks   []string
	probe   []cluster.Partition
	probeID [16]byte
	offsets []cluster.Partition
}

func (l layout) topology() *cluster.Topology {
	var brokers []cluster.Broker
	for i, rack := range l.racks {
		id := int32(i + 1)
		brokers = append(brokers, cluster.Broker{ID: id, Address: fmt.Sprint("broker-", id), Rack: rack})
	}

	topics := []cluster.Topic{
		{Name: cluster.ProbeName, ID: l.probeID, Partitions: l.probe},
		{Name: cluster.OffsetsTopic, Partitions: l.offsets},
	}
	topics = slices.DeleteFunc(topics, func(topic cluster.Topic) bool { return len(topic.Partitions) == 0 })
	return cluster.NewTopology(brokers, topics)
}

// oneBroker returns a cluster of one broker, whose probe topic has this partition.
func oneBroker(partition cluster.Partition) *cluster.Topology {
	return layout{racks: []string{"a"}, probe: []cluster.Partition{partition}}.topology()
}

// inSync returns a partition that its first replica leads.
func inSync(replicas ...int32) cluster.Partition {
	return cluster.Partition{Leader: replicas[0], Replicas: replicas, ISR: replicas}
}

func offline(replicas ...int32) cluster.Partition {
	return cluster.Partition{Leader: cluster.NoLeader, Replicas: replicas}
}
