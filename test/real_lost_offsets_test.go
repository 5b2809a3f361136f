//go:build e2e

package test

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/positions"
	"example.com/kafka-lookout/test/harness"
)

// The names need quoting in a CSV file and in a shell.
const (
	classicReader = `pay, "ments" $HOME's`
	modernReader  = `-ledger; \ *`
	idleReader    = ` größe`
	deletedReader = "retired"

	// The readers start after so many records, so starting over would show.
	oldRecords = 1000
)

// The topic is first created with broker 3 as its only replica. Kafka creates it again by these settings.
const lossSettings = `
offsets.topic.num.partitions=2
offsets.topic.replication.factor=3
`

// positionLoss is a cluster whose consumers skip to the end when they lose their commits.
type positionLoss struct {
	*operators
	t        *testing.T
	stateDir string
	// runs holds each group's consumers so far. The last is the present one.
	runs map[string][]*harness.Process

	mu sync.Mutex
	// writtenAt has the time of each record after the old ones.
	writtenAt []time.Time
}

func TestRealLostOffsets(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{Settings: lossSettings})
	l := &positionLoss{
		operators: newOperators(t, k, nil),
		t:         t,
		stateDir:  harness.StateDir(t),
		runs:      map[string][]*harness.Process{},
	}
	l.env = append(l.env, l.stateDir, "LC_ALL=C")

	playRounds(t,
		round{"consumers run, and deleting a group raises nothing": l.prepare},
		round{"the only replica's disk is wiped": l.wipeDisk},
		round{"the topic is deleted and re-created": l.recreateTopic},
	)
}

func (l *positionLoss) prepare(t *testing.T) {
	l.CreateTopics(
		harness.NewTopic(cluster.OffsetsTopic, [][]int32{{3}, {3}}, map[string]string{"cleanup.policy": "compact"}),
		harness.NewTopic("orders", [][]int32{{1, 2}}, nil),
	)
	l.Produce("orders", 0, oldRecords)
	for _, group := range []string{classicReader, modernReader, idleReader, deletedReader} {
		l.Commit(group, "orders", 0, oldRecords)
	}
	harness.Every(l.t, 100*time.Millisecond, l.writeRecord)
	l.startDaemon()
	l.startConsumers(t)

	l.daemon.Await(t, currentOffset(deletedReader, oldRecords))
	l.DeleteGroup(deletedReader)
	l.daemon.Await(t, "nothing with "+deletedReader)
	l.daemon.Hold(t, "no kafka_consumergroup_offsets_lost")
}

func (l *positionLoss) wipeDisk(t *testing.T) {
	l.loseAndRestore(t, history.PartitionEmptied, func() {
		l.Kill(3)
		l.ReplaceDisk(3)
		l.Restart(3)
		l.follow(t, "KafkaPartitionsOffline", nil).repeat("--all-topic-partitions")
	})
}

func (l *positionLoss) recreateTopic(t *testing.T) {
	l.loseAndRestore(t, history.TopicRecreated, func() {
		l.Try(func(ctx context.Context) error {
			_, err := l.Admin.DeleteTopic(ctx, cluster.OffsetsTopic)
			return err
		})
		l.AwaitMetadata("the topic has three replicas", func(m *kmsg.MetadataResponse) bool {
			return slices.ContainsFunc(m.Topics, func(topic kmsg.MetadataResponseTopic) bool {
				isOffsets := *topic.Topic == cluster.OffsetsTopic && len(topic.Partitions) > 0
				return isOffsets && len(topic.Partitions[0].Replicas) == 3
			})
		})
	})
}

// loseAndRestore starts the daemon again only once the consumers have committed their new positions.
func (l *positionLoss) loseAndRestore(t *testing.T, cause history.LossCause, lose func()) {
	l.awaitSaved(t, l.end())
	l.daemon.Kill()
	killedAt := time.Now()
	lose()
	l.awaitCommits(t, l.end()+1)

	l.startDaemon()
	l.daemon.Await(
		t,
		offsetsLost(classicReader, cause),
		offsetsLost(modernReader, cause),
		offsetsLost(idleReader, cause),
	)
	operator := l.follow(t, "KafkaConsumerOffsetsLost", nil)
	operator.awaitFiring()
	steps := operator.offsets("--lost > offsets.csv", classicReader, modernReader, idleReader)
	assert.Contains(
		t,
		operator.shell(operator.command("--lost > offsets.csv")).Stderr,
		positions.Loss{Cause: cause}.Reason(),
	)

	l.stopConsumers(t)
	for _, command := range steps {
		assert.NotContains(t, operator.mustRun(command), "Error", command)
	}
	l.daemon.Await(t,
		"no kafka_consumergroup_offsets_lost",
		"no kafka_consumergroup_last_rewind_timestamp_seconds",
		currentOffset(idleReader, oldRecords),
	)
	operator.awaitEnded()

	l.startConsumers(t)
	for group, runs := range l.runs {
		l.assertResumed(t, group, runs, killedAt)
	}
}

