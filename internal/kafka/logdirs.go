package kafka

import (
	"cmp"
	"context"
	"fmt"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

const firstLogDirsVersionWithErrorCode = 3

// Disks is what one broker has on disk.
type Disks struct {
	Dirs     []cluster.LogDir
	Replicas []ReplicaSize
}

// ReplicaSize is the size of one replica.
type ReplicaSize struct {
	cluster.TopicPartition
	Bytes int64
}

// LogDirs returns a broker's directories, and the replicas in them. A directory that the broker
// could not describe is left out, and the error names it.
func (p *Pool) LogDirs(ctx context.Context, broker cluster.Broker) (Disks, error) {
	const api = "DescribeLogDirs"
	reply, err := ask(ctx, p, broker.Address, api, (*conn).DescribeLogDirs, &sarama.DescribeLogDirsRequest{Version: 4})
	if err != nil {
		return Disks{}, err
	}
	if reply.Version < firstLogDirsVersionWithErrorCode && len(reply.LogDirs) == 0 {
		reply.ErrorCode = sarama.ErrClusterAuthorizationFailed // Older brokers deny by listing nothing.
	}

	disks := Disks{Replicas: make([]ReplicaSize, 0, countReplicas(reply))}
	var unreadable error
	for _, found := range reply.LogDirs {
		offline := found.ErrorCode == sarama.ErrKafkaStorageError
		if err := asError(found.ErrorCode); err != nil && !offline {
			unreadable = fmt.Errorf("log dir %q: %w", found.Path, err)
			continue
		}

		hasVolume := found.TotalBytes > 0
		dir := cluster.LogDir{
			Broker:      broker.ID,
			Path:        found.Path,
			Offline:     offline,
			TotalBytes:  maybe.If(hasVolume, found.TotalBytes),
			UsableBytes: maybe.If(hasVolume, found.UsableBytes),
		}
		for _, topic := range found.Topics {
			for _, replica := range topic.Partitions {
				partition := cluster.TopicPartition{Topic: topic.Topic, Partition: replica.PartitionID}
				disks.Replicas = append(disks.Replicas, ReplicaSize{TopicPartition: partition, Bytes: replica.Size})
				dir.LogBytes += replica.Size
			}
		}
		disks.Dirs = append(disks.Dirs, dir)
	}
	return disks, describe(api, broker.Address, cmp.Or(asError(reply.ErrorCode), unreadable))
}

func countReplicas(reply *sarama.DescribeLogDirsResponse) int {
	count := 0
	for _, dir := range reply.LogDirs {
		for _, topic := range dir.Topics {
			count += len(topic.Partitions)
		}
	}
	return count
}
