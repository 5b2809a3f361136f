// Package clustertest builds readings for tests of pure logic.
package clustertest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/maybe"
)

// Cluster is a cluster on paper. Its readings are what Kafka would answer at the
// time, and later changes do not touch them.
type Cluster struct {
	ID         string
	CapsMinISR bool
	// Brokers is indexed by ID, less one.
	Brokers []cluster.Broker
	Topics  map[string]*cluster.Topic
	Configs map[string]cluster.TopicConfig
	Logs    map[cluster.TopicPartition]cluster.Log
	Groups  map[string]*Group
	// Timestamps holds those of the records that Produce wrote, by offset.
	Timestamps map[cluster.TopicPartition][]int64
}

// Group is a group on paper.
type Group struct {
	Members []cluster.Member
	Commits map[cluster.TopicPartition]int64
}

// InSync returns a partition that the first replica leads, with all in sync.
func InSync(replicas ...int32) cluster.Partition {
	return cluster.Partition{Leader: replicas[0], Replicas: replicas, ISR: replicas}
}

// Topic returns a topic of these partitions.
func Topic(name string, partitions ...cluster.Partition) cluster.Topic {
	return cluster.Topic{Name: name, Partitions: partitions}
}

// New returns live brokers 1 to n with these empty topics, which have this min ISR, and no groups.
func New(brokers, minISR int, topics ...cluster.Topic) *Cluster {
	c := &Cluster{
		CapsMinISR: true,
		Topics:     map[string]*cluster.Topic{},
		Configs:    map[string]cluster.TopicConfig{},
		Logs:       map[cluster.TopicPartition]cluster.Log{},
		Groups:     map[string]*Group{},
		Timestamps: map[cluster.TopicPartition][]int64{},
	}
	for id := int32(1); id <= int32(brokers); id++ {
		c.Brokers = append(c.Brokers, cluster.Broker{ID: id, Address: fmt.Sprintf("kafka-%d:9092", id), Up: true})
	}
	for _, topic := range topics {
		c.Topics[topic.Name] = &topic
		c.Configs[topic.Name] = cluster.TopicConfig{MinISR: minISR}
	}
	return c
}

// SetLog sets the range of a partition.
func (c *Cluster) SetLog(topic string, partition int32, start, end int64) {
	c.Logs[cluster.TopicPartition{Topic: topic, Partition: partition}] = cluster.Log{Start: start, End: end}
}

// Commit stores a group's position.
func (c *Cluster) Commit(group, topic string, partition int32, offset int64) {
	c.group(group).Commits[cluster.TopicPartition{Topic: topic, Partition: partition}] = offset
}

// Join adds a member that is assigned these partitions.
func (c *Cluster) Join(group, memberID, topic string, partitions ...int32) {
	member := cluster.Member{ID: memberID, Assignment: []cluster.Assignment{{Topic: topic, Partitions: partitions}}}
	c.group(group).Members = append(c.group(group).Members, member)
}

func (c *Cluster) group(name string) *Group {
	if c.Groups[name] == nil {
		c.Groups[name] = &Group{Commits: map[cluster.TopicPartition]int64{}}
	}
	return c.Groups[name]
}

// Kill does what the controller would when these brokers die.
func (c *Cluster) Kill(brokers ...int32) {
	isKilled := func(id int32) bool { return slices.Contains(brokers, id) }
	for _, id := range brokers {
		c.Brokers[id-1].Up = false
	}
	for _, topic := range c.Topics {
		for i := range topic.Partitions {
			partition := &topic.Partitions[i]
			partition.ISR = slices.DeleteFunc(slices.Clone(partition.ISR), isKilled)
			partition.Leader = cluster.NoLeader
			if len(partition.ISR) > 0 {
				partition.Leader = partition.ISR[0]
			}
		}
	}
}

