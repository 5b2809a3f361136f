// Package clustertest builds cluster states for tests of pure logic.
package clustertest

import (
	"flag"
	"fmt"
	"os"
	"slices"

	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
)

// InSync returns a partition that the first replica leads, with all in sync.
func InSync(replicas ...int32) cluster.Partition {
	return cluster.Partition{Leader: replicas[0], Replicas: replicas, ISR: replicas}
}

// Topic returns a topic of these partitions.
func Topic(name string, partitions ...cluster.Partition) cluster.Topic {
	return cluster.Topic{Name: name, Partitions: partitions}
}

// State returns live brokers 1 to n with the topics, which have this min ISR, and no groups.
func State(brokers, minISR int, topics ...cluster.Topic) cluster.State {
	var listed []cluster.Broker
	for id := range int32(brokers) {
		listed = append(listed, cluster.Broker{ID: id + 1, Address: fmt.Sprintf("kafka-%d:9092", id+1)})
	}
	state := cluster.State{
		Topology: cluster.NewTopology(listed, topics), Configs: &cluster.Configs{Topics: map[string]cluster.TopicConfig{}},
		Offsets: &cluster.Offsets{Logs: map[string]cluster.TopicLogs{}, GroupsComplete: true},
	}
	state.Topology.CapsMinISR = true
	for _, topic := range topics {
		state.Configs.Topics[topic.Name] = cluster.TopicConfig{MinISR: minISR}
	}
	return state
}

// Group returns a group, just read, that has committed this offset on a partition.
func Group(name, topic string, partition int32, offset int64) cluster.Group {
	return cluster.Group{Name: name, Current: true, Topics: []cluster.TopicCommits{
		{Topic: topic, Commits: []cluster.Commit{{Partition: partition, Offset: offset}}},
	}}
}

// Draw returns a random cluster whose brokers are all up and whose replicas are all in sync.
func Draw(t *rapid.T) cluster.State {
	brokers := rapid.IntRange(1, 9).Draw(t, "brokers")
	ids := make([]int32, brokers)
	for i := range ids {
		ids[i] = int32(i + 1)
	}
	names := []string{cluster.OffsetsTopic, "a", "b"}
	var topics []cluster.Topic
	for _, name := range names {
		topic := cluster.Topic{Name: name}
		pool := ids[:rapid.IntRange(1, brokers).Draw(t, "pool")]
		for range rapid.IntRange(1, 30).Draw(t, "partitions") {
			replicas := rapid.Permutation(pool).Draw(t, "order")[:rapid.IntRange(1, min(len(pool), 4)).Draw(t, "replicas")]
			topic.Partitions = append(topic.Partitions, InSync(slices.Clip(replicas)...))
		}
		topics = append(topics, topic)
	}
	state := State(brokers, 1, topics...)
	state.Topology.CapsMinISR = rapid.Bool().Draw(t, "caps")
	racks := rapid.IntRange(1, 4).Draw(t, "racks")
	for i := range state.Topology.Brokers {
		state.Topology.Brokers[i].Rack = fmt.Sprint("rack-", rapid.IntRange(1, racks).Draw(t, "rack"))
	}
	for _, name := range names {
		state.Configs.Topics[name] = cluster.TopicConfig{MinISR: rapid.IntRange(1, 3).Draw(t, "min ISR")}
	}
	for g := range rapid.IntRange(0, 10).Draw(t, "groups") {
		partition := rapid.IntRange(0, len(state.Topology.Topic("a").Partitions)-1).Draw(t, "read")
		state.Offsets.Groups = append(state.Offsets.Groups, Group(fmt.Sprint("group-", g), "a", int32(partition), 0))
	}
	return state
}

// Seed makes rapid's properties repeatable in CI, unless -rapid.seed names another seed. Elsewhere each
// run tries new cases, and a failure prints its seed. Call it from TestMain.
func Seed() {
	if os.Getenv("CI") != "" {
		_ = flag.Set("rapid.seed", "1")
	}
}
