package kafka

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

const rolesSetting = "process.roles"

// FailureDetection returns how long a dead broker's session lasts. Under KRaft the
// controllers' value is the one in force; brokers show only their own copy.
func (p *Pool) FailureDetection(ctx context.Context, broker cluster.Broker) (time.Duration, error) {
	const (
		kraft     = "broker.session.timeout.ms"
		zooKeeper = "zookeeper.session.timeout.ms"
	)
	settings, err := p.brokerSettings(ctx, broker, rolesSetting, kraft, zooKeeper)
	if err != nil {
		return 0, err
	}

	name := kraft
	if settings[rolesSetting] == "" && settings[zooKeeper] != "" {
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
	settings, err := p.brokerSettings(ctx, broker, name)
	if err != nil {
		return 0, err
	}

	minutes, err := strconv.ParseInt(settings[name], 10, 32)
	if err != nil {
		return 0, sarama.ErrUnsupportedVersion // A managed service keeps it to itself.
	}
	return time.Duration(min(minutes, int64(longestRetention/time.Minute))) * time.Minute, nil
}

// UsesKRaft reports whether the broker's own settings say so.
func (p *Pool) UsesKRaft(ctx context.Context, broker cluster.Broker) (bool, error) {
	settings, err := p.brokerSettings(ctx, broker, rolesSetting)
	return settings[rolesSetting] != "", err
}

// UncleanDefault returns what the broker, as the active controller, would do for a topic without its own setting.
func (p *Pool) UncleanDefault(ctx context.Context, broker cluster.Broker) (maybe.Of[bool], error) {
	settings, err := p.brokerSettings(ctx, broker, uncleanElectionSetting)
	value, given := settings[uncleanElectionSetting]
	return maybe.If(given, strings.EqualFold(value, "true")), err
}

// brokerSettings returns those of the named settings that a broker has.
func (p *Pool) brokerSettings(ctx context.Context, broker cluster.Broker, names ...string) (map[string]string, error) {
	const api = "DescribeConfigs"
	resource := &sarama.ConfigResource{
		Type:        sarama.BrokerResource,
		Name:        strconv.Itoa(int(broker.ID)),
		ConfigNames: names,
	}
	request := &sarama.DescribeConfigsRequest{Version: 4, Resources: []*sarama.ConfigResource{resource}}
	reply, err := ask(ctx, p, broker.Address, api, (*conn).DescribeConfigs, request)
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
