//go:build e2e

package test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/risk"
	"example.com/kafka-lookout/test/harness"
)

const (
	lossLayouts, lossBrokers           = 24, 5
	partitionsInLayout, groupsOfLayout = 4, 3
)

// The truth is found without the daemon's logic: by writing to every partition
// and committing for every group, before and after the kill.
func TestRealLossPrediction(t *testing.T) {
	k := harness.StartKafka(t, harness.KafkaOptions{Brokers: lossBrokers, Racks: []string{"a", "b", "c"}, Settings: "offsets.commit.timeout.ms=1500"})
	reads := createRandomLayouts(k)

	// Broker 5 goes first, so it is already down for the rest. Then rack a (1 and 4).
	before := observeHarm(t, k, reads)
	require.Empty(t, before)
	for _, round := range []struct {
		flags []string
		lost  []int32
	}{
		{[]string{"--without-broker", "5"}, []int32{5}},
		{[]string{"--without-broker", "2"}, []int32{2}},
		{[]string{"--without-rack", "a"}, []int32{1, 4}},
	} {
		predicted := predictHarm(t, k, round.flags)
		for _, id := range round.lost {
			k.Kill(id)
		}
		for _, id := range round.lost {
			k.AwaitFenced(id)
		}
		after := observeHarm(t, k, reads)
		caused := slices.DeleteFunc(slices.Clone(after), func(harm string) bool { return slices.Contains(before, harm) })
		t.Logf("%s: %d partitions and groups predicted, %d hit", round.flags, len(predicted), len(caused))
		require.NotEmpty(t, caused)
		assert.ElementsMatch(t, caused, predicted, round.flags)
		before = after
	}
}

type readPartition struct {
	topic     string
	partition int32
}

func createRandomLayouts(k *harness.Kafka) map[string]readPartition {
	assign := func(random *rand.Rand, partitions int) (assignment [][]int32) {
		replicas := 1 + random.IntN(4)
		for range partitions {
			var list []int32
			for _, i := range random.Perm(lossBrokers)[:replicas] {
				list = append(list, int32(i+1))
			}
			assignment = append(assignment, list)
		}
		return assignment
	}
	reads := map[string]readPartition{}
	var topics []kmsg.CreateTopicsRequestTopic
	for seed := range lossLayouts {
		random, name := rand.New(rand.NewPCG(uint64(seed), 0)), fmt.Sprint("layout-", seed)
		topics = append(topics, harness.NewTopic(name, assign(random, partitionsInLayout), map[string]string{"min.insync.replicas": fmt.Sprint(1 + random.IntN(3))}))
		for g := range groupsOfLayout {
			reads[fmt.Sprint(name, "-group-", g)] = readPartition{name, random.Int32N(partitionsInLayout)}
		}
	}
	var offsets [][]int32
	for partition := range int32(50) {
		first, step := partition%lossBrokers, 1+partition/lossBrokers%2
		offsets = append(offsets, []int32{first + 1, (first+step)%lossBrokers + 1, (first+2*step)%lossBrokers + 1})
	}
	k.CreateTopic("__consumer_offsets", offsets, map[string]string{"cleanup.policy": "compact", "min.insync.replicas": "2"})
	k.CreateTopics(topics...)
	for group, read := range reads {
		k.Commit(group, read.topic, read.partition, 0)
	}
	return reads
}

