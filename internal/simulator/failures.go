package simulator

// Kill crashes a broker.
func (c *Cluster) Kill(id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()

	b := c.brokers[id]
	b.dead = true
	b.hangUp()
	c.fenceAfterSessionTimeout(b)
}

// Freeze leaves a broker's connections open and unanswered.
func (c *Cluster) Freeze(id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()

	b := c.brokers[id]
	b.frozen = true
	c.fenceAfterSessionTimeout(b)
}

// Restart brings back a dead or frozen broker with its data. It catches up at once.
func (c *Cluster) Restart(id int32) {
	c.mu.Lock()
	defer c.mu.Unlock()

	b := c.brokers[id]
	b.hangUp()
	b.dead = false
	b.frozen = false
	c.unfence(b)
}

// Move gives a broker a new address, as when its machine is replaced.
func (c *Cluster) Move(id int32) error {
	c.mu.Lock()
	defer c.mu.Unlock()

	b := c.brokers[id]
	b.stopListening()
	return c.listen(b)
}

// KillController stops all change: brokers go on serving the metadata that they have.
func (c *Cluster) KillController() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.controllerDown = true
}
