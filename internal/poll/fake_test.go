package poll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/modeltest"
)

// oneGroup has its coordinator on broker 1, and is 6 behind on a topic that broker 2 leads.
func oneGroup() *clustertest.Cluster {
	c := clustertest.New(3, 1,
		clustertest.Topic(cluster.OffsetsTopic, clustertest.InSync(1)),
		clustertest.Topic("t", clustertest.InSync(2, 3)),
	)
	c.SetLog("t", 0, 0, 10)
	c.Commit("g", "t", 0, 4)
	return c
}

// stateOf returns what is known after one poll.
func stateOf(c *clustertest.Cluster) state {
	w := modeltest.Watching(c)
	return state{Readings: w.Readings, memory: w.Memory}
}

func pollContext(t *testing.T) context.Context {
	ctx, cancel := withTimeout(t.Context(), 10*time.Second)
	t.Cleanup(cancel)
	return ctx
}

// errHang makes a request wait until it is given up on.
var errHang = errors.New("hang")

// fakeKafka answers from a cluster on paper.
type fakeKafka struct {
	cluster *clustertest.Cluster
	// faults holds the error of a request, such as "Ping kafka-1:9092".
	faults   map[string]error
	readable map[string]bool

	mu       sync.Mutex
	requests []string
}

func newFakeKafka(c *clustertest.Cluster) *fakeKafka {
	return &fakeKafka{cluster: c, faults: map[string]error{}}
}

func (k *fakeKafka) fail(api string, broker int32, err error) {
	k.faults[fmt.Sprintf("%s kafka-%d:9092", api, broker)] = err
}

