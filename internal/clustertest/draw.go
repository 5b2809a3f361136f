package clustertest

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"example.com/kafka-lookout/internal/cluster"
)

// Draw returns a random cluster whose brokers are all up and whose replicas are
// all in sync. It has the offsets topic, topics "a" and "b", and groups that read "a".
func Draw(t *rapid.T) *Cluster {
	brokers := rapid.IntRange(1, 9).Draw(t, "brokers")
	names := []string{cluster.OffsetsTopic, "a", "b"}
	var topics []cluster.Topic
	for _, name := range names {
		topics = append(topics, drawTopic(t, name, brokers))
	}

	c := New(brokers, 1, topics...)
	c.CapsMinISR = rapid.Bool().Draw(t, "caps")
	racks := rapid.IntRange(1, 4).Draw(t, "racks")
	for i := range c.Brokers {
		c.Brokers[i].Rack = fmt.Sprint("rack-", rapid.IntRange(1, racks).Draw(t, "rack"))
	}
	for _, name := range names {
		c.Configs[name] = cluster.TopicConfig{MinISR: rapid.IntRange(1, 3).Draw(t, "min ISR")}
	}
	for g := range rapid.IntRange(0, 10).Draw(t, "groups") {
		partition := rapid.IntRange(0, len(c.Topics["a"].Partitions)-1).Draw(t, "read")
		c.Commit(fmt.Sprint("group-", g), "a", int32(partition), 0)
	}
	return c
}

func drawTopic(t *rapid.T, name string, brokers int) cluster.Topic {
	var holders []int32
	for id := range rapid.IntRange(1, brokers).Draw(t, "holders") {
		holders = append(holders, int32(id+1))
	}

	topic := cluster.Topic{Name: name}
	for range rapid.IntRange(1, 30).Draw(t, "partitions") {
		order := rapid.Permutation(holders).Draw(t, "order")
		replicas := rapid.IntRange(1, min(len(holders), 4)).Draw(t, "replicas")
		topic.Partitions = append(topic.Partitions, InSync(slices.Clip(order[:replicas])...))
	}
	return topic
}
