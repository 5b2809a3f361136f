package simulator

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// lookUp asks for an offset of the first partition of "orders".
func lookUp(c *Cluster, version int16, timestamp int64) kmsg.ListOffsetsResponseTopicPartition {
	topic := kmsg.ListOffsetsRequestTopic{
		Topic:      "orders",
		Partitions: []kmsg.ListOffsetsRequestTopicPartition{{Timestamp: timestamp}},
	}
	request := &kmsg.ListOffsetsRequest{Version: version, Topics: []kmsg.ListOffsetsRequestTopic{topic}}
	return c.listOffsets(c.brokers[1], request).(*kmsg.ListOffsetsResponse).Topics[0].Partitions[0]
}

func TestALookUpFindsTheFirstOffsetThatIsNoOlder(t *testing.T) {
	c := startWithOrders(t)
	for _, timestamp := range []int64{2000, 1000, 4000, 3000} {
		c.ProduceAt("orders", 0, 10, time.UnixMilli(timestamp))
	}
	c.DeleteRecords("orders", 0, 5)

	assert.EqualValues(t, 5, lookUp(c, 8, 1000).Offset)
	assert.EqualValues(t, 20, lookUp(c, 8, 3000).Offset)
	assert.EqualValues(t, noOffset, lookUp(c, 8, 4001).Offset)
	assert.EqualValues(t, 4000, lookUp(c, 8, maxTimestamp).Timestamp)
}

func TestReadsBelowTheLocalStartAreCounted(t *testing.T) {
	c := startWithOrders(t)
	c.ProduceAt("orders", 0, 10, time.UnixMilli(1000))
	c.ProduceAt("orders", 0, 3, time.UnixMilli(2000))
	c.Offload("orders", 0, 10)

	assert.EqualValues(t, 0, lookUp(c, 8, earliestTimestamp).Offset)
	assert.EqualValues(t, 10, lookUp(c, 8, earliestLocalTimestamp).Offset)
	assert.EqualValues(t, unsupportedVersion, lookUp(c, 7, earliestLocalTimestamp).ErrorCode)
	dirs := c.describeLogDirs(c.brokers[1]).(*kmsg.DescribeLogDirsResponse).Dirs
	assert.EqualValues(t, 3*recordBytes, dirs[0].Topics[0].Partitions[0].Size)

	lookUp(c, 8, 2000)
	fetchFrom(t, c, 1, fetchRequest(10))
	assert.Zero(t, c.RemoteReads())

	lookUp(c, 8, 1000)
	fetchFrom(t, c, 1, fetchRequest(9))
	assert.Equal(t, 2, c.RemoteReads())
}
