package kafka

import (
	"io"
	"testing"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestADenialNamesTheMissingACL(t *testing.T) {
	const (
		onTopic   = sarama.ErrTopicAuthorizationFailed
		onGroup   = sarama.ErrGroupAuthorizationFailed
		onCluster = sarama.ErrClusterAuthorizationFailed
	)
	cases := []struct {
		api  string
		code sarama.KError
		want string
	}{
		{api: "Metadata", code: onTopic, want: "Describe on topics"},
		{api: "DescribeGroups", code: onGroup, want: "Describe on groups"},
		{api: "DescribeLogDirs", code: onCluster, want: "Describe on the cluster"},
		{api: "DescribeConfigs", code: onTopic, want: "DescribeConfigs on topics"},
		{api: "DescribeConfigs", code: onCluster, want: "DescribeConfigs on the cluster"},
		{api: "Produce", code: onTopic, want: "Write on topics"},
		{api: "Fetch", code: onTopic, want: "Read on topics"},
		{api: "OffsetCommit", code: onGroup, want: "Read on groups"},
		{api: "CreateTopics", code: onTopic, want: "Create on topics"},
		{api: "CreatePartitions", code: onTopic, want: "Alter on topics"},
	}
	for _, c := range cases {
		t.Run(c.api+" needs "+c.want, func(t *testing.T) {
			err := describe(c.api, "kafka:9092", c.code)

			var denial *DeniedError
			require.ErrorAs(t, err, &denial)
			assert.Equal(t, c.want, denial.Operation+" on "+string(denial.Resource))
			assert.EqualError(t, err, c.api+" to kafka:9092: "+c.code.Error()+" (grant "+c.want+")")
			assert.True(t, Denied(err))
			assert.True(t, Refused(err))
		})
	}
}

func TestOtherErrorsNameOnlyTheRequest(t *testing.T) {
	err := describe("Fetch", "kafka:9092", about("topic", "orders", io.EOF))

	assert.EqualError(t, err, `Fetch to kafka:9092: topic "orders": EOF`)
	assert.False(t, Denied(err))
	assert.False(t, Refused(err))
	assert.NoError(t, describe("Fetch", "kafka:9092", about("topic", "orders", asError(sarama.ErrNoError))))
}

func TestErrorsAreNamedAndRetriedAsInJava(t *testing.T) {
	cases := []struct {
		err       error
		name      string
		retriable bool
	}{
		{err: sarama.ErrNotEnoughReplicas, name: "NOT_ENOUGH_REPLICAS", retriable: true},
		{err: sarama.ErrRequestTimedOut, name: "REQUEST_TIMED_OUT", retriable: true},
		{err: io.EOF, name: "NETWORK_EXCEPTION", retriable: true},
		{err: sarama.ErrMessageSizeTooLarge, name: "MESSAGE_TOO_LARGE", retriable: false},
		{err: sarama.KError(30000), name: "UNKNOWN_SERVER_ERROR", retriable: false},
	}
	for _, c := range cases {
		err := describe("Produce", "kafka:9092", c.err)
		assert.Equal(t, c.name, ErrorName(err))
		assert.Equal(t, c.retriable, Retriable(err), c.name)
	}
}
