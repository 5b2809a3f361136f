package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	topicsPerConfigRequest = 2500

	minISRSetting          = "min.insync.replicas"
	uncleanElectionSetting = "unclean.leader.election.enable"
	cleanupSetting         = "cleanup.policy"
	retentionSetting       = "retention.ms"
	retentionBytesSetting  = "retention.bytes"

	// Some write "for ever" as the largest number, which no Duration holds.
	longestRetention = 100 * 365 * 24 * time.Hour
)

// ConfigQuery asks for one topic's settings.
type ConfigQuery struct {
	Topic string

	Config cluster.TopicConfig
	Found  bool
}

// TopicConfigs answers the queries in place, and returns the first error. A
// topic that is gone is not an error.
func (p *Pool) TopicConfigs(ctx context.Context, address string, queries []ConfigQuery) error {
	const api = "DescribeConfigs"
	settings := []string{minISRSetting, uncleanElectionSetting, cleanupSetting, retentionSetting, retentionBytesSetting}
	return inLanes(slices.Chunk(queries, topicsPerConfigRequest), func(chunk []ConfigQuery) error {
		request := &sarama.DescribeConfigsRequest{Version: 4}
		byTopic := make(map[string]*ConfigQuery, len(chunk))
		for i, query := range chunk {
			byTopic[query.Topic] = &chunk[i]
			request.Resources = append(request.Resources,
				&sarama.ConfigResource{Type: sarama.TopicResource, Name: query.Topic, ConfigNames: settings})
		}
		reply, err := ask(ctx, p, address, api, (*conn).DescribeConfigs, request)
		if err != nil {
			return err
		}
		var first error
		for _, resource := range reply.Resources {
			if query := byTopic[resource.Name]; query != nil {
				query.Config, err = toTopicConfig(resource)
				query.Found = err == nil
				if !TopicGone(err) {
					first = cmp.Or(first, about("topic", resource.Name, err))
				}
			}
		}
		return describe(api, address, first)
	})
}

func toTopicConfig(resource *sarama.ResourceResponse) (config cluster.TopicConfig, err error) {
	if err := asError(sarama.KError(resource.ErrorCode)); err != nil {
		return config, err
	}
	for _, entry := range resource.Configs {
		switch entry.Name {
		case minISRSetting:
			config.MinISR, _ = strconv.Atoi(entry.Value)
		case uncleanElectionSetting:
			config.UncleanElection, _ = strconv.ParseBool(entry.Value)
		case cleanupSetting:
			config.Deletes = strings.Contains(entry.Value, "delete")
		case retentionSetting:
			if millis, _ := strconv.ParseInt(entry.Value, 10, 64); millis > 0 && millis < longestRetention.Milliseconds() {
				config.Retention = time.Duration(millis) * time.Millisecond
			}
		case retentionBytesSetting:
			limit, _ := strconv.ParseInt(entry.Value, 10, 64)
			config.RetentionBytes = max(limit, 0)
		}
	}
	if !config.Deletes {
		config.Retention, config.RetentionBytes = 0, 0
	}
	if config.MinISR < 1 {
		return config, errors.New("the broker does not give " + minISRSetting)
	}
	return config, nil
}

// BrokerSettings returns those of the named settings that a broker has.
func (p *Pool) BrokerSettings(ctx context.Context, broker cluster.Broker, names ...string) (map[string]string, error) {
	const api = "DescribeConfigs"
	reply, err := ask(ctx, p, broker.Address, api, (*conn).DescribeConfigs, &sarama.DescribeConfigsRequest{
		Version: 4, Resources: []*sarama.ConfigResource{{Type: sarama.BrokerResource, Name: strconv.Itoa(int(broker.ID)), ConfigNames: names}},
	})
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, resource := range reply.Resources {
		err = cmp.Or(err, asError(sarama.KError(resource.ErrorCode)))
		for _, entry := range resource.Configs {
			settings[entry.Name] = entry.Value
		}
	}
	return settings, describe(api, broker.Address, err)
}

// FailureDetection returns how long a dead broker's session lasts. Under KRaft the
// controllers' value is the one in force; brokers show only their own copy.
func (p *Pool) FailureDetection(ctx context.Context, broker cluster.Broker) (time.Duration, error) {
	const roles, kraft, zooKeeper = "process.roles", "broker.session.timeout.ms", "zookeeper.session.timeout.ms"
	settings, err := p.BrokerSettings(ctx, broker, roles, kraft, zooKeeper)
	if err != nil {
		return 0, err
	}
	name := kraft
	if settings[roles] == "" && settings[zooKeeper] != "" {
		name = zooKeeper
	}
	millis, err := strconv.Atoi(settings[name])
	if err != nil {
		return 0, errors.New("the broker does not give " + name)
	}
	return time.Duration(millis) * time.Millisecond, nil
}

// OffsetsRetention returns how long an empty group keeps its commits.
func (p *Pool) OffsetsRetention(ctx context.Context, broker cluster.Broker) (time.Duration, error) {
	const name = "offsets.retention.minutes"
	settings, err := p.BrokerSettings(ctx, broker, name)
	if err != nil {
		return 0, err
	}
	minutes, err := strconv.ParseInt(settings[name], 10, 32)
	if err != nil {
		return 0, sarama.ErrUnsupportedVersion // A managed service keeps it to itself.
	}
	return time.Duration(min(minutes, int64(longestRetention/time.Minute))) * time.Minute, nil
}
