//go:build e2e

package test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/test/harness"
)

const (
	lossBrokers = 5
	// Each layout is a topic with random replicas and a random min ISR.
	lossLayouts         = 24
	partitionsPerLayout = 4
	groupsPerLayout     = 3
)

// The truth is found without the daemon's logic: by writing to every partition
// and committing for every group, before and after the kill.
func TestRealLossPrediction(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{
		Brokers:  lossBrokers,
		Racks:    []string{"a", "b", "c"},
		Settings: "offsets.commit.timeout.ms=1500",
	})
	readers := createRandomLayouts(k)
	before := observeImpact(t, k, readers)
	require.Empty(t, before)

	// No broker comes back, so each round after the first starts from a cluster that is already degraded.
	rounds := []struct {
		flags []string
		lost  []int32
	}{
		{flags: []string{"--without-broker", "5"}, lost: []int32{5}},
		{flags: []string{"--without-broker", "2"}, lost: []int32{2}},
		{flags: []string{"--without-rack", "a"}, lost: []int32{1, 4}},
	}
	for _, round := range rounds {
		predicted := predictImpact(t, k, round.flags)

		for _, id := range round.lost {
			k.Kill(id)
		}
		for _, id := range round.lost {
			k.AwaitFenced(id)
		}

		after := observeImpact(t, k, readers)
		var caused []string
		for _, impact := range after {
			if !slices.Contains(before, impact) {
				caused = append(caused, impact)
			}
		}

		t.Logf("%s: %d partitions and groups predicted, %d hit", round.flags, len(predicted), len(caused))
		require.NotEmpty(t, caused)
		assert.ElementsMatch(t, caused, predicted, round.flags)
		before = after
	}
}

// partitionReader is a group that reads one partition.
type partitionReader struct {
	group     string
	topic     string
	partition int32
}

func createRandomLayouts(k *harness.Kafka) []partitionReader {
	var topics []kmsg.CreateTopicsRequestTopic
	var readers []partitionReader
	for seed := range lossLayouts {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		name := fmt.Sprint("layout-", seed)
		assignment := randomAssignment(random)
		settings := map[string]string{"min.insync.replicas": strconv.Itoa(1 + random.IntN(3))}
		topics = append(topics, harness.NewTopic(name, assignment, settings))

		for i := range groupsPerLayout {
			readers = append(readers, partitionReader{
				group:     fmt.Sprint(name, "-group-", i),
				topic:     name,
				partition: random.Int32N(partitionsPerLayout),
			})
		}
	}

	offsetsSettings := map[string]string{"cleanup.policy": "compact", "min.insync.replicas": "2"}
	k.CreateTopic(cluster.OffsetsTopic, variedOffsetsAssignment(), offsetsSettings)
	k.CreateTopics(topics...)
	for _, reader := range readers {
		k.Commit(reader.group, reader.topic, reader.partition, 0)
	}
	return readers
}

func randomAssignment(random *rand.Rand) [][]int32 {
	replicas := 1 + random.IntN(4)
	assignment := make([][]int32, partitionsPerLayout)
	for partition := range assignment {
		for _, i := range random.Perm(lossBrokers)[:replicas] {
			assignment[partition] = append(assignment[partition], int32(i+1))
		}
	}
	return assignment
}

// variedOffsetsAssignment puts three replicas on neighbouring brokers for five partitions, then on every second
// broker for the next five, and so on. That way every pair of brokers shares some partition.
func variedOffsetsAssignment() [][]int32 {
	assignment := make([][]int32, 50)
	for partition := range assignment {
		round := partition / lossBrokers
		step := 1 + round%2
		for replica := range 3 {
			id := (partition+replica*step)%lossBrokers + 1
			assignment[partition] = append(assignment[partition], int32(id))
		}
	}
	return assignment
}

// partitionImpact is how both the prediction and the observation describe a partition in trouble.
func partitionImpact(topic string, partition int32, state string) string {
	return fmt.Sprintf("%s/%d %s", topic, partition, state)
}

