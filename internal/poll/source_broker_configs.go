package poll

import (
	"context"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// SourceBrokerConfigs names the cluster-wide settings.
const SourceBrokerConfigs = "broker_configs"

type brokerConfigReader interface {
	OffsetsRetention(ctx context.Context, broker cluster.Broker) (time.Duration, error)
}

type brokerConfigSource struct {
	kafka    brokerConfigReader
	interval time.Duration
	brokers  *liveness
}

func (s *brokerConfigSource) schedule() schedule {
	return schedule{
		name:      SourceBrokerConfigs,
		interval:  s.interval,
		withdraw:  func(r *cluster.Readings) { r.BrokerConfigs = nil },
		retrySoon: true,
	}
}

func (s *brokerConfigSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	configs := &cluster.BrokerConfigs{}
	err := s.brokers.askAny(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) error {
		retention, err := s.kafka.OffsetsRetention(ctx, broker)
		configs.OffsetsRetention = maybe.If(err == nil, retention)
		return err
	})
	return configs, err
}
