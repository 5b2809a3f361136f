package kafka

import (
	"context"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// Fetch v16 came with Kafka 3.7, as did the cap on min ISR, which has no flag of its own.
const firstFetchVersionWithCappedMinISR = 16

// Metadata is one broker's view of the cluster.
type Metadata struct {
	*cluster.Topology
	// Controller is the real one only under ZooKeeper. KRaft names any broker.
	Controller int32
	// UsesZooKeeper is set if the broker that answered lacks DescribeQuorum.
	UsesZooKeeper bool
}

// Ping asks for the broker list alone.
func (p *Pool) Ping(ctx context.Context, address string) (Metadata, error) {
	return p.metadata(ctx, address, []string{}, nil)
}

// Metadata asks for every topic. It names none, because naming a topic can create it.
// A topic that is as it was in the last topology, which may be nil, shares its partitions with it.
func (p *Pool) Metadata(ctx context.Context, address string, last *cluster.Topology) (Metadata, error) {
	return p.metadata(ctx, address, nil, last)
}

// TopicMetadata asks for one topic, without creating it. Do not name an internal
// one: through Kafka 2.7 that creates it regardless.
func (p *Pool) TopicMetadata(ctx context.Context, address, topic string) (Metadata, error) {
	return p.metadata(ctx, address, []string{topic}, nil)
}

func (p *Pool) metadata(
	ctx context.Context,
	address string,
	topics []string,
	last *cluster.Topology,
) (Metadata, error) {
	var metadata Metadata
	err := p.read(ctx, address, "Metadata", func(c *conn) error {
		reply, err := c.GetMetadata(&sarama.MetadataRequest{Version: 11, Topics: topics})
		if err != nil {
			return err
		}
		topology, err := toTopology(reply, last)
		if err != nil {
			return err
		}
		topology.CapsMinISR = c.maxVersions[kmsg.Fetch] >= firstFetchVersionWithCappedMinISR
		_, isKRaft := c.maxVersions[kmsg.DescribeQuorum]
		metadata = Metadata{Topology: topology, Controller: reply.ControllerID, UsesZooKeeper: !isKRaft}
		return nil
	})
	return metadata, err
}