// predictImpact asks the check command what a loss would break.
func predictImpact(t *testing.T, k *harness.Kafka, flags []string) []string {
	var prediction struct {
		Topics       []risk.TopicImpact
		HaltedGroups []string `json:"halted_groups"`
		Unknown      []string
	}
	args := append([]string{"check", "--bootstrap-server", k.Bootstrap(), "--output", "json"}, flags...)
	harness.Retry(t, func() error {
		result := harness.Run(t, harness.Command(nil, args...))
		require.NoError(t, json.Unmarshal([]byte(result.Stdout), &prediction), result.Stderr)

		for _, unknown := range prediction.Unknown {
			// End offsets play no part in a prediction, and a leader elected under min ISR withholds them.
			if !strings.HasPrefix(unknown, "offsets: no offsets for") {
				return fmt.Errorf("could not tell: %s", prediction.Unknown)
			}
		}
		return nil
	})

	var impacts []string
	for _, topic := range prediction.Topics {
		for _, partition := range topic.Offline {
			impacts = append(impacts, partitionImpact(topic.Topic, partition, "offline"))
		}

		// Clients may not write to the offsets topic. Its halted groups show the impact instead.
		if topic.Topic == cluster.OffsetsTopic {
			continue
		}
		for _, partition := range topic.Unwritable {
			impacts = append(impacts, partitionImpact(topic.Topic, partition, "unwritable"))
		}
	}
	for _, group := range prediction.HaltedGroups {
		impacts = append(impacts, group+" halted")
	}
	return impacts
}

// observeImpact finds out what is broken by trying it.
func observeImpact(t *testing.T, k *harness.Kafka, readers []partitionReader) []string {
	metadata := k.AwaitMetadata("it answers", func(*kmsg.MetadataResponse) bool { return true })

	var impacts []string
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			if p.Leader < 0 {
				impacts = append(impacts, partitionImpact(*topic.Topic, p.Partition, "offline"))
				continue
			}
			if topic.IsInternal {
				continue
			}

			accepted := tryToWrite(k, topic, p)
			if !accepted {
				impacts = append(impacts, partitionImpact(*topic.Topic, p.Partition, "unwritable"))
			}
		}
	}

	// A commit that fails may take until its time-out, so the groups are tried side by side.
	canWork := make([]bool, len(readers))
	var wg sync.WaitGroup
	for i, reader := range readers {
		if slices.Contains(impacts, partitionImpact(reader.topic, reader.partition, "offline")) {
			continue
		}
		wg.Go(func() { canWork[i] = tryToCommit(t, k, metadata, reader) })
	}
	wg.Wait()

	for i, reader := range readers {
		if !canWork[i] {
			impacts = append(impacts, reader.group+" halted")
		}
	}
	return impacts
}

// tryToWrite reports whether a partition's leader accepts a record with acks=all.
func tryToWrite(k *harness.Kafka, topic kmsg.MetadataResponseTopic, p kmsg.MetadataResponseTopicPartition) bool {
	accepted := false
	k.Try(func(ctx context.Context) error {
		request := &kmsg.ProduceRequest{
			Acks:          -1,
			TimeoutMillis: 5000,
			Topics: []kmsg.ProduceRequestTopic{{
				Topic:      *topic.Topic,
				TopicID:    topic.TopicID,
				Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: p.Partition, Records: harness.OneRecord()}},
			}},
		}
		reply, err := request.RequestWith(ctx, k.Client.Broker(int(p.Leader)))
		if err != nil {
			return err
		}

		err = kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
		if errors.Is(err, kerr.NotEnoughReplicas) {
			return nil
		}
		accepted = err == nil
		return err
	})
	return accepted
}

// tryToCommit offers a commit to every live broker, as any might be the coordinator, and reports whether one took it.
func tryToCommit(t *testing.T, k *harness.Kafka, metadata *kmsg.MetadataResponse, reader partitionReader) bool {
	index := slices.IndexFunc(metadata.Topics, func(topic kmsg.MetadataResponseTopic) bool {
		return *topic.Topic == reader.topic
	})
	commit := kmsg.OffsetCommitRequestTopic{
		Topic:      reader.topic,
		TopicID:    metadata.Topics[index].TopicID,
		Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: reader.partition, LeaderEpoch: -1}},
	}
	client := k.NewClient(t) // A refused commit holds up its connection.

	accepted := false
	for _, broker := range metadata.Brokers {
		k.Try(func(ctx context.Context) error {
			request := &kmsg.OffsetCommitRequest{
				Group:      reader.group,
				Generation: -1,
				Topics:     []kmsg.OffsetCommitRequestTopic{commit},
			}
			reply, err := request.RequestWith(ctx, client.SeedBrokers()[broker.NodeID-1])
			if err != nil {
				return err
			}

			err = kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
			if errors.Is(err, kerr.NotCoordinator) || errors.Is(err, kerr.CoordinatorNotAvailable) {
				return nil
			}
			if err == nil {
				accepted = true
			}
			return err
		})
	}
	return accepted
}
