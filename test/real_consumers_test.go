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
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/simulator"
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

// Kafka looks for expired commits only every 10 minutes, so none goes during the test.
const shortOffsetsRetention = "offsets.retention.minutes=1\n"

func TestRealConsumers(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: 1, Settings: oneBroker + shortOffsetsRetention})
	createOffsetsTopic(k, simulator.Spread(50, 1, 1, 0))

	// This one waits for most of a minute, so it runs beside all the rest.
	var expiring sync.WaitGroup
	defer expiring.Wait()
	expiring.Go(func() { t.Run("expiring", realConsumerCase(k, nil, "expiring").commitExpiresByGroupType) })

	playConsumerCases(t, k, map[string]func(consumerCase, *testing.T){
		"short-retention": consumerCase.shortRetention,
		"expires-at-once": consumerCase.expiresSoonAfterArrival,
		"restarted":       consumerCase.stallOutlastsRestart,
	})

	daemon := harness.StartDaemon(t, k.Bootstrap(),
		"LOOKOUT_METADATA_INTERVAL=500ms",
		"LOOKOUT_OFFSETS_INTERVAL=200ms",
		"KAFKA_LOOKOUT_TEST_HASTE=75",
		harness.HastenedRules(t, 120),
	)

	var wg sync.WaitGroup
	kinds := []string{cluster.ClassicGroup, cluster.ConsumerGroup, cluster.ShareGroup, cluster.StreamsGroup}
	for _, kind := range kinds {
		wg.Go(func() {
			t.Run(kind, func(t *testing.T) { requireGroupAsToolsShowIt(t, k, daemon, kind) })
		})
	}
	wg.Wait()

	t.Run("rebalancing", func(t *testing.T) { requireOnlyLastingRebalancesAlert(t, k, daemon) })
	t.Run("connect", func(t *testing.T) { requireConnectWorkersAreHarmless(t, k, daemon) })
	requireLintFree(t, daemon)
}

func realConsumerCase(k *harness.Kafka, daemon *harness.Daemon, name string) consumerCase {
	return consumerCase{scene: scene{Stage: k, daemon: daemon}, name: name}
}

func (c consumerCase) shortRetention(t *testing.T) {
	c.create(t, map[string]string{"retention.ms": "24000"})
	c.join(t)
	c.Produce(c.name, 0, 40)

	// The warning comes while every record is still there.
	harness.Until(t, "it warns", func() bool { return c.alerted(t, "KafkaConsumerNearDataLoss") })
	require.NoError(t, c.scrape(t).Check(lagSum(c.name, c.name, 40), c.series("skipped_offsets_total")+" 0"))

	c.daemon.Await(t, lagSum(c.name, c.name, 0), c.series("skipped_offsets_total")+" 40")
}

func (c consumerCase) expiresSoonAfterArrival(t *testing.T) {
	c.produceExpiringIn(t, 25*time.Second)
	c.requireLoss(t, 40)
}

func (c consumerCase) stallOutlastsRestart(t *testing.T) {
	stamped := c.leaveOneOldRecord(t)
	alertmanager := harness.StartAlertmanager(t, 300)
	push := "LOOKOUT_ALERTMANAGER_URLS=http://" + alertmanager.Address

	first := c.withNewDaemon(t, push, harness.Haste(60), pacedRules(t, 60))
	alertmanager.Await(t, "tickets", "firing", "KafkaConsumerStalled")
	require.Zero(t, first.daemon.Stop(t))

	// This one could not fire for 40 s by itself. It sees the stall after 3 s, and would resolve it after 8.
	second := c.withNewDaemon(t, push, harness.Haste(15), pacedRules(t, 15))
	second.requireLagSeconds(t, 0, stamped)
	second.awaitAlert(t, "KafkaConsumerStalled")
	second.watch(t, 20, func(harness.Metrics) {
		require.True(t, second.alerted(t, "KafkaConsumerStalled"))
	})
	_, _, resolved := alertmanager.Find("tickets", "resolved", "KafkaConsumerStalled")
	assert.False(t, resolved)
}

