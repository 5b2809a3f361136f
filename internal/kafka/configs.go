package kafka

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	topicsPerConfigRequest = 2500

	minISRSetting          = "min.insync.replicas"
	uncleanElectionSetting = "unclean.leader.election.enable"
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
	settings := []string{minISRSetting, uncleanElectionSetting}
	return inLanes(slices.Chunk(queries, topicsPerConfigRequest), func(chunk []ConfigQuery) error {
		request := &sarama.DescribeConfigsRequest{Version: 4}
		byTopic := make(map[string]*ConfigQuery, len(chunk))
		for i, query := range chunk {
			byTopic[query.Topic] = &chunk[i]
			request.Resources = append(request.Resources,
				&sarama.ConfigResource{Type: sarama.TopicResource, Name: query.Topic, ConfigNames: settings})
		}
		var reply *sarama.DescribeConfigsResponse
		err := p.read(ctx, address, api, func(c *conn) (err error) {
			reply, err = c.DescribeConfigs(request)
			return err
		})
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
		}
	}
	if config.MinISR < 1 {
		return config, errors.New("the broker does not give " + minISRSetting)
	}
	return config, nil
}
