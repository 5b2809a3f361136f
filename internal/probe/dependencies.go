package probe

import (
	"context"
	"errors"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

// Cluster is what the daemon's polls know.
type Cluster interface {
	// Topology is nil while it is unknown.
	Topology() *cluster.Topology
	// AnyBroker returns a broker to send a request to, or false if none is known.
	AnyBroker() (cluster.Broker, bool)
}

// Kafka is the part of *kafka.Pool that the probe uses. The methods are documented there.
type Kafka interface {
	Ping(ctx context.Context, address string) (kafka.Metadata, error)
	TopicMetadata(ctx context.Context, address, topic string) (kafka.Metadata, error)

	CreateTopic(ctx context.Context, controller, name string, assignment [][]int32, settings map[string]string) error
	AddPartitions(ctx context.Context, controller, name string, existing int, assignment [][]int32) error

	Produce(
		ctx context.Context,
		address string,
		to cluster.TopicPartition,
		value []byte,
		acks int,
		timeout time.Duration,
	) (maybe.Of[int64], error)
	Fetch(
		ctx context.Context,
		address string,
		from cluster.TopicPartition,
		offset int64,
		maxWait time.Duration,
	) (values [][]byte, next int64, err error)
	LogRanges(ctx context.Context, address string, queries []kafka.LogQuery)
	Commit(ctx context.Context, address, group string, at cluster.TopicPartition, offset int64) error

	Retain(keep func(address string) bool)
	Close()
}

var _ Kafka = (*kafka.Pool)(nil)

var errNoBroker = errors.New("no broker answers")
