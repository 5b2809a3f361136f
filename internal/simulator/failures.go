package simulator

import (
	"slices"
	"time"
)

// Kill crashes a broker.
func (c *Cluster) Kill(id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.brokers[id]
	b.dead = true
	b.hangUp()
	c.fenceLater(b)
}

// Freeze leaves a broker's connections open and unanswered.
func (c *Cluster) Freeze(id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.brokers[id].frozen = true
	c.fenceLater(c.brokers[id])
}

// Restart brings back a dead or frozen broker with its data. It catches up at once.
func (c *Cluster) Restart(id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.brokers[id]
	b.hangUp()
	b.dead, b.frozen, b.fenced = false, false, b.fenced && c.controllerDown
	c.settle()
}

// Move gives a broker a new address, as when its machine is replaced.
func (c *Cluster) Move(id int32) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.brokers[id]
	_ = b.listener.Close()
	b.hangUp()
	return c.listen(b)
}

// KillController stops all change: brokers go on serving the metadata that they have.
func (c *Cluster) KillController() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controllerDown = true
}

func (c *Cluster) fenceLater(b *broker) {
	fence := func() {
		if (b.dead || b.frozen) && !c.controllerDown {
			b.fenced = true
			c.settle()
		}
	}
	if c.options.SessionTimeout == 0 {
		fence()
		return
	}
	time.AfterFunc(c.options.SessionTimeout, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		fence()
	})
}

// settle does the controller's work after a broker has gone or come back.
func (c *Cluster) settle() {
	if c.controllerDown {
		return
	}
	for _, t := range c.topics {
		for _, p := range t.partitions {
			c.elect(p, t.unclean)
		}
	}
}

func (c *Cluster) elect(p *partition, unclean bool) {
	live := slices.DeleteFunc(slices.Clone(p.replicas), func(id int32) bool { return c.brokers[id].fenced || slices.Contains(p.adding, id) })
	hasEveryRecord := slices.ContainsFunc(live, func(id int32) bool { return slices.Contains(p.isr, id) })
	if len(live) == 0 || !hasEveryRecord && !unclean {
		p.leader, p.isr = noLeader, p.isr[:1] // Without ELR, Kafka keeps the last member, dead as it is.
		return
	}
	p.leader, p.isr = live[0], live
}
