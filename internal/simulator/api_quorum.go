package simulator

import (
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const controllerID = 100

// describeQuorum reports one controller. It and the brokers that run are up to date.
func (c *Cluster) describeQuorum() kmsg.Response {
	now := time.Now().UnixMilli()
	upToDate := func(id int32) kmsg.DescribeQuorumResponseTopicPartitionReplicaState {
		return kmsg.DescribeQuorumResponseTopicPartitionReplicaState{
			ReplicaID:             id,
			LastFetchTimestamp:    now,
			LastCaughtUpTimestamp: now,
		}
	}

	quorum := kmsg.DescribeQuorumResponseTopicPartition{LeaderID: controllerID}
	quorum.CurrentVoters = append(quorum.CurrentVoters, upToDate(controllerID))
	for _, b := range c.brokers {
		if b.running() {
			quorum.Observers = append(quorum.Observers, upToDate(b.id))
		}
	}
	metadataLog := kmsg.DescribeQuorumResponseTopic{
		Topic:      "__cluster_metadata",
		Partitions: []kmsg.DescribeQuorumResponseTopicPartition{quorum},
	}
	return &kmsg.DescribeQuorumResponse{Topics: []kmsg.DescribeQuorumResponseTopic{metadataLog}}
}

// metadataOffset grows for as long as the controller lives, as an active one appends records even when idle.
func (c *Cluster) metadataOffset() int64 {
	if !c.controllerDown {
		c.lastMetadataOffset++
	}
	return c.lastMetadataOffset
}