func predictHarm(t *testing.T, k *harness.Kafka, flags []string) (harms []string) {
	var report struct {
		Topics       []risk.TopicImpact
		HaltedGroups []string `json:"halted_groups"`
		Unknown      []string
	}
	harness.Retry(t, func() error {
		result := harness.Run(t, harness.Command(nil, append([]string{"check", "--bootstrap-server", k.Bootstrap(), "--output", "json"}, flags...)...))
		require.NoError(t, json.Unmarshal([]byte(result.Stdout), &report), result.Stderr)
		// End offsets play no part in a prediction, and a leader elected under min ISR withholds them.
		if slices.ContainsFunc(report.Unknown, func(doubt string) bool { return !strings.HasPrefix(doubt, "offsets: no offsets for") }) {
			return fmt.Errorf("could not tell: %s", report.Unknown)
		}
		return nil
	})
	for _, topic := range report.Topics {
		for _, partition := range topic.Offline {
			harms = append(harms, fmt.Sprint(topic.Topic, "/", partition, " offline"))
		}
		for _, partition := range topic.Unwritable {
			if topic.Topic != "__consumer_offsets" { // Clients may not write to it. Its groups show the harm.
				harms = append(harms, fmt.Sprint(topic.Topic, "/", partition, " unwritable"))
			}
		}
	}
	for _, group := range report.HaltedGroups {
		harms = append(harms, group+" halted")
	}
	return harms
}

func observeHarm(t *testing.T, k *harness.Kafka, reads map[string]readPartition) (harms []string) {
	metadata := k.AwaitMetadata("it answers", func(*kmsg.MetadataResponse) bool { return true })
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			if name := fmt.Sprint(*topic.Topic, "/", p.Partition); p.Leader < 0 {
				harms = append(harms, name+" offline")
			} else if !topic.IsInternal && !acceptsWrites(k, topic, p) {
				harms = append(harms, name+" unwritable")
			}
		}
	}
	halted := make(chan string)
	for group, read := range reads {
		unreadable := slices.Contains(harms, fmt.Sprint(read.topic, "/", read.partition, " offline"))
		go func() {
			if unreadable || !acceptsCommits(t, k, metadata, group, read) {
				halted <- group + " halted"
			} else {
				halted <- ""
			}
		}()
	}
	for range reads {
		if harm := <-halted; harm != "" {
			harms = append(harms, harm)
		}
	}
	return harms
}

func acceptsWrites(k *harness.Kafka, topic kmsg.MetadataResponseTopic, p kmsg.MetadataResponseTopicPartition) (accepted bool) {
	k.Try(func(ctx context.Context) error {
		request := &kmsg.ProduceRequest{Acks: -1, TimeoutMillis: 5000, Topics: []kmsg.ProduceRequestTopic{{
			Topic: *topic.Topic, TopicID: topic.TopicID, Partitions: []kmsg.ProduceRequestTopicPartition{{Partition: p.Partition, Records: harness.OneRecord()}},
		}}}
		reply, err := request.RequestWith(ctx, k.Client.Broker(int(p.Leader)))
		if err != nil {
			return err
		}
		err = kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
		if accepted = err == nil; errors.Is(err, kerr.NotEnoughReplicas) {
			return nil
		}
		return err
	})
	return accepted
}

// acceptsCommits offers a commit to every live broker, as any might be the coordinator.
func acceptsCommits(t *testing.T, k *harness.Kafka, metadata *kmsg.MetadataResponse, group string, read readPartition) (accepted bool) {
	topic := metadata.Topics[slices.IndexFunc(metadata.Topics, func(topic kmsg.MetadataResponseTopic) bool { return *topic.Topic == read.topic })]
	client := k.NewClient(t) // A refused commit holds up its connection.
	for _, broker := range metadata.Brokers {
		k.Try(func(ctx context.Context) error {
			request := &kmsg.OffsetCommitRequest{Group: group, Generation: -1, Topics: []kmsg.OffsetCommitRequestTopic{{
				Topic: read.topic, TopicID: topic.TopicID, Partitions: []kmsg.OffsetCommitRequestTopicPartition{{Partition: read.partition, LeaderEpoch: -1}},
			}}}
			reply, err := request.RequestWith(ctx, client.SeedBrokers()[broker.NodeID-1])
			if err != nil {
				return err
			}
			err = kerr.ErrorForCode(reply.Topics[0].Partitions[0].ErrorCode)
			if accepted = accepted || err == nil; errors.Is(err, kerr.NotCoordinator) || errors.Is(err, kerr.CoordinatorNotAvailable) {
				return nil
			}
			return err
		})
	}
	return accepted
}
