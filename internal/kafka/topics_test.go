package kafka

import (
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/security"
)

func TestCreateTopicSendsItsSettingsAndAcceptsAnExistingTopic(t *testing.T) {
	requests := make(chan *kmsg.CreateTopicsRequest, 1)
	controller := scriptedBroker{answer: func(request kmsg.Request) kmsg.Response {
		requests <- request.(*kmsg.CreateTopicsRequest)
		outcome := kmsg.CreateTopicsResponseTopic{Topic: "orders", ErrorCode: int16(sarama.ErrTopicAlreadyExists)}
		return &kmsg.CreateTopicsResponse{Topics: []kmsg.CreateTopicsResponseTopic{outcome}}
	}}.start(t)
	pool := newTestPool(t, security.Settings{})

	settings := map[string]string{"cleanup.policy": "delete", "retention.ms": "1000"}
	require.NoError(t, pool.CreateTopic(t.Context(), controller, "orders", [][]int32{{2, 1}}, settings))

	request := <-requests
	sent := map[string]string{}
	for _, config := range request.Topics[0].Configs {
		sent[config.Name] = *config.Value
	}
	assert.Equal(t, settings, sent)
	assert.Equal(t, []int32{2, 1}, request.Topics[0].ReplicaAssignment[0].Replicas)
}

func TestAddPartitionsAcceptsThatSomebodyElseWasFirst(t *testing.T) {
	addPartitions := func(code sarama.KError) error {
		controller := scriptedBroker{answer: func(kmsg.Request) kmsg.Response {
			outcome := kmsg.CreatePartitionsResponseTopic{Topic: "orders", ErrorCode: int16(code)}
			return &kmsg.CreatePartitionsResponse{Topics: []kmsg.CreatePartitionsResponseTopic{outcome}}
		}}.start(t)
		pool := newTestPool(t, security.Settings{})
		return pool.AddPartitions(t.Context(), controller, "orders", 3, [][]int32{{4}})
	}

	assert.NoError(t, addPartitions(sarama.ErrInvalidPartitions))
	assert.ErrorContains(t, addPartitions(sarama.ErrTopicAuthorizationFailed), "(grant Alter on topics)")
}
