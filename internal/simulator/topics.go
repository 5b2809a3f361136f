package simulator

import (
	"cmp"
	"crypto/rand"
	"maps"
	"slices"
	"strconv"

	"example.com/kafka-lookout/internal/cluster"
)

type topic struct {
	id         [16]byte
	partitions []*partition
	settings   map[string]string
	// These two are parsed from the settings.
	minISR          int
	uncleanElection bool
}

type partition struct {
	leader int32
	// The lists of brokers are replaced rather than edited, so replies can share them.
	replicas []int32
	isr      []int32
	// During a reassignment, target is the replica list that it will end with, and adding holds the new replicas.
	target []int32
	adding []int32

	partitionLog
}

func (p *partition) inSync(id int32) bool {
	return slices.Contains(p.isr, id)
}

// Spread returns replica lists that take brokers 1 to n in turn. The first list starts at broker offset+1.
func Spread(partitions, replicas, brokers, offset int) [][]int32 {
	assignment := make([][]int32, partitions)
	for number := range assignment {
		for replica := range replicas {
			id := (offset+number+replica)%brokers + 1
			assignment[number] = append(assignment[number], int32(id))
		}
	}
	return assignment
}

// CreateTopic creates a topic with these replica lists and settings.
func (c *Cluster) CreateTopic(name string, assignment [][]int32, settings map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.createTopic(name, assignment, settings)
}

func (c *Cluster) createTopic(name string, assignment [][]int32, settings map[string]string) {
	t := &topic{settings: defaultSettings()}
	_, _ = rand.Read(t.id[:])
	t.configure(settings)

	c.addPartitions(t, assignment)
	c.topics[name] = t
}

// AddPartitions adds one partition to a topic for each replica list. Members are assigned them at once.
func (c *Cluster) AddPartitions(name string, assignment [][]int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addPartitions(c.topics[name], assignment)
}

func (c *Cluster) addPartitions(t *topic, assignment [][]int32) {
	for _, replicas := range assignment {
		p := &partition{replicas: replicas, isr: replicas}
		c.elect(p, t.uncleanElection)
		t.partitions = append(t.partitions, p)
	}
}

func defaultSettings() map[string]string {
	return map[string]string{
		"min.insync.replicas":            "1",
		"unclean.leader.election.enable": "false",
		"cleanup.policy":                 "delete",
		"remote.storage.enable":          "false",
		"retention.ms":                   "604800000",
	}
}

// Configure changes a topic's settings.
func (c *Cluster) Configure(name string, settings map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].configure(settings)
}

func (t *topic) configure(settings map[string]string) {
	maps.Copy(t.settings, settings)

	minISR, _ := strconv.Atoi(t.settings["min.insync.replicas"])
	t.minISR = cmp.Or(minISR, 1)
	t.uncleanElection = t.settings["unclean.leader.election.enable"] == "true"
}

// DeleteTopic deletes a topic and, as Kafka does, its commits. The offsets topic takes every group with it.
func (c *Cluster) DeleteTopic(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()

	delete(c.topics, name)
	if name == cluster.OffsetsTopic {
		clear(c.groups)
	}
	for _, g := range c.groups {
		delete(g.commits, name)
	}
}

// partition returns nil if there is no such partition.
func (c *Cluster) partition(name string, number int32) *partition {
	t := c.topics[name]
	if t == nil || number < 0 || int(number) >= len(t.partitions) {
		return nil
	}
	return t.partitions[number]
}
