package test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// A frame starts with its length and the correlation ID.
const frameHeader = 8

var frameDamage = map[string]func([]byte) []byte{
	"truncated": func(frame []byte) []byte {
		frame = frame[:frameHeader+(len(frame)-frameHeader)/2]
		binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
		return frame
	},
	"oversized": func(frame []byte) []byte {
		return append([]byte{0x7f, 0xff, 0xff, 0xff}, frame[4:]...)
	},
	"huge counts": func(frame []byte) []byte {
		return append(frame[:frameHeader], slices.Repeat([]byte{0x7f}, len(frame)-frameHeader)...)
	},
	"nonsense": func(frame []byte) []byte {
		seed := [32]byte{byte(len(frame))}
		_, _ = rand.NewChaCha8(seed).Read(frame[frameHeader:])
		return frame
	},
}

// isPing reports whether a request only opens or checks a connection.
func isPing(request kmsg.Request) bool {
	if metadata, ok := request.(*kmsg.MetadataRequest); ok {
		return metadata.Topics != nil
	}
	return request.Key() == kmsg.ApiVersions.Int16()
}

func TestBadRepliesCostOnlyThatBroker(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Produce("orders", 1, 3)
	daemon := hastyDaemon(t, sim.Addresses()[0])
	fromOtherBroker := `kafka_topic_partition_current_offset{topic="orders",partition="1"} 3`
	daemon.Await(t, smallLag, fromOtherBroker)

	for name, damage := range frameDamage {
		sim.Intercept(func(exchange *simulator.Exchange) {
			// It still answers pings, so nothing else gives it away.
			if exchange.Broker == 1 && !isPing(exchange.Request) {
				exchange.Mangle = damage
			}
		})
		daemon.Await(t, `kafka_lookout_poll_success{source="offsets"} 0`, "no kafka_consumergroup_lag_sum")
		daemon.Watch(t, "offsets", 3, func(metrics harness.Metrics) {
			require.NoError(t, metrics.Check("kafka_up 1", fromOtherBroker), name)
			require.Less(t, metrics["go_memstats_heap_sys_bytes"], 100e6, name)
		})

		sim.Intercept(nil)
		daemon.Await(t, smallLag, `kafka_lookout_poll_success{source="offsets"} 1`)
	}
}

func TestTheQuorumAndTheDisks(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Configure("orders", map[string]string{"retention.bytes": "750"})
	sim.SetMembers("billing", cluster.ClassicGroup, 1, "orders")
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch reply := exchange.Reply.(type) {
		case *kmsg.DescribeQuorumResponse:
			now := time.Now().UnixMilli()
			reply.Topics[0].Partitions[0].CurrentVoters = []kmsg.DescribeQuorumResponseTopicPartitionReplicaState{
				{ReplicaID: 100, LogEndOffset: 900, LastFetchTimestamp: now},
				{ReplicaID: 101, LogEndOffset: 899, LastFetchTimestamp: now - 400},
				{ReplicaID: 102, LogEndOffset: 500, LastFetchTimestamp: now - 200000},
			}
		case *kmsg.DescribeLogDirsResponse:
			failed := kmsg.DescribeLogDirsResponseDir{Dir: "/failed", ErrorCode: kerr.KafkaStorageError.Code}
			reply.Dirs = append(reply.Dirs, failed)
		}
	})

	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t,
		"kafka_quorum_spare_voters 0",
		`kafka_quorum_voter_lag{voter="102"} 400`,
		`kafka_quorum_voter_up{voter="101"} 1`,
		`kafka_topic_size_bytes{topic="orders"} 3000`,
		`kafka_consumergroup_retention_used_ratio{consumergroup="billing",topic="orders"} 0.8`,
	)
	daemon.AwaitFiring(t, "KafkaQuorumAtRisk", "KafkaLogDirOffline", "KafkaConsumerNearDataLoss")
}