// Two groups commit once, run for most of the offsets retention, and stop.
func (c consumerCase) commitExpiresByGroupType(t *testing.T) {
	c = c.withNewDaemon(t)
	classic := c
	classic.name = c.name + "-classic"
	c.CreateTopic(c.name, [][]int32{{1}}, nil)
	classicMember := c.AddMember(t, classic.name, cluster.ClassicGroup, c.name)
	classicMember.Commit(0, 0)
	member := c.AddMember(t, c.name, cluster.ConsumerGroup, c.name)
	member.Commit(0, 0)
	c.daemon.Await(t, lagSum(c.name, c.name, 0), lagSum(classic.name, c.name, 0))

	// The alert is due after 51 s. Commits do not expire while the group has members.
	due := time.Now().Add(53 * time.Second)
	harness.Until(t, "the commits are old", func() bool {
		require.Empty(t, c.alerts(t))
		return time.Now().After(due)
	})

	classicMember.Leave()
	member.Leave()
	left := time.Now()
	c.awaitAlert(t, "KafkaConsumerOffsetsExpiring")
	assert.Less(t, time.Since(left), 30*time.Second)
	classic.requireOnly(t, 3)
}

func requireGroupAsToolsShowIt(t *testing.T, k *harness.Kafka, daemon *harness.Daemon, kind string) {
	c := realConsumerCase(k, daemon, "java-"+kind)
	k.CreateTopic(c.name, [][]int32{{1}}, nil)
	member := startJavaMember(t, k, kind, c.name)
	defer member.Kill()

	k.Produce(c.name, 0, 10)
	daemon.Await(t, fmt.Sprintf(`kafka_topic_partition_current_offset{topic=%q,partition="0"} 10`, c.name))
	c.pass(t, 2)
	daemon.Await(t, lagSum(c.name, c.name, 0))

	// A frozen member stays in the group until its session times out, so its lag holds still.
	member.Signal(syscall.SIGSTOP)
	k.Produce(c.name, 0, 7)

	tool, lagHeading := groupToolFor(kind)
	offsetsTable := harness.MustRun(t, k.Tool(tool, "--describe", "--group", c.name))
	membersTable := harness.MustRun(t, k.Tool(tool, "--describe", "--members", "--group", c.name))
	lag := column(offsetsTable, c.name, lagHeading)
	members := column(membersTable, c.name, "GROUP")
	require.Equal(t, []string{"7"}, lag)
	require.Len(t, members, 1)

	const info = `kafka_consumergroup_info{consumergroup=%q,type=%q,state="Stable",coordinator="1"} 1`
	daemon.Await(t,
		c.series("lag_sum")+" "+lag[0],
		fmt.Sprintf("kafka_consumergroup_members{consumergroup=%q} %d", c.name, len(members)),
		fmt.Sprintf(info, c.name, kind),
	)

	member.Signal(syscall.SIGCONT)
	daemon.Await(t, lagSum(c.name, c.name, 0))
	c.pass(t, 10)
	member.Stop(t)
	c.requireOffsetsRetentionStart(t, kind)
}

// requireOffsetsRetentionStart takes a group that has stopped, some seconds after its last commit.
func (c consumerCase) requireOffsetsRetentionStart(t *testing.T, kind string) {
	ofGroup := fmt.Sprintf("{consumergroup=%q}", c.name)
	metrics := c.daemon.Await(t, c.inState("stopped"), "kafka_consumergroup_members"+ofGroup+" 0")
	emptySince := metrics["kafka_consumergroup_idle_since_timestamp_seconds"+ofGroup]
	start, expires := metrics["kafka_consumergroup_offsets_retention_start_timestamp_seconds"+ofGroup]

	require.Equal(t, kind != cluster.ShareGroup, expires)
	switch kind {
	case cluster.ClassicGroup:
		assert.Equal(t, emptySince, start)
	case cluster.ConsumerGroup, cluster.StreamsGroup:
		assert.Less(t, start, emptySince-1)
	}
}

