package simulator

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

const volumeBytes = 1 << 50

// describeLogDirs reports one directory, which holds all of the broker's replicas.
func (c *Cluster) describeLogDirs(b *broker) kmsg.Response {
	dir := kmsg.DescribeLogDirsResponseDir{Dir: "/var/lib/kafka", TotalBytes: volumeBytes, UsableBytes: volumeBytes}
	for name, t := range c.topics {
		var held []kmsg.DescribeLogDirsResponseDirTopicPartition
		for number, p := range t.partitions {
			if !slices.Contains(p.replicas, b.id) {
				continue
			}
			size := (p.end - p.localStart()) * recordBytes
			held = append(held, kmsg.DescribeLogDirsResponseDirTopicPartition{Partition: int32(number), Size: size})
			dir.UsableBytes -= size
		}

		if len(held) > 0 {
			dir.Topics = append(dir.Topics, kmsg.DescribeLogDirsResponseDirTopic{Topic: name, Partitions: held})
		}
	}
	return &kmsg.DescribeLogDirsResponse{Dirs: []kmsg.DescribeLogDirsResponseDir{dir}}
}
