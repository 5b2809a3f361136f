package harness

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/internal/cluster"
)

// Member is in a group, and commits only when it is told to.
type Member interface {
	Commit(partition int32, offset int64)
	Leave()
}

// ClientID returns the client ID of a group's members. It is what the Java consumer would choose.
func ClientID(group string) string { return "consumer-" + group + "-1" }

// GroupOptions makes a client a member that soon notices rebalances and new partitions, and never commits by itself.
func GroupOptions(group, topic string) []kgo.Opt {
	return []kgo.Opt{
		kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(topic),
		kgo.ClientID(ClientID(group)),
		kgo.DisableAutoCommit(),
		kgo.HeartbeatInterval(500 * time.Millisecond),
		kgo.MetadataMaxAge(2 * time.Second),
	}
}

type realMember struct {
	t      testing.TB
	client *kgo.Client
	topic  string
}

// AddMember implements Stage.
func (k *Kafka) AddMember(t testing.TB, group, kind, topic string) Member {
	t.Helper()
	var assigned atomic.Bool
	onAssigned := func(context.Context, *kgo.Client, map[string][]int32) { assigned.Store(true) }
	options := append(GroupOptions(group, topic), kgo.OnPartitionsAssigned(onAssigned))
	if kind == cluster.ConsumerGroup {
		options = append(options, kgo.ServerSideBalancer())
	}

	client := k.NewClient(t, options...)
	client.PauseFetchTopics(topic)
	Until(t, group+" has its assignment", assigned.Load)
	return realMember{t: t, client: client, topic: topic}
}

func (m realMember) Commit(partition int32, offset int64) {
	m.t.Helper()
	offsets := map[string]map[int32]kgo.EpochOffset{m.topic: {partition: {Epoch: -1, Offset: offset}}}
	Retry(m.t, func() error {
		var failure error
		onDone := func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, reply *kmsg.OffsetCommitResponse, err error) {
			failure = err
			if err != nil {
				return
			}
			for _, topic := range reply.Topics {
				failure = cmp.Or(failure, kerr.ErrorForCode(topic.Partitions[0].ErrorCode))
			}
		}
		m.client.CommitOffsetsSync(context.Background(), offsets, onDone)
		return failure
	})
}

func (m realMember) Leave() { m.client.Close() }

type simulatedMember struct {
	stage *Simulated
	group string
	kind  string
	topic string
}

// AddMember implements Stage. The simulator shares all of a group's topics among all of its members.
func (s *Simulated) AddMember(_ testing.TB, group, kind, topic string) Member {
	s.mu.Lock()
	defer s.mu.Unlock()

	member := &simulatedMember{stage: s, group: group, kind: kind, topic: topic}
	s.members = append(s.members, member)
	s.rebalance(group, kind)
	return member
}

func (s *Simulated) rebalance(group, kind string) {
	var topics []string
	for _, member := range s.members {
		if member.group == group {
			topics = append(topics, member.topic)
		}
	}
	members := len(topics)
	slices.Sort(topics)
	s.SetMembers(group, kind, members, slices.Compact(topics)...)
}

func (m *simulatedMember) Commit(partition int32, offset int64) {
	m.stage.Commit(m.group, m.topic, partition, offset)
}

func (m *simulatedMember) Leave() {
	s := m.stage
	s.mu.Lock()
	defer s.mu.Unlock()

	s.members = slices.DeleteFunc(s.members, func(other *simulatedMember) bool { return other == m })
	s.rebalance(m.group, m.kind)
}
