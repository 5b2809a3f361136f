package kafka

import (
	"context"

	"github.com/IBM/sarama"
)

// Kafka filters listings in silence, but denies a name outright, before it looks
// whether the name exists. So one that nobody uses shows whether we may see all.
const unusedName = "kafka-lookout-rights-check"

// CheckTopicACL returns a denial unless we may describe any topic.
func (p *Pool) CheckTopicACL(ctx context.Context, address string) error {
	const api = "Metadata"
	request := &sarama.MetadataRequest{Version: 11, Topics: []string{unusedName}}
	reply, err := ask(ctx, p, address, api, (*conn).GetMetadata, request)
	if err != nil {
		return err
	}
	if len(reply.Topics) > 0 && Denied(reply.Topics[0].Err) {
		return describe(api, address, reply.Topics[0].Err)
	}
	return nil
}

// CheckGroupACL returns a denial unless we may describe any group.
func (p *Pool) CheckGroupACL(ctx context.Context, address string) error {
	const api = "DescribeGroups"
	request := &sarama.DescribeGroupsRequest{Version: 5, Groups: []string{unusedName}}
	reply, err := ask(ctx, p, address, api, (*conn).DescribeGroups, request)
	if err != nil {
		return err
	}
	if len(reply.Groups) > 0 && Denied(reply.Groups[0].Err) {
		return describe(api, address, reply.Groups[0].Err)
	}
	return nil
}
