//go:build e2e

package test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/test/harness"
)

const upkeepSettings = oneBroker + shortOffsetsRetention + `
offsets.retention.check.interval.ms=1000
offsets.topic.num.partitions=1
log.cleaner.backoff.ms=500
`

// upkeep is one broker with two disks, and a second listener whose certificate is about to expire.
type upkeep struct {
	*operators
	secondDisk string
	authority  *harness.Certificate
	keyStore   string
	tlsAddress string
}

func followUpkeepRunbooks(t *testing.T) {
	u := &upkeep{
		secondDisk: filepath.Join(t.TempDir(), "disk"),
		authority:  harness.Issue(t, nil, "authority", 2*year),
		keyStore:   filepath.Join(t.TempDir(), "broker.pem"),
		tlsAddress: harness.FreeAddress(),
	}
	u.writeKeyStore(t, 24*time.Hour)
	k := harness.StartKafka(t, harness.KafkaOptions{
		Brokers:  1,
		Settings: upkeepSettings,
		BrokerSettings: func(_ int32, plainAddress string) string {
			return strings.Join([]string{
				"log.dirs=" + t.TempDir() + "," + u.secondDisk,
				"listeners=PLAINTEXT://" + plainAddress + ",SSL://" + u.tlsAddress,
				"listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL",
				"ssl.keystore.type=PEM",
				"ssl.keystore.location=" + u.keyStore,
			}, "\n")
		},
	})
	createOffsetsTopic(k, [][]int32{{1}})
	u.operators = newOperators(t, k, runbookDaemon(t, k))

	playRounds(t,
		round{
			"expired commits are put back": u.restoreExpiredCommits,
			"a share group is retired":     func(t *testing.T) { u.retireJavaGroup(t, cluster.ShareGroup) },
			"a streams group is retired":   func(t *testing.T) { u.retireJavaGroup(t, cluster.StreamsGroup) },
			"a certificate is renewed":     u.renewCertificate,
			"a topic is cut down":          u.shortenRetention,
			"compaction is turned on":      u.restoreCompaction,
		},
		round{"a disk is replaced": u.replaceDisk},
	)
	u.assertAllRan(t,
		"KafkaCertificateExpiring",
		"KafkaCompactionStalled",
		"KafkaConsumerOffsetsExpiring",
		"KafkaDiskFilling",
		"KafkaLogDirOffline",
	)
}

func (u *upkeep) restoreExpiredCommits(t *testing.T) {
	c := u.backlog(t, "expiring", nil)
	c.readOneAndLeave(t)

	// The alert leaves only 9 s of this retention, so the positions are saved ahead of it.
	operator := u.followFor(t, c, "KafkaConsumerOffsetsExpiring")
	assert.Equal(t, []string{"Classic"}, column(operator.run("kafka-groups.sh"), c.name, "TYPE"))
	operator.run("--export")
	operator.awaitFiring()

	committedAgain := time.Now()
	u.Commit(c.name, c.name, 0, 6)
	c.daemon.Await(t, "no "+c.series("current_offset_sum"))
	assert.Less(t, time.Since(committedAgain), time.Minute, "a commit does not restart a classic group's clock")
	operator.awaitEnded()

	saved := operator.savedOffsets()
	operator.values["URL"] = c.daemon.URL("")
	operator.offsets("--url", c.name)
	assert.Equal(t, saved[0], operator.savedOffsets()[0][1:], "the monitor has the same position")

	operator.run("--from-file")
	c.awaitCommit(t, 6)
}

// retireJavaGroup changes the commands as the runbooks say for share and streams groups.
func (u *upkeep) retireJavaGroup(t *testing.T, kind string) {
	c := realConsumerCase(u.Kafka, nil, kind).withNewDaemon(t)
	u.CreateTopic(c.name, [][]int32{{1}}, nil)
	u.Produce(c.name, 0, 10)
	member := startJavaMember(t, u.Kafka, kind, c.name)
	c.daemon.Await(t, lagSum(c.name, c.name, 0), c.inState("running"))
	member.Stop(t)
	u.Produce(c.name, 0, 10)

	changes := []string{"kafka-consumer-groups.sh", "kafka-" + kind + "-groups.sh"}
	if kind == cluster.StreamsGroup {
		changes = append(changes, "--topic", "--input-topic", "--all-topics", "--all-input-topics")
	}
	adapt := strings.NewReplacer(changes...).Replace

	operator := u.followFor(t, c, "KafkaConsumerStopped")
	operator.awaitFiring()
	operator.mustRun(adapt(operator.command("--members")))

	saving := u.followFor(t, c, "KafkaConsumerOffsetsExpiring")
	if kind == cluster.StreamsGroup {
		saving.mustRun(adapt(saving.command("--export")))
	}

	operator.mustRun(adapt(operator.command("--delete-offsets")))
	operator.awaitEnded()
	operator.mustRun(adapt(operator.command("--delete --group")))
	c.daemon.Await(t, fmt.Sprintf("no kafka_consumergroup_info{consumergroup=%q}", c.name))

	if kind == cluster.StreamsGroup {
		saving.run("--from-file")
		c.awaitCommit(t, 10)
	}
}

