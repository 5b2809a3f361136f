package simulator

import (
	"slices"
	"time"
)

// noLeader is the leader's ID, on the wire, of an offline partition.
const noLeader = -1

func (c *Cluster) fenceAfterSessionTimeout(b *broker) {
	if c.options.SessionTimeout == 0 {
		c.fence(b)
		return
	}

	time.AfterFunc(c.options.SessionTimeout, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.fence(b)
	})
}

// fence takes a broker out of the cluster, unless it has come back in time.
func (c *Cluster) fence(b *broker) {
	if b.running() || c.controllerDown {
		return
	}
	b.fenced = true
	c.electAll()
}

func (c *Cluster) unfence(b *broker) {
	if c.controllerDown {
		return
	}
	b.fenced = false
	c.electAll()
}

// electAll updates every partition's leader and ISR.
func (c *Cluster) electAll() {
	if c.controllerDown {
		return
	}

	for _, t := range c.topics {
		for _, p := range t.partitions {
			c.elect(p, t.uncleanElection)
		}
	}
}

// elect makes the first live replica the leader. Replicas catch up at once, so every live one joins the ISR.
func (c *Cluster) elect(p *partition, allowUnclean bool) {
	live := make([]int32, 0, len(p.replicas))
	for _, id := range p.replicas {
		if !c.brokers[id].fenced && !slices.Contains(p.adding, id) {
			live = append(live, id)
		}
	}

	canElect := slices.ContainsFunc(live, p.inSync)
	if allowUnclean {
		canElect = len(live) > 0
	}
	if !canElect {
		p.leader = noLeader
		p.isr = p.isr[:1] // Without ELR, Kafka keeps the last member, dead as it is.
		return
	}

	p.leader = live[0]
	p.isr = live
}

// Reassign starts moving a partition. New replicas stay out of sync until FinishReassignments.
func (c *Cluster) Reassign(name string, number int32, target []int32) {
	c.mu.Lock()
	defer c.mu.Unlock()

	p := c.topics[name].partitions[number]
	var adding []int32
	for _, id := range target {
		if !slices.Contains(p.replicas, id) {
			adding = append(adding, id)
		}
	}

	p.target = target
	p.adding = adding
	p.replicas = slices.Concat(p.replicas, adding)
}

// FinishReassignments completes every move, and elects the preferred leaders.
func (c *Cluster) FinishReassignments() {
	c.mu.Lock()
	defer c.mu.Unlock()

	for _, t := range c.topics {
		for _, p := range t.partitions {
			if p.target == nil {
				continue
			}
			p.replicas = p.target
			p.isr = p.target
			p.adding = nil
			p.target = nil
		}
	}
	c.electAll()
}