func (k *fakeKafka) send(ctx context.Context, api, address string) error {
	request := api + " " + address
	k.mu.Lock()
	k.requests = append(k.requests, request)
	k.mu.Unlock()

	if errors.Is(k.faults[request], errHang) {
		<-ctx.Done()
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return k.faults[request]
}

func (k *fakeKafka) Ping(ctx context.Context, address string) (kafka.Metadata, error) {
	return kafka.Metadata{Topology: k.cluster.Metadata().Topology}, k.send(ctx, "Ping", address)
}

func (k *fakeKafka) Metadata(ctx context.Context, address string, _ *cluster.Topology) (kafka.Metadata, error) {
	return kafka.Metadata{Topology: k.cluster.Metadata().Topology}, k.send(ctx, "Metadata", address)
}

// Reassignments says that every partition asked about is adding broker 3.
func (k *fakeKafka) Reassignments(
	ctx context.Context, address, _ string, partitions map[string][]int32,
) (cluster.Reassignments, error) {
	reassignments := cluster.Reassignments{}
	for topic, numbers := range partitions {
		for _, number := range numbers {
			reassignments[cluster.TopicPartition{Topic: topic, Partition: number}] = []int32{3}
		}
	}
	return reassignments, k.send(ctx, "Reassignments", address)
}

func (k *fakeKafka) TopicConfigs(ctx context.Context, address string, queries []kafka.ConfigQuery) error {
	if len(queries) == 0 {
		return nil
	}
	err := k.send(ctx, "TopicConfigs", address)
	for i, query := range queries {
		queries[i].Config = maybe.If(err == nil, k.cluster.Configs[query.Topic])
	}
	return err
}

// ListGroups has every broker list every group.
func (k *fakeKafka) ListGroups(ctx context.Context, broker cluster.Broker) ([]cluster.Group, error) {
	if err := k.send(ctx, "ListGroups", broker.Address); err != nil {
		return nil, err
	}
	groups := k.cluster.Offsets().Groups.Listed
	for i := range groups {
		groups[i].Coordinator = broker.ID
	}
	slices.Reverse(groups)
	return groups, nil
}

func (k *fakeKafka) DescribeMembers(ctx context.Context, address string, _ []*cluster.Group) error {
	return k.send(ctx, "DescribeMembers", address)
}

func (k *fakeKafka) Commits(ctx context.Context, address string, queries []kafka.CommitQuery) {
	err := k.send(ctx, "Commits", address)
	for i, query := range queries {
		queries[i].Topics = k.cluster.Offsets().Commits[query.Group]
		queries[i].Err = err
	}
}

func (k *fakeKafka) answerLogs(ctx context.Context, api, address string, queries []kafka.LogQuery) {
	if len(queries) == 0 {
		return
	}
	err := k.send(ctx, api, address)
	for i, query := range queries {
		queries[i].Start = k.cluster.Logs[query.TopicPartition].Start
		queries[i].End = k.cluster.Logs[query.TopicPartition].End
		queries[i].Err = err
	}
}

func (k *fakeKafka) LogRanges(ctx context.Context, address string, queries []kafka.LogQuery) {
	k.answerLogs(ctx, "LogRanges", address, queries)
}

// LocalStarts says that the last two offsets are local.
func (k *fakeKafka) LocalStarts(ctx context.Context, address string, queries []kafka.LogQuery) {
	k.answerLogs(ctx, "LocalStarts", address, queries)
	for i := range queries {
		queries[i].Start = queries[i].End - 2
	}
}

func (k *fakeKafka) ReadableTopics(ctx context.Context, address string, _ []string) (map[string]bool, error) {
	return k.readable, k.send(ctx, "ReadableTopics", address)
}

// Batches finds a record at once.
func (k *fakeKafka) Batches(
	ctx context.Context, address string, queries []cluster.BatchQuery,
) ([]cluster.BatchAnswer, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	var answers []cluster.BatchAnswer
	for _, query := range queries {
		answers = append(answers, cluster.BatchAnswer{Query: query, Next: query.Offset, Content: cluster.Record})
	}
	return answers, k.send(ctx, "Batches", address)
}

func (k *fakeKafka) StableOffsets(ctx context.Context, address string, queries []kafka.LogQuery) {
	k.answerLogs(ctx, "StableOffsets", address, queries)
}

func (k *fakeKafka) ReplicaEnds(ctx context.Context, address string, queries []kafka.LogQuery) {
	k.answerLogs(ctx, "ReplicaEnds", address, queries)
}

// RecordTimes says that every record is older than asked for, but for the first.
func (k *fakeKafka) RecordTimes(
	ctx context.Context, address string, queries []cluster.TimeQuery,
) ([]cluster.TimeAnswer, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	if err := k.send(ctx, "RecordTimes", address); err != nil {
		return nil, err
	}
	answers := make([]cluster.TimeAnswer, len(queries))
	for i, query := range queries {
		answers[i] = cluster.TimeAnswer{Query: query, Found: query.From == 1, Timestamp: 1000}
	}
	return answers, nil
}

func (k *fakeKafka) CheckTopicACL(ctx context.Context, address string) error {
	return k.send(ctx, "CheckTopicACL", address)
}

func (k *fakeKafka) CheckGroupACL(ctx context.Context, address string) error {
	return k.send(ctx, "CheckGroupACL", address)
}

func (k *fakeKafka) Quorum(ctx context.Context, address string) (*cluster.Quorum, error) {
	return &cluster.Quorum{Leader: maybe.Known[int32](100)}, k.send(ctx, "Quorum", address)
}

func (k *fakeKafka) OffsetsRetention(ctx context.Context, broker cluster.Broker) (time.Duration, error) {
	return time.Hour, k.send(ctx, "OffsetsRetention", broker.Address)
}

// LogDirs gives every broker a replica of "t", of as many bytes as its ID.
func (k *fakeKafka) LogDirs(ctx context.Context, broker cluster.Broker) (kafka.Disks, error) {
	if err := k.send(ctx, "LogDirs", broker.Address); err != nil {
		return kafka.Disks{}, err
	}
	return kafka.Disks{
		Dirs: []cluster.LogDir{{Broker: broker.ID, Path: "/data"}},
		Replicas: []kafka.ReplicaSize{
			{TopicPartition: cluster.TopicPartition{Topic: "t"}, Bytes: int64(broker.ID)},
			{TopicPartition: cluster.TopicPartition{Topic: "deleted"}, Bytes: 100},
		},
	}, nil
}
