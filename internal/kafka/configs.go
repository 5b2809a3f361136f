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
	"example.com/kafka-lookout/internal/maybe"
)

const (
	topicsPerConfigRequest = 2500

	minISRSetting          = "min.insync.replicas"
	uncleanElectionSetting = "unclean.leader.election.enable"
	cleanupSetting         = "cleanup.policy"
	retentionSetting       = "retention.ms"
	retentionBytesSetting  = "retention.bytes"
	tieredSetting          = "remote.storage.enable"

	// Some write "for ever" as the largest number, which no Duration holds.
	longestRetention = 100 * 365 * 24 * time.Hour
)

var topicSettings = []string{
	minISRSetting, uncleanElectionSetting, cleanupSetting, retentionSetting, retentionBytesSetting, tieredSetting,
}

// sourcesOfOneBroker are the origins of a value that other nodes need not share.
var sourcesOfOneBroker = []sarama.ConfigSource{
	sarama.SourceDynamicBroker, sarama.SourceStaticBroker, sarama.SourceDefault,
}

// ConfigQuery asks for one topic's settings.
type ConfigQuery struct {
	Topic  string
	Config maybe.Of[cluster.TopicConfig]
}

// TopicConfigs answers the queries in place, and returns the first error. A
// topic that is gone is not an error.
func (p *Pool) TopicConfigs(ctx context.Context, address string, queries []ConfigQuery) error {
	return inLanes(slices.Chunk(queries, topicsPerConfigRequest), func(chunk []ConfigQuery) error {
		return p.describeTopicConfigs(ctx, address, chunk)
	})
}

func (p *Pool) describeTopicConfigs(ctx context.Context, address string, queries []ConfigQuery) error {
	const api = "DescribeConfigs"
	request := &sarama.DescribeConfigsRequest{Version: 4}
	byTopic := make(map[string]*ConfigQuery, len(queries))
	for i, query := range queries {
		byTopic[query.Topic] = &queries[i]
		resource := &sarama.ConfigResource{Type: sarama.TopicResource, Name: query.Topic, ConfigNames: topicSettings}
		request.Resources = append(request.Resources, resource)
	}

	reply, err := ask(ctx, p, address, api, (*conn).DescribeConfigs, request)
	if err != nil {
		return err
	}

	var first error
	for _, resource := range reply.Resources {
		query := byTopic[resource.Name]
		if query == nil {
			continue
		}
		config, err := toTopicConfig(resource)
		query.Config = maybe.If(err == nil, config)
		if !TopicGone(err) {
			first = cmp.Or(first, about("topic", resource.Name, err))
		}
	}
	return describe(api, address, first)
}

func toTopicConfig(resource *sarama.ResourceResponse) (cluster.TopicConfig, error) {
	var config cluster.TopicConfig
	if err := asError(sarama.KError(resource.ErrorCode)); err != nil {
		return config, err
	}

	for _, entry := range resource.Configs {
		switch entry.Name {
		case minISRSetting:
			config.MinISR, _ = strconv.Atoi(entry.Value)
		case uncleanElectionSetting:
			config.UncleanElection, _ = strconv.ParseBool(entry.Value)
			config.UncleanInherited = slices.Contains(sourcesOfOneBroker, entry.Source)
		case cleanupSetting:
			config.Deletes = strings.Contains(entry.Value, "delete")
		case tieredSetting:
			config.Tiered, _ = strconv.ParseBool(entry.Value)
		case retentionSetting:
			millis, _ := strconv.ParseInt(entry.Value, 10, 64)
			if millis > 0 && millis < longestRetention.Milliseconds() {
				config.Retention = time.Duration(millis) * time.Millisecond
			}
		case retentionBytesSetting:
			limit, _ := strconv.ParseInt(entry.Value, 10, 64)
			config.RetentionBytes = max(limit, 0)
		}
	}

	if !config.Deletes {
		config.Retention = 0
		config.RetentionBytes = 0
	}
	if config.MinISR < 1 {
		return config, errors.New("the broker does not give " + minISRSetting)
	}
	return config, nil
}
