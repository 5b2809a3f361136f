//go:build e2e

package test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/internal/security"
	"example.com/kafka-lookout/test/harness"
)

// trio is three combined nodes. Only nodes 2 and 3 have unclean election as their default.
type trio struct{ *harness.Kafka }

// The cases share one cluster, which is slow to boot. A failure may leave it in any state, so it ends the run.
func TestRealCombinedNodes(t *testing.T) {
	k := trio{Kafka: harness.StartKafka(t, harness.KafkaOptions{
		Combined: true,
		BrokerSettings: func(id int32, _ string) string {
			return fmt.Sprint("unclean.leader.election.enable=", id != 1)
		},
	})}
	// With a min ISR of 1, no partition keeps the gate shut while a node is away.
	k.CreateTopic("ledger", replicated(3), map[string]string{"unclean.leader.election.enable": "false"})

	cases := []struct {
		name string
		run  func(*testing.T)
	}{
		{name: "a stopped follower", run: k.stoppedFollower},
		{name: "advice to lower min ISR", run: k.lowerMinISR},
		{name: "a frozen active controller", run: k.frozenController},
		{name: "the restart loop", run: k.restartLoop},
		{name: "a lost quorum", run: k.lostQuorum},
	}
	for _, c := range cases {
		if !t.Run(c.name, c.run) {
			return
		}
	}
}

func (k trio) gate(t *testing.T, node int32, flags ...string) gateResult {
	t.Helper()
	return runGate(t, k.Bootstrap(), append(flags, fmt.Sprint("--without-broker=", node))...)
}

func othersThan(node int32) []int32 {
	return slices.DeleteFunc([]int32{1, 2, 3}, func(id int32) bool { return id == node })
}

func isWhole(metadata *kmsg.MetadataResponse) bool {
	for _, topic := range metadata.Topics {
		for _, partition := range topic.Partitions {
			if len(partition.ISR) < len(partition.Replicas) {
				return false
			}
		}
	}
	return len(metadata.Brokers) == 3
}

// awaitWhole waits until every node is listed and in sync, and returns the active controller.
func (k trio) awaitWhole() int32 {
	k.AwaitMetadata("all is in sync", isWhole)

	request := &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{{
		Topic:      "__cluster_metadata",
		Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{Partition: 0}},
	}}}
	var leader int32
	k.Try(func(ctx context.Context) error {
		reply, err := request.RequestWith(ctx, k.Client)
		if err != nil {
			return err
		}
		if err := kerr.ErrorForCode(reply.ErrorCode); err != nil {
			return err
		}
		state := reply.Topics[0].Partitions[0]
		leader = state.LeaderID
		return kerr.ErrorForCode(state.ErrorCode)
	})
	return leader
}

// runRunbook runs those commands of a runbook that have a text, and returns how the last ended.
func (k trio) runRunbook(t *testing.T, alert, text string, node int32) harness.Result {
	t.Helper()
	runbook, _ := alerts.Runbook(alert)
	command := regexp.MustCompile(`(?m)^    .*` + text + `.*$`).Find(runbook)
	require.NotEmpty(t, command)

	filledIn := strings.NewReplacer("BROKER", k.Running(), "ID", fmt.Sprint(node)).Replace(string(command))
	return harness.Run(t, scriptOnPath(t, filledIn, k.Release.Scripts(t)))
}

func (k trio) stoppedFollower(t *testing.T) {
	followers := othersThan(k.awaitWhole())
	stopped := followers[0]
	next := followers[1]
	require.True(t, k.gate(t, next, "--wait=90s").Safe)

	k.Shutdown(stopped)
	atOnce := k.gate(t, next)
	assert.Equal(t, 2, atOnce.Code, atOnce.Stdout)
	assert.True(t, atOnce.StopsQuorum, atOnce.Stdout)
	assert.False(t, atOnce.Lasting, atOnce.Stdout)

	k.Launch(stopped)
	assert.False(t, k.gate(t, next).Safe)
	table := k.runRunbook(t, "KafkaQuorumAtRisk", "describe --replication", next)
	assert.Regexp(t, `Lag\s+LastFetchTimestamp`, table.Stdout, table.Stderr)

	waited := k.runRunbook(t, "KafkaQuorumAtRisk", "--wait", next)
	require.Zero(t, waited.Code, waited.Stdout)
	k.requireOthersAreWhole(t, next)

	two := k.gate(t, next, fmt.Sprint("--without-broker=", stopped), "--wait=1h")
	assert.True(t, two.StopsQuorum && two.Lasting, two.Stdout)
}

func (k trio) lowerMinISR(t *testing.T) {
	k.CreateTopic("strict", replicated(1), map[string]string{"min.insync.replicas": "3"})
	k.awaitWhole()
	gate := k.gate(t, 1, "--wait=1h")
	require.True(t, gate.Lasting, gate.Stdout)

	harness.MustRun(t, scriptOnPath(t, gate.Next[0].Commands[0], k.Release.Scripts(t)))
	harness.Until(t, "the gate opens", func() bool { return k.gate(t, 1).Safe })
	k.DeleteTopic("strict")
}

