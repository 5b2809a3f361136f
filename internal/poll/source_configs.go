package poll

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceConfigs names the topics' settings.
const SourceConfigs = "configs"

type configReader interface {
	TopicConfigs(ctx context.Context, address string, queries []kafka.ConfigQuery) error
}

// configSource reads every topic's settings when they are due. Woken between
// times, it reads only those that it lacks, so a new topic is soon judged.
type configSource struct {
	kafka     configReader
	interval  time.Duration
	brokers   *liveness
	allReadAt time.Time
	// missed holds the topics that the last poll could not read.
	missed map[string]bool
}

// configQueries holds what to ask each broker.
type configQueries map[int32][]kafka.ConfigQuery

func (s *configSource) schedule() schedule {
	return schedule{
		name:      SourceConfigs,
		interval:  s.interval,
		withdraw:  func(r *cluster.Readings) { r.Configs = nil },
		dueEarly:  func(before, after cluster.Readings) bool { return before.Topology != after.Topology },
		retrySoon: true,
	}
}

func (s *configSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	// The ticker may fire a little less than one interval after the last start.
	allDue := time.Since(s.allReadAt) >= s.interval*9/10
	if allDue {
		s.allReadAt = time.Now()
	}

	topology := known.Topology
	brokers := s.brokers.answering(topology)
	configs := make(map[string]cluster.TopicConfig, len(topology.Topics))
	queries := configQueries{}
	for i, topic := range topology.Topics {
		last := known.Configs.Topic(topic.Name)
		isKnown := last.Known && last.Value.TopicID == topic.ID
		if isKnown {
			// Settings seldom change, so they stand until they can be read again.
			configs[topic.Name] = last.Value
		}
		if isKnown && !allDue && !s.missed[topic.Name] {
			continue
		}
		// Defaults can differ between brokers, and the leader's are the ones in force.
		asked := topic.Partitions[0].Leader
		if !slices.ContainsFunc(brokers, func(b cluster.Broker) bool { return b.ID == asked }) {
			asked = brokers[i%len(brokers)].ID
		}
		queries[asked] = append(queries[asked], kafka.ConfigQuery{Topic: topic.Name})
	}

	err := s.ask(ctx, brokers, queries)
	s.missed = map[string]bool{}
	for _, batch := range queries {
		for _, query := range batch {
			if !query.Config.Known {
				s.missed[query.Topic] = true
				continue
			}
			config := query.Config.Value
			config.TopicID = topology.Topic(query.Topic).ID
			configs[query.Topic] = config
		}
	}

	if known.Configs != nil && maps.Equal(known.Configs.Topics, configs) {
		return known.Configs, err
	}
	return &cluster.Configs{Topics: configs}, err
}

// ask passes the batch of a broker that fails on to another. Otherwise a crash
// would hide min ISR for a whole interval, just when it matters.
func (s *configSource) ask(ctx context.Context, brokers []cluster.Broker, queries configQueries) error {
	firstTry, cancel := halfOf(ctx)
	defer cancel()

	var mu sync.Mutex
	var failed []int32
	err := s.brokers.askEach(firstTry, brokers, func(ctx context.Context, broker cluster.Broker) error {
		err := s.kafka.TopicConfigs(ctx, broker.Address, queries[broker.ID])
		if err != nil {
			mu.Lock()
			defer mu.Unlock()
			failed = append(failed, broker.ID)
		}
		return err
	})

	spare := slices.IndexFunc(brokers, func(b cluster.Broker) bool { return !slices.Contains(failed, b.ID) })
	if err == nil || spare < 0 || kafka.Denied(err) {
		return err
	}
	return s.brokers.ask(ctx, brokers[spare], func(ctx context.Context, broker cluster.Broker) error {
		for _, id := range failed {
			if err := s.kafka.TopicConfigs(ctx, broker.Address, queries[id]); err != nil {
				return err
			}
		}
		return nil
	})
}
