package kafka

import (
	"cmp"
	"context"
	"fmt"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

const (
	// Fetch names topics through this version, and Metadata has authorized operations from this one.
	lastFetchVersionByName           = 12
	firstMetadataVersionWithACLCheck = 8

	// A reply holds no more than this, or else one batch.
	batchReplyBytes = 4 << 20
	consumerReplica = -1
	noFetchSession  = -1
)

// ReadableTopics returns those of the topics that we may Read. A broker logs no denial for
// this question, as it would for a Fetch. Do not name an internal topic: see TopicMetadata.
func (p *Pool) ReadableTopics(ctx context.Context, address string, topics []string) (map[string]bool, error) {
	request := &sarama.MetadataRequest{Version: 11, Topics: topics, IncludeTopicAuthorizedOperations: true}
	reply, err := ask(ctx, p, address, "Metadata", (*conn).GetMetadata, request)
	if err != nil {
		return nil, err
	}

	readable := map[string]bool{}
	if reply.Version < firstMetadataVersionWithACLCheck {
		return readable, nil
	}
	for _, topic := range reply.Topics {
		mayRead := topic.TopicAuthorizedOperations&(1<<sarama.AclOperationRead) != 0
		readable[topic.Name] = mayRead && asError(topic.Err) == nil
	}
	return readable, nil
}

// Batches fetches the start of some backlogs, and returns the answers that it got.
// Only batch headers are read: no record is decompressed, decoded or kept.
func (p *Pool) Batches(
	ctx context.Context,
	address string,
	queries []cluster.BatchQuery,
) ([]cluster.BatchAnswer, error) {
	const api = "Fetch"
	if len(queries) == 0 {
		return nil, nil
	}
	reply, err := ask[kmsg.Request](ctx, p, address, api, exchangeRaw[*kmsg.FetchResponse], batchRequest(queries))
	if err != nil {
		return nil, err
	}

	unanswered := make(map[cluster.TopicPartition]cluster.BatchQuery, len(queries))
	for _, query := range queries {
		unanswered[cluster.TopicPartition{Topic: query.Topic.Name, Partition: query.Partition}] = query
	}

	var answers []cluster.BatchAnswer
	first := asError(sarama.KError(reply.ErrorCode))
	for _, topic := range reply.Topics {
		for _, partition := range topic.Partitions {
			name := cluster.TopicPartition{Topic: topic.Topic, Partition: partition.Partition}
			query, wasAsked := unanswered[name]
			delete(unanswered, name)

			err := asError(sarama.KError(partition.ErrorCode))
			switch {
			case !wasAsked, LeaderMoved(err), OutOfRange(err):
			case err != nil:
				first = cmp.Or(first, fmt.Errorf("partition %d of %q: %w", name.Partition, name.Topic, err))
			case query.Offset > partition.LastStableOffset:
				// A read_committed fetch shows nothing behind an open transaction.
			default:
				answers = append(answers, readHeaders(query, partition))
			}
		}
	}
	return answers, describe(api, address, first)
}

func batchRequest(queries []cluster.BatchQuery) *kmsg.FetchRequest {
	request := kmsg.NewPtrFetchRequest()
	request.Version = lastFetchVersionByName
	request.ReplicaID = consumerReplica
	request.SessionEpoch = noFetchSession
	request.IsolationLevel = int8(sarama.ReadCommitted)
	request.MaxBytes = batchReplyBytes

	topicIndex := map[string]int{}
	for _, query := range queries {
		i, exists := topicIndex[query.Topic.Name]
		if !exists {
			i = len(request.Topics)
			topicIndex[query.Topic.Name] = i
			request.Topics = append(request.Topics, kmsg.FetchRequestTopic{Topic: query.Topic.Name})
		}
		partition := kmsg.NewFetchRequestTopicPartition()
		partition.Partition = query.Partition
		partition.FetchOffset = query.Offset
		partition.PartitionMaxBytes = query.Bytes
		request.Topics[i].Partitions = append(request.Topics[i].Partitions, partition)
	}
	return request
}
