package simulator

import (
	"cmp"
	"crypto/rand"
	"slices"
	"strconv"
	"time"
)

const noLeader = -1

type topic struct {
	id         [16]byte
	settings   map[string]string
	minISR     int
	unclean    bool
	partitions []*partition
}

// Its slices are replaced rather than edited, so replies can share them.
type partition struct {
	leader                int32
	replicas, isr, adding []int32
	// target is the replica list that a reassignment will end with.
	target     []int32
	start, end int64
	batches    []batch
	// openFrom is where an open transaction starts, if one is open.
	openFrom *int64
}

// batch stands for records that share a timestamp.
type batch struct{ end, timestamp int64 }

// Spread returns an assignment that takes brokers 1 to n in turn, starting after the first offset of them.
func Spread(partitions, replicas, brokers, offset int) [][]int32 {
	assignment := make([][]int32, partitions)
	for p := range assignment {
		for r := range replicas {
			assignment[p] = append(assignment[p], int32((offset+p+r)%brokers+1))
		}
	}
	return assignment
}

// CreateTopic creates a topic with these replica lists and settings.
func (c *Cluster) CreateTopic(name string, assignment [][]int32, settings map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := &topic{settings: map[string]string{"min.insync.replicas": "1", "unclean.leader.election.enable": "false", "cleanup.policy": "delete", "retention.ms": "604800000"}}
	_, _ = rand.Read(t.id[:])
	t.configure(settings)
	for _, replicas := range assignment {
		p := &partition{replicas: replicas, isr: replicas}
		c.elect(p, false)
		t.partitions = append(t.partitions, p)
	}
	c.topics[name] = t
}

// Configure changes a topic's settings.
func (c *Cluster) Configure(name string, settings map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].configure(settings)
}

func (t *topic) configure(settings map[string]string) {
	for name, value := range settings {
		t.settings[name] = value
	}
	minISR, _ := strconv.Atoi(t.settings["min.insync.replicas"])
	t.minISR, t.unclean = cmp.Or(minISR, 1), t.settings["unclean.leader.election.enable"] == "true"
}

// DeleteTopic deletes a topic and, as Kafka does, its commits.
func (c *Cluster) DeleteTopic(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.topics, name)
	for _, g := range c.groups {
		delete(g.commits, name)
	}
}

// Produce appends records with acks=all, and reports whether they were accepted.
func (c *Cluster) Produce(name string, number int32, records int) bool {
	return c.ProduceAt(name, number, records, time.Now())
}

// ProduceAt is Produce with the records' timestamp.
func (c *Cluster) ProduceAt(name string, number int32, records int, timestamp time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.topics[name]
	p := t.partitions[number]
	if !c.writable(t, p) {
		return false
	}
	p.end += int64(records)
	p.batches = append(p.batches, batch{p.end, timestamp.UnixMilli()})
	return true
}

// BeginTransaction holds the last stable offset at the present end, until commit adds the marker.
func (c *Cluster) BeginTransaction(name string, number int32) (commit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.partition(name, number)
	p.openFrom = new(p.end)
	return func() {
		c.Produce(name, number, 1)
		c.mu.Lock()
		defer c.mu.Unlock()
		p.openFrom = nil
	}
}

// DeleteRecords moves a partition's log start.
func (c *Cluster) DeleteRecords(name string, number int32, before int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.topics[name].partitions[number].start = before
}

// Reassign starts moving a partition. New replicas stay out of sync until FinishReassignments.
func (c *Cluster) Reassign(name string, number int32, target []int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.topics[name].partitions[number]
	p.target = target
	p.adding = slices.DeleteFunc(slices.Clone(target), func(id int32) bool { return slices.Contains(p.replicas, id) })
	p.replicas = slices.Concat(p.replicas, p.adding)
}

// FinishReassignments completes every move, and elects the preferred leaders.
func (c *Cluster) FinishReassignments() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.topics {
		for _, p := range t.partitions {
			if p.target != nil {
				p.replicas, p.isr, p.adding, p.target = p.target, p.target, nil, nil
			}
		}
	}
	c.settle()
}

func (c *Cluster) writable(t *topic, p *partition) bool {
	return p.leader != noLeader && c.brokers[p.leader].running() && len(p.isr) >= min(t.minISR, len(p.replicas))
}

func (c *Cluster) partition(name string, number int32) *partition {
	if t := c.topics[name]; t != nil && number >= 0 && int(number) < len(t.partitions) {
		return t.partitions[number]
	}
	return nil
}
