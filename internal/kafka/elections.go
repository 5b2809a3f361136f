package kafka

import (
	"context"
	"errors"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	// DescribeQuorum v2 came with Kafka 3.9, as did unclean election under KRaft, which has no flag of its own.
	firstQuorumVersionWithUncleanElection = 2
	// Brokers allow no more by default.
	partitionsPerPage = 2000
	mostPages         = 1000
)

// Controllers says what kind of controllers a cluster has.
type Controllers struct {
	KRaft bool
	// NeverUnclean is set if they ignore unclean.leader.election.enable.
	NeverUnclean bool
}

// Controllers sends no request on an open connection. For an API that it forwards, a broker offers
// only the versions that the active controller has too.
func (p *Pool) Controllers(ctx context.Context, address string) (Controllers, error) {
	c, err := p.takeOrConnect(ctx, address)
	if err != nil {
		return Controllers{}, describe("ApiVersions", address, err)
	}
	defer p.put(address, c)

	version, isKRaft := c.maxVersions[kmsg.DescribeQuorum]
	return Controllers{KRaft: isKRaft, NeverUnclean: isKRaft && version < firstQuorumVersionWithUncleanElection}, nil
}

// EligibleLeaders returns the eligible leader replicas of those partitions of the topics that have any.
func (p *Pool) EligibleLeaders(
	ctx context.Context, address string, topics []string,
) (map[cluster.PartitionKey][]int32, error) {
	const api = "DescribeTopicPartitions"
	request := &kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: partitionsPerPage}
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.DescribeTopicPartitionsRequestTopic{Topic: topic})
	}

	eligible := map[cluster.PartitionKey][]int32{}
	for range mostPages {
		reply, err := ask[kmsg.Request](
			ctx,
			p,
			address,
			api,
			exchangeRaw[*kmsg.DescribeTopicPartitionsResponse],
			request,
		)
		if err != nil {
			return nil, err
		}
		if err := addEligible(eligible, reply); err != nil {
			return nil, describe(api, address, err)
		}
		next := reply.NextCursor
		if next == nil {
			return eligible, nil
		}
		request.Cursor = &kmsg.DescribeTopicPartitionsRequestCursor{Topic: next.Topic, Partition: next.Partition}
	}
	return nil, describe(api, address, errors.New("the reply does not end"))
}

func addEligible(eligible map[cluster.PartitionKey][]int32, reply *kmsg.DescribeTopicPartitionsResponse) error {
	for _, topic := range reply.Topics {
		err := asError(sarama.KError(topic.ErrorCode))
		if topic.Topic == nil || TopicGone(err) {
			continue
		}
		if err != nil {
			return about("topic", *topic.Topic, err)
		}

		key := cluster.TopicKey{ID: topic.TopicID, Name: *topic.Topic}
		for _, partition := range topic.Partitions {
			if replicas := partition.EligibleLeaderReplicas; len(replicas) > 0 {
				eligible[cluster.PartitionKey{Topic: key, Partition: partition.Partition}] = replicas
			}
		}
	}
	return nil
}
