package kafka

import (
	"context"

	"github.com/IBM/sarama"

	"example.com/kafka-lookout/internal/cluster"
)

// LogDirs returns a broker's directories, and shows every replica's size to visit.
func (p *Pool) LogDirs(ctx context.Context, broker cluster.Broker, visit func(topic string, partition int32, bytes int64)) ([]cluster.LogDir, error) {
	const api = "DescribeLogDirs"
	reply, err := ask(ctx, p, broker.Address, api, (*conn).DescribeLogDirs, &sarama.DescribeLogDirsRequest{Version: 4})
	if err != nil {
		return nil, err
	}
	if reply.Version < 3 && len(reply.LogDirs) == 0 {
		reply.ErrorCode = sarama.ErrClusterAuthorizationFailed // Older brokers deny by listing nothing.
	}
	var dirs []cluster.LogDir
	for _, found := range reply.LogDirs {
		dir := cluster.LogDir{Broker: broker.ID, Path: found.Path, Offline: asError(found.ErrorCode) != nil, Total: found.TotalBytes, Usable: found.UsableBytes}
		if dir.Total <= 0 {
			dir.Total, dir.Usable = cluster.Unknown, cluster.Unknown
		}
		for _, topic := range found.Topics {
			for _, replica := range topic.Partitions {
				dir.Logs += replica.Size
				visit(topic.Topic, replica.PartitionID, replica.Size)
			}
		}
		dirs = append(dirs, dir)
	}
	return dirs, describe(api, broker.Address, asError(reply.ErrorCode))
}