func (l *positionLoss) assertResumed(t *testing.T, group string, runs []*harness.Process, killedAt time.Time) {
	var earlier []int64
	for _, run := range runs[:len(runs)-1] {
		earlier = append(earlier, offsetsRead(run)...)
	}
	resumed := offsetsRead(runs[len(runs)-1])
	require.NotEmpty(t, resumed, group)

	read := distinct(slices.Concat(earlier, resumed))
	assert.EqualValues(t, oldRecords, read[0], "%s started over", group)
	assert.Len(t, read, int(slices.Max(read)-oldRecords+1), "%s skipped records", group)

	l.mu.Lock()
	defer l.mu.Unlock()
	repeated := killedAt.Sub(l.writtenAt[resumed[0]-oldRecords])
	assert.Less(t, repeated, time.Minute, group)
	skipped := slices.Max(earlier) - oldRecords + 1 - int64(len(distinct(earlier)))
	t.Logf("%q had skipped %d records, and resumed %s before the daemon was killed", group, skipped, repeated)
}

func distinct(offsets []int64) []int64 { return slices.Compact(slices.Sorted(slices.Values(offsets))) }

// offsetsRead parses the events of Kafka's VerifiableConsumer.
func offsetsRead(consumer *harness.Process) []int64 {
	var offsets []int64
	for line := range strings.Lines(consumer.Output()) {
		var event struct {
			Name   string
			Offset int64
		}
		if json.Unmarshal([]byte(line), &event) == nil && event.Name == "record_data" {
			offsets = append(offsets, event.Offset)
		}
	}
	return offsets
}

func (l *positionLoss) writeRecord() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writtenAt = append(l.writtenAt, time.Now())
	l.Produce("orders", 0, 1)
}

func (l *positionLoss) end() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return oldRecords + int64(len(l.writtenAt))
}

func (l *positionLoss) startDaemon() { l.daemon = runbookDaemon(l.t, l.Kafka, l.stateDir) }

func (l *positionLoss) startConsumers(t *testing.T) {
	l.startConsumer(classicReader)
	l.startConsumer(modernReader)
	l.awaitCommits(t, l.end()+1)
}

func (l *positionLoss) startConsumer(group string) {
	protocol := map[string]string{classicReader: cluster.ClassicGroup, modernReader: cluster.ConsumerGroup}[group]
	tool := l.Tool("VerifiableConsumer", "--group-id="+group, "--group-protocol", protocol,
		"--topic", "orders", "--reset-policy", "latest", "--verbose")
	l.runs[group] = append(l.runs[group], harness.Start(l.t, "the consumer of "+group, tool))
}

func (l *positionLoss) stopConsumers(t *testing.T) {
	for _, runs := range l.runs {
		runs[len(runs)-1].Stop(t)
	}
}

// awaitCommits asks Kafka until both running groups have reached an offset. Like a service manager
// it starts a consumer again, as one of the consumer protocol ends when its group is not found.
func (l *positionLoss) awaitCommits(t *testing.T, offset int64) {
	for group := range l.runs {
		harness.Until(t, group+" commits", func() bool {
			if runs := l.runs[group]; runs[len(runs)-1].Exited() {
				l.startConsumer(group)
			}
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
			defer cancel()
			commits, _ := l.Admin.FetchOffsets(ctx, group)
			commit, _ := commits.Lookup("orders", 0)
			return commit.At >= offset
		})
	}
}

// awaitSaved waits until the state directory has both running groups past an offset.
func (l *positionLoss) awaitSaved(t *testing.T, offset int64) {
	for group := range l.runs {
		harness.Until(t, group+" is saved", func() bool {
			row := harness.Run(t, harness.Command([]string{l.stateDir}, "offsets", "--group", group)).Stdout
			saved, _ := strconv.ParseInt(strings.TrimSpace(row[strings.LastIndex(row, ",")+1:]), 10, 64)
			return saved > offset
		})
	}
}