// requireIdleLogAdvances guards what tells a working quorum from a dead one when no broker can ask it.
func (k trio) requireIdleLogAdvances(t *testing.T) {
	pool := kafka.NewClient(security.Settings{}).NewPool()
	defer pool.Close()
	first, err := pool.MetadataOffset(t.Context(), k.Address(1))
	require.NoError(t, err)

	harness.Until(t, "the metadata log advances", func() bool {
		offset, err := pool.MetadataOffset(t.Context(), k.Address(1))
		return err == nil && offset > first+1
	})
}

func (k trio) frozenController(t *testing.T) {
	frozen := k.awaitWhole()
	k.requireIdleLogAdvances(t)
	daemon := hastyDaemon(t, k.Bootstrap())
	daemon.Await(t, "kafka_quorum_available 1", "kafka_quorum_spare_voters 1")

	k.Freeze(frozen)
	atOnce := k.gate(t, othersThan(frozen)[0])
	assert.False(t, atOnce.Safe, atOnce.Stdout)

	// Only a successor can fence it.
	k.AwaitFenced(frozen)
	daemon.Watch(t, "quorum", 2, func(metrics harness.Metrics) {
		require.Error(t, metrics.Check("kafka_quorum_available 0"))
	})
	daemon.Await(t, "kafka_quorum_available 1")
	k.Restart(frozen)
}

func (k trio) lostQuorum(t *testing.T) {
	k.awaitWhole()
	k.loseNodeOneAsPredicted(t)

	witness := hastyDaemon(t, k.Bootstrap())
	witness.Await(t, "kafka_quorum_available 1", "kafka_quorum_spare_voters 0")
	k.Kill(2)
	// If node 3 is the active controller, it answers for some seconds more.
	witness.Await(t, "kafka_quorum_available 0")
	latecomer := hastyDaemon(t, k.Bootstrap())

	diagnosis := k.runRunbook(t, "KafkaQuorumUnavailable", "kafka-lookout check", 0)
	assert.Equal(t, 2, diagnosis.Code)
	assert.Contains(t, diagnosis.Stdout, "[critical] KafkaQuorumUnavailable")
	assert.Regexp(t, `broker 2 \S+ is listed but does not answer`, diagnosis.Stdout)

	for _, daemon := range []*harness.Daemon{witness, latecomer} {
		daemon.AwaitFiring(t, "KafkaQuorumUnavailable")
		daemon.Await(t, "kafka_quorum_available 0", `kafka_broker_up{broker="2"} 1`)
		harness.Until(t, "the page counts one broker, and predicts no failover", func() bool {
			page := daemon.Get(t, "/")
			countsOne := strings.Contains(page, "<b>1 of 3</b> brokers up")
			return countsOne && strings.Contains(page, "no quorum, so no failover")
		})
	}

	k.Launch(2)
	latecomer.Await(t, "kafka_quorum_available 1", "kafka_quorum_voters 3")
	status := k.runRunbook(t, "KafkaQuorumUnavailable", "describe --status", 0)
	assert.Regexp(t, `LeaderId:\s+[23]`, status.Stdout, status.Stderr)
}

// loseNodeOneAsPredicted kills the leader of a partition whose other replica is far behind. The leader's own
// default forbids an unclean election, but that of either controller that is left allows it.
func (k trio) loseNodeOneAsPredicted(t *testing.T) {
	k.CreateTopic("pair", [][]int32{{2, 1}}, map[string]string{"min.insync.replicas": "2"})
	k.CreateTopic("behind", [][]int32{{1}}, nil)
	k.Reassign("behind", 0, []int32{1, 3})

	want := []risk.TopicImpact{{Topic: "behind", Unclean: []int32{0}}, {Topic: "pair", Unwritable: []int32{0}}}
	harness.Retry(t, func() error {
		if gate := k.gate(t, 1); !assert.ObjectsAreEqual(want, gate.Topics) {
			return fmt.Errorf("another prediction: %s", gate.Stdout)
		}
		return nil
	})

	k.Kill(1)
	k.AwaitFenced(1)
	k.AwaitMetadata("3 leads what it lacks", func(metadata *kmsg.MetadataResponse) bool {
		return slices.ContainsFunc(metadata.Topics, func(topic kmsg.MetadataResponseTopic) bool {
			return *topic.Topic == "behind" && topic.Partitions[0].Leader == 3
		})
	})
	k.requireEligibleLeader(t, "pair", 1)
}

// requireEligibleLeader asks as the daemon does. A live one rejoins the ISR too soon for a prediction to be staged.
func (k trio) requireEligibleLeader(t *testing.T, topic string, want int32) {
	pool := kafka.NewClient(security.Settings{}).NewPool()
	defer pool.Close()
	metadata, err := pool.Metadata(t.Context(), k.Address(2), nil)
	require.NoError(t, err)

	eligible, err := pool.EligibleLeaders(t.Context(), k.Address(2), []string{"ledger", topic})
	require.NoError(t, err)
	assert.Equal(t, map[cluster.PartitionKey][]int32{{Topic: metadata.Topic(topic).Key()}: {want}}, eligible)
}
