package test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
	"golang.org/x/crypto/bcrypt"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

func requireQuiet(t *testing.T, daemon *harness.Daemon, allowed ...string) {
	t.Helper()
	daemon.Watch(t, "offsets", 10, func(harness.Metrics) {
		// The small cluster's group has a backlog, and stands still.
		require.Subset(t, append(allowed, "KafkaConsumerStalled"), daemon.Firing(t))
	})
}

func TestAServiceThatLacksAPIs(t *testing.T) {
	absent := [2]int16{-1, -1}
	sim := smallCluster(t, simulator.Options{Versions: map[kmsg.Key][2]int16{
		kmsg.DescribeLogDirs: absent, kmsg.DescribeQuorum: absent, kmsg.Metadata: {9, 12}, kmsg.ListOffsets: {6, 9}, kmsg.OffsetFetch: {7, 9},
	}})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag, `kafka_lookout_poll_supported{source="log_dirs"} 0`, `no kafka_lookout_poll_success{source="log_dirs"}`, "no kafka_quorum")
	requireQuiet(t, daemon)
}

func TestAServiceThatHidesInternalTopicsAndNeverAnswers(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch reply := exchange.Reply.(type) {
		case *kmsg.MetadataResponse:
			reply.Topics = slices.DeleteFunc(reply.Topics, func(topic kmsg.MetadataResponseTopic) bool { return topic.IsInternal })
		case *kmsg.DescribeLogDirsResponse, *kmsg.DescribeQuorumResponse:
			exchange.Reply = nil
		}
	})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, smallLag, "kafka_lookout_internal_topics_hidden 1", `kafka_lookout_poll_success{source="log_dirs"} 0`,
		`kafka_lookout_poll_success{source="quorum"} 0`, "no coordinator_available", "no kafka_quorum", "no halted_groups")
	requireQuiet(t, daemon, "KafkaLookoutBlind")
	assert.Equal(t, 3, sim.Requests(kmsg.DescribeLogDirs), "each request may be holding one of a broker's handlers")
	sim.DeleteGroup("billing")
	daemon.Await(t, "no billing")
}

func TestAServiceThatListsABrokerTwice(t *testing.T) {
	sim := smallCluster(t, simulator.Options{Versions: map[kmsg.Key][2]int16{kmsg.Metadata: {0, 5}}})
	editReplies(sim, func(_ int32, reply *kmsg.MetadataResponse) {
		twin := reply.Brokers[0]
		reply.Brokers[0].Host, twin.Host = "localhost", "LOCALHOST"
		reply.Brokers = append(reply.Brokers, twin)
	})
	assert.Len(t, hastyDaemon(t, sim.Bootstrap()).Await(t, smallLag, "kafka_brokers 3").Matching("kafka_broker_info"), 3)
}

func TestAServiceWithoutReplicas(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	daemon := hastyDaemon(t, sim.Bootstrap(), "LOOKOUT_REPLICATION_CHECKS=false")
	for leader := range int32(3) {
		for topic, partitions := range map[string]int32{"orders": 3, cluster.OffsetsTopic: 50} {
			for partition := range partitions {
				sim.Reassign(topic, partition, []int32{leader + 1})
			}
		}
		sim.FinishReassignments()
		daemon.Await(t, smallLag, fmt.Sprint(`kafka_topic_partition_leader{topic="orders",partition="0"} `, leader+1))
	}
	requireQuiet(t, daemon)
}

func TestEveryNodeIsReplacedBehindOneName(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	var target atomic.Value
	target.Store(sim.Addresses()[0])
	daemon := hastyDaemon(t, harness.Forward(t, func() string { return fmt.Sprint(target.Load()) }))
	daemon.Await(t, smallLag)
	for id := range int32(3) {
		require.NoError(t, sim.Move(id+1))
	}
	target.Store(sim.Addresses()[0])
	sim.Produce("orders", 0, 1)
	daemon.Await(t, lagSum("billing", "orders", 7), fmt.Sprintf(`kafka_broker_info{id="3",address=%q} 1`, sim.Addresses()[2]))
}

func TestBadRepliesCostOnlyThatBroker(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Produce("orders", 1, 3)
	daemon := hastyDaemon(t, sim.Addresses()[0])
	good := `kafka_topic_partition_current_offset{topic="orders",partition="1"} 3`
	daemon.Await(t, smallLag, good)
	const header = 8
	for name, mangle := range map[string]func([]byte) []byte{
		"truncated": func(frame []byte) []byte {
			frame = frame[:header+(len(frame)-header)/2]
			binary.BigEndian.PutUint32(frame, uint32(len(frame)-4))
			return frame
		},
		"oversized": func(frame []byte) []byte { return append([]byte{0x7f, 0xff, 0xff, 0xff}, frame[4:]...) },
		"huge counts": func(frame []byte) []byte {
			return append(frame[:header], slices.Repeat([]byte{0x7f}, len(frame)-header)...)
		},
		"nonsense": func(frame []byte) []byte {
			_, _ = rand.NewChaCha8([32]byte{byte(len(frame))}).Read(frame[header:])
			return frame
		},
	} {
		sim.Intercept(func(exchange *simulator.Exchange) {
			// It still answers pings, so nothing else gives it away.
			ping, _ := exchange.Request.(*kmsg.MetadataRequest)
			if exchange.Broker == 1 && exchange.Request.Key() != kmsg.ApiVersions.Int16() && (ping == nil || ping.Topics == nil) {
				exchange.Mangle = mangle
			}
		})
		daemon.Await(t, `kafka_lookout_poll_success{source="offsets"} 0`, "no kafka_consumergroup_lag_sum")
		daemon.Watch(t, "offsets", 3, func(metrics harness.Metrics) {
			require.NoError(t, metrics.Check("kafka_up 1", good), name)
			require.Less(t, metrics["go_memstats_heap_sys_bytes"], 100e6, name)
		})
		sim.Intercept(nil)
		daemon.Await(t, smallLag, `kafka_lookout_poll_success{source="offsets"} 1`)
	}
}

