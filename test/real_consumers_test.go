//go:build e2e

package test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

const oneBroker = `
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
share.coordinator.state.topic.num.partitions=1
group.streams.initial.rebalance.delay.ms=0
auto.create.topics.enable=false
log.retention.check.interval.ms=500
log.initial.task.delay.ms=0
`

func TestRealConsumers(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: 1, Settings: oneBroker})
	playConsumerCases(t, k, map[string]func(consumerCase, *testing.T){"short-retention": consumerCase.shortRetention})

	daemon := harness.StartDaemon(t, k.Bootstrap(), "LOOKOUT_METADATA_INTERVAL=500ms", "LOOKOUT_OFFSETS_INTERVAL=200ms", harness.HastenedRules(t, 120))
	var wg sync.WaitGroup
	for _, kind := range []string{cluster.ClassicGroup, cluster.ConsumerGroup, cluster.ShareGroup, cluster.StreamsGroup} {
		wg.Go(func() { t.Run(kind, func(t *testing.T) { requireGroupAsToolsShowIt(t, k, daemon, kind) }) })
	}
	wg.Wait()
	t.Run("rebalancing", func(t *testing.T) { requireOnlyLastingRebalancesAlert(t, k, daemon) })
	t.Run("connect", func(t *testing.T) { requireConnectWorkersAreHarmless(t, k, daemon) })
	requireLintFree(t, daemon)
}

func (c consumerCase) shortRetention(t *testing.T) {
	c.create(t, map[string]string{"retention.ms": "24000"})
	c.Produce(c.name, 0, 40)
	harness.Until(t, "it warns", func() bool { return c.alerted(t, "KafkaConsumerNearDataLoss") })
	require.NoError(t, c.daemon.Scrape(t).Check(lagSum(c.name, c.name, 40), c.series("skipped_offsets_total")+" 0"))
	c.daemon.Await(t, lagSum(c.name, c.name, 0), c.series("skipped_offsets_total")+" 40")
}

// column returns the values under a heading, from the rows that start with the group's name.
func column(table, group, heading string) (values []string) {
	at := -1
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); slices.Contains(fields, heading) {
			at = slices.Index(fields, heading)
		} else if at >= 0 && len(fields) > at && fields[0] == group {
			values = append(values, fields[at])
		}
	}
	return values
}

func requireGroupAsToolsShowIt(t *testing.T, k *harness.Kafka, daemon *harness.Daemon, kind string) {
	c := consumerCase{scene{k, daemon}, "java-" + kind}
	k.CreateTopic(c.name, [][]int32{{1}}, nil)
	var member *harness.Process
	tool := "consumer.group.ConsumerGroupCommand"
	switch kind {
	case cluster.ShareGroup:
		tool = "consumer.group.ShareGroupCommand"
		member = harness.Start(t, kind, k.Tool("VerifiableShareConsumer", "--group-id", c.name, "--topic", c.name, "--offset-reset-strategy", "earliest", "--acknowledgement-mode", "sync"))
	case cluster.StreamsGroup:
		tool = "streams.StreamsGroupCommand"
		member = harness.Start(t, kind, k.Release.Java(t, "", "testdata/Member.java", k.Bootstrap(), c.name, "streams", t.TempDir()))
	default:
		member = k.Consume(c.name, kind, c.name)
	}
	defer member.Kill()
	k.Produce(c.name, 0, 10)
	daemon.Await(t, fmt.Sprintf(`kafka_topic_partition_current_offset{topic=%q,partition="0"} 10`, c.name))
	c.pass(t, 2)
	daemon.Await(t, lagSum(c.name, c.name, 0))
	// Frozen, it stays a member for its session, while its lag holds still.
	member.Signal(syscall.SIGSTOP)
	k.Produce(c.name, 0, 7)

	lag := column(harness.MustRun(t, k.Tool(tool, "--describe", "--group", c.name)), c.name, map[bool]string{true: "OFFSET-LAG", false: "LAG"}[kind == cluster.StreamsGroup])
	members := column(harness.MustRun(t, k.Tool(tool, "--describe", "--members", "--group", c.name)), c.name, "GROUP")
	require.Equal(t, []string{"7"}, lag)
	require.Len(t, members, 1)
	daemon.Await(t, c.series("lag_sum")+" "+lag[0], fmt.Sprintf("kafka_consumergroup_members{consumergroup=%q} %d", c.name, len(members)),
		fmt.Sprintf(`kafka_consumergroup_info{consumergroup=%q,type=%q,state="Stable",coordinator="1"} 1`, c.name, kind))
}

func requireOnlyLastingRebalancesAlert(t *testing.T, k *harness.Kafka, daemon *harness.Daemon) {
	slow, deployed := consumerCase{scene{k, daemon}, "slow"}, consumerCase{scene{k, daemon}, "deployed"}
	slow.create(t, nil)
	deployed.create(t, nil)
	leave, _ := k.Join(deployed.name, cluster.ClassicGroup, deployed.name)
	defer leave()
	harness.Start(t, "the slow member", k.Release.Java(t, "", "testdata/Member.java", k.Bootstrap(), slow.name, "slow"))
	harness.Until(t, "the slow group alerts", func() bool {
		require.False(t, deployed.alerted(t, "KafkaConsumerRebalancing"))
		return slow.alerted(t, "KafkaConsumerRebalancing")
	})
}

// Connect's workers use the group protocol with assignments in a format of their own.
func requireConnectWorkersAreHarmless(t *testing.T, k *harness.Kafka, daemon *harness.Daemon) {
	join := &kmsg.JoinGroupRequest{
		Group: "connect", ProtocolType: "connect", SessionTimeoutMillis: 60000, RebalanceTimeoutMillis: 1000,
		Protocols: []kmsg.JoinGroupRequestProtocol{{Name: "sessioned", Metadata: []byte{0, 2, 0xff}}},
	}
	k.Try(func(ctx context.Context) error {
		joined, err := join.RequestWith(ctx, k.Client)
		if err != nil {
			return err
		}
		if join.MemberID = joined.MemberID; joined.ErrorCode != 0 {
			return fmt.Errorf("error %d", joined.ErrorCode)
		}
		_, err = (&kmsg.SyncGroupRequest{
			Group: join.Group, Generation: joined.Generation, MemberID: joined.MemberID, ProtocolType: joined.ProtocolType, Protocol: joined.Protocol,
			GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{{MemberID: joined.MemberID, MemberAssignment: []byte("\x00\x02\x7f\xff\xff\xffnot a consumer's")}},
		}).RequestWith(ctx, k.Client)
		return err
	})
	metrics := daemon.Await(t, `kafka_consumergroup_info{consumergroup="connect",type="classic",state="Stable",coordinator="1"} 1`)
	assert.NoError(t, metrics.Check(`kafka_consumergroup_members{consumergroup="connect"} 1`, `kafka_lookout_poll_success{source="offsets"} 1`))
}
