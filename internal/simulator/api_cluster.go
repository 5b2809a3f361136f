package simulator

import (
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	controllerID = 100
	recordBytes  = 100
	volumeBytes  = 1 << 50
)

func describeQuorum() kmsg.Response {
	return &kmsg.DescribeQuorumResponse{Topics: []kmsg.DescribeQuorumResponseTopic{{
		Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumResponseTopicPartition{{
			LeaderID:      controllerID,
			CurrentVoters: []kmsg.DescribeQuorumResponseTopicPartitionReplicaState{{ReplicaID: controllerID, LastFetchTimestamp: time.Now().UnixMilli()}},
		}},
	}}}
}

func (c *Cluster) describeLogDirs(b *broker) kmsg.Response {
	dir := kmsg.DescribeLogDirsResponseDir{Dir: "/var/lib/kafka", TotalBytes: volumeBytes, UsableBytes: volumeBytes}
	for name, t := range c.topics {
		var held []kmsg.DescribeLogDirsResponseDirTopicPartition
		for i, p := range t.partitions {
			if size := (p.end - p.start) * recordBytes; slices.Contains(p.replicas, b.id) {
				held, dir.UsableBytes = append(held, kmsg.DescribeLogDirsResponseDirTopicPartition{Partition: int32(i), Size: size}), dir.UsableBytes-size
			}
		}
		if held != nil {
			dir.Topics = append(dir.Topics, kmsg.DescribeLogDirsResponseDirTopic{Topic: name, Partitions: held})
		}
	}
	return &kmsg.DescribeLogDirsResponse{Dirs: []kmsg.DescribeLogDirsResponseDir{dir}}
}