// startJavaMember has Kafka's own client join a group, and read the topic of the same name.
func startJavaMember(t *testing.T, k *harness.Kafka, kind, name string) *harness.Process {
	switch kind {
	case cluster.ShareGroup:
		consumer := k.Tool("VerifiableShareConsumer",
			"--group-id", name,
			"--topic", name,
			"--offset-reset-strategy", "earliest",
			"--acknowledgement-mode", "sync",
		)
		return harness.Start(t, kind, consumer)
	case cluster.StreamsGroup:
		application := k.Release.Java(t, "", "testdata/Member.java", k.Bootstrap(), name, "streams", t.TempDir())
		return harness.Start(t, kind, application)
	default:
		return k.Consume(name, kind, name)
	}
}

// groupToolFor returns the tool that describes a type of group, and its heading for the lag.
func groupToolFor(kind string) (class, lagHeading string) {
	switch kind {
	case cluster.ShareGroup:
		return "consumer.group.ShareGroupCommand", "LAG"
	case cluster.StreamsGroup:
		return "streams.StreamsGroupCommand", "OFFSET-LAG"
	default:
		return "consumer.group.ConsumerGroupCommand", "LAG"
	}
}

// column returns the values under a heading, from the rows that start with the group's name.
func column(table, group, heading string) []string {
	var headings, values []string
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if slices.Contains(fields, heading) {
			headings = fields
			continue
		}

		index := slices.Index(headings, heading)
		if index >= 0 && index < len(fields) && fields[0] == group {
			values = append(values, fields[index])
		}
	}
	return values
}

func requireOnlyLastingRebalancesAlert(t *testing.T, k *harness.Kafka, daemon *harness.Daemon) {
	slow := realConsumerCase(k, daemon, "slow")
	deployed := realConsumerCase(k, daemon, "deployed")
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
	joinAsConnectWorker(k, "connect")

	const labels = `{consumergroup="connect",type="classic",state="Stable",coordinator="1"}`
	metrics := daemon.Await(t, "kafka_consumergroup_info"+labels+" 1")
	assert.NoError(t, metrics.Check(
		`kafka_consumergroup_members{consumergroup="connect"} 1`,
		`kafka_lookout_poll_success{source="offsets"} 1`,
	))
}

func joinAsConnectWorker(k *harness.Kafka, group string) {
	join := &kmsg.JoinGroupRequest{
		Group:                  group,
		ProtocolType:           "connect",
		SessionTimeoutMillis:   60000,
		RebalanceTimeoutMillis: 1000,
		Protocols:              []kmsg.JoinGroupRequestProtocol{{Name: "sessioned", Metadata: []byte{0, 2, 0xff}}},
	}
	k.Try(func(ctx context.Context) error {
		joined, err := join.RequestWith(ctx, k.Client)
		if err != nil {
			return err
		}
		// The first attempt is refused with the member ID that the next must carry.
		join.MemberID = joined.MemberID
		if joined.ErrorCode != 0 {
			return fmt.Errorf("error %d", joined.ErrorCode)
		}

		assignment := kmsg.SyncGroupRequestGroupAssignment{
			MemberID:         joined.MemberID,
			MemberAssignment: []byte("\x00\x02\x7f\xff\xff\xffnot a consumer's"),
		}
		syncGroup := &kmsg.SyncGroupRequest{
			Group:           group,
			Generation:      joined.Generation,
			MemberID:        joined.MemberID,
			ProtocolType:    joined.ProtocolType,
			Protocol:        joined.Protocol,
			GroupAssignment: []kmsg.SyncGroupRequestGroupAssignment{assignment},
		}
		_, err = syncGroup.RequestWith(ctx, k.Client)
		return err
	})
}
