package simulator

import (
	"crypto/sha256"
	"fmt"

	"example.com/kafka-lookout/internal/cluster"
)

// memberHost is where every member connects from. Kafka writes an address with a leading slash.
const memberHost = "/127.0.0.1"

type group struct {
	kind    string
	members []member
	// deploys counts how often the members were replaced.
	deploys int
	// topics are those that the members subscribe to.
	topics []string
	// commits holds offsets by topic and partition.
	commits map[string]map[int32]int64
}

type member struct {
	id       string
	clientID string
}

// newMember names a member as the Java consumer and its coordinator would. Numbers start at 1. The UUID is a hash
// of the client ID and the deploy, so that it is the same in every run.
func newMember(groupName string, number, deploy int) member {
	clientID := fmt.Sprintf("consumer-%s-%d", groupName, number)
	hash := sha256.Sum256(fmt.Appendf(nil, "%s/%d", clientID, deploy))
	uuid := fmt.Sprintf("%x-%x-%x-%x-%x", hash[:4], hash[4:6], hash[6:8], hash[8:10], hash[10:16])
	return member{id: clientID + "-" + uuid, clientID: clientID}
}

// Commit stores a group's position, and reports whether its coordinator could take it.
func (c *Cluster) Commit(name, topic string, partition int32, offset int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()

	offsetsPartition := c.offsetsPartition(name)
	if offsetsPartition == nil || !c.writable(c.topics[cluster.OffsetsTopic], offsetsPartition) {
		return false
	}

	g := c.ensureGroup(name)
	if g.commits[topic] == nil {
		g.commits[topic] = map[int32]int64{}
	}
	g.commits[topic][partition] = offset
	return true
}

// SetMembers sets a group's type and its number of members, who share the topics' partitions.
func (c *Cluster) SetMembers(name, kind string, members int, topics ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()

	g := c.ensureGroup(name)
	g.kind = kind
	g.topics = topics
	g.members = make([]member, members)
	for i := range g.members {
		g.members[i] = newMember(name, i+1, g.deploys)
	}
}

// ReplaceMembers gives a group's members new member IDs, as a deploy does. They keep their client IDs and partitions.
func (c *Cluster) ReplaceMembers(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()

	g := c.ensureGroup(name)
	g.deploys++
	for i := range g.members {
		g.members[i] = newMember(name, i+1, g.deploys)
	}
}

// DeleteGroup deletes a group with its commits.
func (c *Cluster) DeleteGroup(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.groups, name)
}

// ensureGroup returns a group, which it creates if need be.
func (c *Cluster) ensureGroup(name string) *group {
	g := c.groups[name]
	if g == nil {
		g = &group{kind: cluster.ClassicGroup, commits: map[string]map[int32]int64{}}
		c.groups[name] = g
	}
	return g
}

// offsetsPartition returns the partition that stores a group's commits, or nil if the offsets topic does not exist.
func (c *Cluster) offsetsPartition(groupName string) *partition {
	t := c.topics[cluster.OffsetsTopic]
	if t == nil {
		return nil
	}
	return t.partitions[cluster.CoordinatorPartition(groupName, len(t.partitions))]
}

func (c *Cluster) coordinates(b *broker, groupName string) bool {
	p := c.offsetsPartition(groupName)
	return p != nil && p.leader == b.id
}

func (g *group) state() string {
	if len(g.members) == 0 {
		return "Empty"
	}
	return "Stable"
}

// assignment returns one member's share of a topic, whose partitions are dealt out round-robin.
func (c *Cluster) assignment(g *group, memberIndex int, topicName string) []int32 {
	t := c.topics[topicName]
	if t == nil {
		return nil
	}

	var partitions []int32
	for number := memberIndex; number < len(t.partitions); number += len(g.members) {
		partitions = append(partitions, int32(number))
	}
	return partitions
}