func (u *upkeep) writeKeyStore(t *testing.T, expiresIn time.Duration) {
	certificate := harness.Issue(t, u.authority, "broker", expiresIn)
	require.NoError(t, os.WriteFile(u.keyStore, []byte(certificate.KeyPEM+certificate.PEM), 0o600))
}

// A daemon keeps its connections for 15 minutes, so this asks `check`.
func (u *upkeep) renewCertificate(t *testing.T) {
	caFile := harness.WriteFile(t, "ca.pem", u.authority.PEM)
	env := []string{"LOOKOUT_TLS_CA_FILE=" + caFile, "LOOKOUT_GROUP_INCLUDE=none"}
	operator := u.follow(t, "KafkaCertificateExpiring", values{"ID": "1", "LISTENER": "ssl", "KEY_STORE": u.keyStore})
	u.writeKeyStore(t, year)
	require.Contains(t, checkCluster(t, u.tlsAddress, env).findings(), "warning "+operator.alert)

	operator.run("keystore.location")
	harness.Until(t, "the broker shows the new certificate", func() bool {
		result := checkCluster(t, u.tlsAddress, env)
		return result.Code != 3 && !slices.Contains(result.findings(), "warning "+operator.alert)
	})
}

// A test cannot fill the volume, so this checks only that the command frees the space.
func (u *upkeep) shortenRetention(t *testing.T) {
	c := u.backlog(t, "large", nil)
	size := fmt.Sprintf("kafka_topic_size_bytes{topic=%q}", c.name)
	harness.Until(t, "the topic has a size", func() bool { return c.daemon.Scrape(t)[size] > 0 })

	u.follow(t, "KafkaDiskFilling", values{"TOPIC": c.name, "MILLISECONDS": "60000"}).run("retention.ms")
	c.daemon.Await(t, size+" 0")
}

// The rule's 2 GB are 3 MB here, and a segment is 1 MiB.
func (u *upkeep) restoreCompaction(t *testing.T) {
	const partitions = 20
	u.Configure(cluster.OffsetsTopic, "cleanup.policy", "delete")
	u.Configure(cluster.OffsetsTopic, "segment.bytes", "1048576")
	u.CreateTopic("busy", slices.Repeat([][]int32{{1}}, partitions), nil)

	commits := kadm.Offsets{}
	for partition := range int32(partitions) {
		commits.Add(kadm.Offset{Topic: "busy", Partition: partition, Metadata: strings.Repeat("x", 4000)})
	}
	for range 60 {
		u.Try(func(ctx context.Context) error { return u.Admin.CommitAllOffsets(ctx, "busy", commits) })
	}

	operator := u.follow(t, "KafkaCompactionStalled", values{"TOPIC": cluster.OffsetsTopic})
	rules := strings.Replace(pacedRulesText(600), "> 2e9", "> 3e6", 1)
	operator.daemon = runbookDaemon(t, u.Kafka, rulesVariable(t, rules))
	operator.awaitFiring()
	operator.run("cleanup.policy")
	operator.awaitEnded()
}

func (u *upkeep) replaceDisk(t *testing.T) {
	// With a file in the directory's place, the broker's next checkpoint fails.
	require.NoError(t, os.Rename(u.secondDisk, u.secondDisk+".failed"))
	require.NoError(t, os.WriteFile(u.secondDisk, nil, 0o600))

	operator := u.follow(t, "KafkaLogDirOffline", values{"ID": "1", "SERVER_PROPERTIES": u.ConfigFile(1)})
	operator.awaitFiring()
	assert.Contains(t, operator.shell(operator.command("--without-broker")).Stdout, "NOT SAFE")
	operator.values["CLUSTER_ID"] = strings.TrimSpace(strings.TrimPrefix(operator.run("cluster-id"), "Cluster ID:"))

	u.Shutdown(1)
	require.NoError(t, os.Remove(u.secondDisk))
	require.NoError(t, os.Mkdir(u.secondDisk, 0o700))
	operator.run("format")
	u.Restart(1)
	u.daemon.Await(t, fmt.Sprintf(`kafka_log_dir_offline{broker="1",path=%q} 0`, u.secondDisk))
	operator.awaitEnded()

	// This topic has partitions on both disks.
	u.follow(t, "KafkaPartitionsOffline", nil).repeat("--all-topic-partitions")
	u.daemon.Await(t, offlinePartitions("busy", 0))
}
