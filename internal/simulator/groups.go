package simulator

import (
	"example.com/kafka-lookout/internal/cluster"
)

type group struct {
	kind    string
	members int
	reads   []string
	commits map[string]map[int32]int64
}

// Commit stores a group's position, and reports whether its coordinator could take it.
func (c *Cluster) Commit(name, topic string, partition int32, offset int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if home := c.offsetsPartition(name); home == nil || !c.writable(c.topics[cluster.OffsetsTopic], home) {
		return false
	}
	g := c.group(name)
	if g.commits[topic] == nil {
		g.commits[topic] = map[int32]int64{}
	}
	g.commits[topic][partition] = offset
	return true
}

// SetMembers gives a group of this type so many members, who share the topics.
func (c *Cluster) SetMembers(name, kind string, members int, topics ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	g := c.group(name)
	g.kind, g.members, g.reads = kind, members, topics
}

// DeleteGroup deletes a group with its commits.
func (c *Cluster) DeleteGroup(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.groups, name)
}

func (c *Cluster) group(name string) *group {
	if c.groups[name] == nil {
		c.groups[name] = &group{kind: cluster.ClassicGroup, commits: map[string]map[int32]int64{}}
	}
	return c.groups[name]
}

func (c *Cluster) offsetsPartition(group string) *partition {
	t := c.topics[cluster.OffsetsTopic]
	if t == nil {
		return nil
	}
	return t.partitions[cluster.CoordinatorPartition(group, len(t.partitions))]
}

func (c *Cluster) coordinates(b *broker, group string) bool {
	home := c.offsetsPartition(group)
	return home != nil && home.leader == b.id
}

func (g *group) state() string {
	if g.members == 0 {
		return "Empty"
	}
	return "Stable"
}

// assignment gives a member every n-th partition of a topic.
func (c *Cluster) assignment(g *group, member int, topic string) (partitions []int32) {
	for p := member; c.partition(topic, int32(p)) != nil; p += g.members {
		partitions = append(partitions, int32(p))
	}
	return partitions
}
