package poll

import (
	"context"
	"maps"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// pollConfigs reads every topic's settings when they are due. Woken between
// times, it reads only those that it lacks, so a new topic is soon judged.
func (p *Poller) pollConfigs(ctx context.Context) error {
	known, err := p.recall()
	if err != nil {
		return err
	}
	// The ticker may fire a little less than one interval after the last start.
	all := time.Since(p.allConfigsReadAt) >= p.configs.interval*9/10
	if all {
		p.allConfigsReadAt = time.Now()
	}
	topology := known.Topology
	brokers := p.answering(topology)
	configs := make(map[string]cluster.TopicConfig, len(topology.Topics))
	queries := map[int32][]kafka.ConfigQuery{}
	for i, topic := range topology.Topics {
		if config, ok := known.Configs.Topic(topic.Name); ok && !all && config.TopicID == topic.ID {
			configs[topic.Name] = config
			continue
		}
		// Defaults can differ between brokers, and the leader's are the ones in force.
		asked := topic.Partitions[0].Leader
		if !slices.ContainsFunc(brokers, func(b cluster.Broker) bool { return b.ID == asked }) {
			asked = brokers[i%len(brokers)].ID
		}
		queries[asked] = append(queries[asked], kafka.ConfigQuery{Topic: topic.Name})
	}

	err = p.askForConfigs(ctx, brokers, queries)
	for _, batch := range queries {
		for _, query := range batch {
			if query.Found {
				query.Config.TopicID = topology.Topic(query.Topic).ID
				configs[query.Topic] = query.Config
			}
		}
	}
	p.publish(p.configs, func(state *cluster.State) {
		if state.Configs == nil || !maps.Equal(state.Configs.Topics, configs) {
			state.Configs = &cluster.Configs{Topics: configs}
		}
	})
	return err
}

// askForConfigs passes the batch of a broker that fails on to another. Otherwise
// a crash would hide min ISR for a whole interval, just when it matters.
func (p *Poller) askForConfigs(ctx context.Context, brokers []cluster.Broker, queries map[int32][]kafka.ConfigQuery) error {
	failed := make([]bool, len(brokers))
	firstTry, cancel := halfOf(ctx)
	defer cancel()
	err := p.eachBroker(firstTry, brokers, func(ctx context.Context, broker cluster.Broker) error {
		err := p.configs.pool.TopicConfigs(ctx, broker.Address, queries[broker.ID])
		failed[slices.Index(brokers, broker)] = err != nil
		return err
	})
	spare := slices.Index(failed, false)
	if err == nil || spare < 0 || kafka.Denied(err) {
		return err
	}
	return p.eachBroker(ctx, brokers[spare:spare+1], func(ctx context.Context, broker cluster.Broker) error {
		for i := range brokers {
			if failed[i] {
				if err := p.configs.pool.TopicConfigs(ctx, broker.Address, queries[brokers[i].ID]); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// answering returns the live brokers that did not fail their last ping, or all
// live ones if that leaves none.
func (p *Poller) answering(topology *cluster.Topology) []cluster.Broker {
	brokers := slices.DeleteFunc(topology.LiveBrokers(), func(b cluster.Broker) bool { return p.reach.alive(b.Address).Err() != nil })
	if len(brokers) == 0 {
		return topology.LiveBrokers()
	}
	return brokers
}

func (p *Poller) pollBrokerConfigs(ctx context.Context) error {
	known, err := p.recall()
	if err != nil {
		return err
	}
	var retention time.Duration
	err = p.askAnyBroker(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) (err error) {
		retention, err = p.brokerConfigs.pool.OffsetsRetention(ctx, broker)
		return err
	})
	p.publish(p.brokerConfigs, func(*cluster.State) {
		p.knownBrokerConfigs = keepIf(err == nil, &cluster.BrokerConfigs{OffsetsRetention: retention})
	})
	return err
}
