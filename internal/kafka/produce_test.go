package kafka

import (
	"net"
	"testing"
	"time"

	"github.com/IBM/sarama"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/security"
)

func produceOnce(t *testing.T, address string, acks int) (maybe.Of[int64], error) {
	pool := newTestPool(t, security.Settings{})
	to := cluster.TopicPartition{Topic: "orders", Partition: 2}
	return pool.Produce(t.Context(), address, to, []byte("value"), acks, time.Minute)
}

// produceBroker answers Produce with this code and offset.
func produceBroker(code sarama.KError, offset int64) scriptedBroker {
	partition := kmsg.ProduceResponseTopicPartition{Partition: 2, ErrorCode: int16(code), BaseOffset: offset}
	topic := kmsg.ProduceResponseTopic{Topic: "orders", Partitions: []kmsg.ProduceResponseTopicPartition{partition}}
	return scriptedBroker{answer: func(kmsg.Request) kmsg.Response {
		return &kmsg.ProduceResponse{Topics: []kmsg.ProduceResponseTopic{topic}}
	}}
}

func TestProduceReturnsTheOffsetIfItIsAcknowledged(t *testing.T) {
	address := produceBroker(sarama.ErrNoError, 0).start(t)

	offset, err := produceOnce(t, address, -1)
	require.NoError(t, err)
	assert.Equal(t, maybe.Known[int64](0), offset)

	offset, err = produceOnce(t, address, 0)
	require.NoError(t, err)
	assert.False(t, offset.Known)
}

func TestADeniedProduceNamesTheACL(t *testing.T) {
	offset, err := produceOnce(t, produceBroker(sarama.ErrTopicAuthorizationFailed, -1).start(t), -1)

	assert.ErrorContains(t, err, "(grant Write on topics)")
	assert.False(t, offset.Known)
}

func TestProduceSaysWhetherTheRequestWasSent(t *testing.T) {
	_, err := produceOnce(t, listenOnLoopback(t, func(net.Conn) {}), -1)
	assert.ErrorIs(t, err, ErrNotSent)
	assert.True(t, is[*ConnectError](err))

	_, err = produceOnce(t, scriptedBroker{}.start(t), -1)
	require.Error(t, err)
	assert.NotErrorIs(t, err, ErrNotSent)
}

func TestRecordsBeforeTheFetchedOffsetAreSkipped(t *testing.T) {
	batch := &sarama.RecordBatch{
		FirstOffset: 10,
		Records: []*sarama.Record{
			{OffsetDelta: 0, Value: []byte("a")},
			{OffsetDelta: 1, Value: []byte("b")},
			{OffsetDelta: 3, Value: []byte("c")},
		},
	}
	block := &sarama.FetchResponseBlock{RecordsSet: []*sarama.Records{{}, {RecordBatch: batch}}}

	values, next := recordValuesFrom(block, 11)

	assert.Equal(t, [][]byte{[]byte("b"), []byte("c")}, values)
	assert.EqualValues(t, 14, next)
}