func TestTheQuorumAndTheDisks(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	sim.Configure("orders", map[string]string{"retention.bytes": "750"})
	sim.Intercept(func(exchange *simulator.Exchange) {
		switch reply := exchange.Reply.(type) {
		case *kmsg.DescribeQuorumResponse:
			now := time.Now().UnixMilli()
			reply.Topics[0].Partitions[0].CurrentVoters = []kmsg.DescribeQuorumResponseTopicPartitionReplicaState{
				{ReplicaID: 100, LogEndOffset: 900, LastFetchTimestamp: now}, {ReplicaID: 101, LogEndOffset: 899, LastFetchTimestamp: now - 400},
				{ReplicaID: 102, LogEndOffset: 500, LastFetchTimestamp: now - 200000},
			}
		case *kmsg.DescribeLogDirsResponse:
			reply.Dirs = append(reply.Dirs, kmsg.DescribeLogDirsResponseDir{Dir: "/failed", ErrorCode: kerr.KafkaStorageError.Code})
		}
	})
	daemon := hastyDaemon(t, sim.Bootstrap())
	daemon.Await(t, "kafka_quorum_spare_voters 0", `kafka_quorum_voter_lag{voter="102"} 400`, `kafka_quorum_voter_up{voter="101"} 1`,
		`kafka_topic_size_bytes{topic="orders"} 3000`, `kafka_consumergroup_retention_used_ratio{consumergroup="billing",topic="orders"} 0.8`)
	daemon.AwaitFiring(t, "KafkaQuorumAtRisk", "KafkaLogDirOffline", "KafkaConsumerNearDataLoss")
}

func TestSeveralClusters(t *testing.T) {
	prod, frozen := smallCluster(t, simulator.Options{}), harness.Simulate(t, simulator.Options{Brokers: 1})
	frozen.Freeze(1)
	env := []string{"LOOKOUT_CLUSTERS=eu-dr,prod", "LOOKOUT_PROD_BROKERS=" + prod.Bootstrap(), "LOOKOUT_EU_DR_BROKERS=" + frozen.Bootstrap()}
	daemon := hastyDaemon(t, "", env...)
	daemon.MetricsPath = "/metrics?cluster=prod"
	daemon.Await(t, smallLag)
	daemon.MetricsPath = "/metrics?cluster=eu-dr"
	daemon.Await(t, "kafka_up 0", "no orders")
	_, err := harness.Get(daemon.URL("/metrics"))
	require.ErrorContains(t, err, `["eu-dr" "prod"]`)
	assert.Contains(t, daemon.Get(t, "/"), `<a href="?cluster=prod">`)
	assert.Contains(t, daemon.Get(t, "/api/v1/targets"), fmt.Sprintf(`{"targets":[%q],"labels":{"__param_cluster":"prod","cluster":"prod"}}`, daemon.Address))
	harness.Until(t, "its alert has the label", func() bool {
		return strings.Contains(daemon.Get(t, "/api/v1/status?cluster=eu-dr"), `"alertname":"KafkaUnreachable","class":"outage","cluster":"eu-dr"`)
	})
	assert.Contains(t, harness.Run(t, harness.Command(env, "check", "--cluster=prod")).Stdout, "3 brokers")
}

func TestOurOwnPortTakesAPassword(t *testing.T) {
	sim := smallCluster(t, simulator.Options{})
	hash, err := bcrypt.GenerateFromPassword([]byte("secret"), bcrypt.MinCost)
	require.NoError(t, err)
	address := harness.FreeAddress()
	env := []string{"LOOKOUT_BROKERS=" + sim.Bootstrap(), "LOOKOUT_LISTEN_ADDRESS=" + address,
		"LOOKOUT_WEB_CONFIG_FILE=" + harness.WriteFile(t, "web.yml", "basic_auth_users: {me: "+string(hash)+"}")}
	assert.Equal(t, 1, harness.Run(t, harness.Command(env, "healthcheck")).Code)
	harness.Start(t, "kafka-lookout", harness.Command(env))
	harness.Retry(t, func() error { _, err := harness.Get("http://me:secret@" + address + "/metrics"); return err })
	_, err = harness.Get("http://" + address + "/metrics")
	require.ErrorContains(t, err, "401")
	assert.Zero(t, harness.Run(t, harness.Command(env, "healthcheck")).Code)
}