// Revive brings a broker back, in sync.
func (c *Cluster) Revive(broker int32) {
	c.Brokers[broker-1].Up = true
	for _, topic := range c.Topics {
		for i := range topic.Partitions {
			partition := &topic.Partitions[i]
			if partition.OutOfSync(broker) {
				partition.ISR = slices.Concat(partition.ISR, []int32{broker})
				partition.Leader = partition.ISR[0]
			}
		}
	}
}

// Metadata returns the metadata, as the first live broker gives it.
func (c *Cluster) Metadata() cluster.Metadata {
	var topics []cluster.Topic
	for _, topic := range c.Topics {
		topics = append(
			topics,
			cluster.Topic{Name: topic.Name, ID: topic.ID, Partitions: slices.Clone(topic.Partitions)},
		)
	}
	listed := slices.DeleteFunc(slices.Clone(c.Brokers), func(b cluster.Broker) bool { return !b.Up })

	metadata := cluster.Metadata{Topology: cluster.NewTopology(listed, topics)}
	metadata.Topology.ClusterID = c.ID
	metadata.Topology.CapsMinISR = c.CapsMinISR
	if len(listed) > 0 {
		metadata.From = listed[0].Address
	}
	return metadata
}

// Pings returns an answer from every live broker.
func (c *Cluster) Pings() *cluster.Pings {
	pings := &cluster.Pings{Replies: map[string]cluster.Ping{}}
	for _, broker := range c.Brokers {
		pings.Replies[broker.Address] = cluster.Ping{Answered: broker.Up}
	}
	return pings
}

// TopicConfigs returns the topics' settings.
func (c *Cluster) TopicConfigs() *cluster.Configs {
	return &cluster.Configs{Topics: maps.Clone(c.Configs)}
}

// Offsets returns the groups and logs, without those of offline partitions.
func (c *Cluster) Offsets() *cluster.Offsets {
	topology := c.Metadata().Topology
	offsets := &cluster.Offsets{
		Groups:  &cluster.Groups{AllListed: true, AllRead: true},
		Commits: map[string][]cluster.TopicCommits{},
		Logs:    map[cluster.TopicKey][]cluster.LogAnswer{},
	}

	for _, topic := range topology.Topics {
		answers := make([]cluster.LogAnswer, len(topic.Partitions))
		for i, partition := range topic.Partitions {
			log := c.Logs[cluster.TopicPartition{Topic: topic.Name, Partition: int32(i)}]
			if !partition.Offline() {
				answers[i] = cluster.LogAnswer{Start: maybe.Known(log.Start), End: maybe.Known(log.End)}
			} else if topic.Name == cluster.OffsetsTopic {
				offsets.Groups.UnlistedPartitions = append(offsets.Groups.UnlistedPartitions, int32(i))
			}
		}
		offsets.Logs[topic.Key()] = answers
	}

	for _, name := range slices.Sorted(maps.Keys(c.Groups)) {
		if home := topology.OffsetsPartition(name); home == nil || !home.Offline() {
			offsets.Groups.Listed = append(offsets.Groups.Listed, c.Groups[name].listing(name))
			offsets.Commits[name] = c.Groups[name].topicCommits()
		}
	}
	return offsets
}

func (g *Group) listing(name string) cluster.Group {
	listing := cluster.Group{
		Name:        name,
		Type:        cluster.ClassicGroup,
		State:       cluster.StateEmpty,
		Coordinator: 1,
		Members:     maybe.Known(slices.Clone(g.Members)),
	}
	if len(g.Members) > 0 {
		listing.State = cluster.StateStable
	}
	return listing
}

func (g *Group) topicCommits() []cluster.TopicCommits {
	inOrder := func(a, b cluster.TopicPartition) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	}
	var topics []cluster.TopicCommits
	for _, name := range slices.SortedFunc(maps.Keys(g.Commits), inOrder) {
		if len(topics) == 0 || topics[len(topics)-1].Topic != name.Topic {
			topics = append(topics, cluster.TopicCommits{Topic: name.Topic})
		}
		topic := &topics[len(topics)-1]
		topic.Commits = append(topic.Commits, cluster.Commit{Partition: name.Partition, Offset: g.Commits[name]})
	}
	return topics
}
