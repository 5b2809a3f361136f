package kafka

import (
	"context"

	"github.com/IBM/sarama"
)

// Kafka filters listings in silence, but denies a name outright, before it looks
// whether the name exists. So one that nobody uses shows whether we may see all.
const unusedName = "kafka-lookout-rights-check"

// CheckTopicRight returns a denial unless we may describe any topic.
func (p *Pool) CheckTopicRight(ctx context.Context, address string) error {
	reply, err := ask(ctx, p, address, "Metadata", (*conn).GetMetadata, &sarama.MetadataRequest{Version: 11, Topics: []string{unusedName}})
	if err == nil && len(reply.Topics) > 0 && Denied(reply.Topics[0].Err) {
		return describe("Metadata", address, reply.Topics[0].Err)
	}
	return err
}

// CheckGroupRight returns a denial unless we may describe any group.
func (p *Pool) CheckGroupRight(ctx context.Context, address string) error {
	reply, err := ask(ctx, p, address, "DescribeGroups", (*conn).DescribeGroups, &sarama.DescribeGroupsRequest{Version: 5, Groups: []string{unusedName}})
	if err == nil && len(reply.Groups) > 0 && Denied(reply.Groups[0].Err) {
		return describe("DescribeGroups", address, reply.Groups[0].Err)
	}
	return err
}
