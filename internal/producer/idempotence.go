package producer

const maxInFlightWhenIdempotent = 5

// requirement is something that idempotence needs of another setting.
type requirement struct {
	setting     *Setting
	description string
	// met has no meaning if the setting is unknown.
	met bool
	// mayDisable is set if the client would switch idempotence off, rather than refuse to start.
	mayDisable bool
}

// applyIdempotenceRules works out whether idempotence is on, and what that does to the other settings.
func (c *Client) applyIdempotenceRules() {
	idempotence := c.get(Idempotence)
	transactionalID := c.get(TransactionalID)
	acks := c.get(Acks)

	if transactionalID.explicit && !idempotence.explicit && !c.Version.idempotentByDefault() {
		idempotence.set(on)
		idempotence.Note = "implied by " + TransactionalID
	}

	if idempotence.is(on) {
		if !acks.explicit && !acks.is(AcksAll) {
			acks.set(AcksAll)
			acks.Note = "implied by " + Idempotence
		}
		for _, r := range c.idempotenceRequirements() {
			c.enforce(r)
		}
	}

	if transactionalID.explicit && idempotence.is(off) {
		c.refuse("%s (%s) needs idempotence, which is off", TransactionalID, transactionalID.Origin)
	}
}

func (c *Client) idempotenceRequirements() []requirement {
	acks := c.get(Acks)
	retries := c.get(Retries)
	inFlight := c.get(MaxInFlight)
	onOnlyByDefault := c.Version.idempotentByDefault() && !c.get(Idempotence).explicit

	return []requirement{
		{
			setting:     acks,
			description: "acks=all",
			met:         acks.is(AcksAll),
			mayDisable:  onOnlyByDefault,
		},
		{
			setting:     retries,
			description: "retries above 0",
			met:         retries.number.Value > 0,
			mayDisable:  onOnlyByDefault,
		},
		{
			setting:     inFlight,
			description: "at most 5 requests in flight",
			met:         inFlight.number.Value <= maxInFlightWhenIdempotent,
			mayDisable:  onOnlyByDefault && !c.Version.atLeast("4.0"),
		},
	}
}

func (c *Client) enforce(r requirement) {
	idempotence := c.get(Idempotence)

	if !r.setting.number.Known {
		// This setting might switch idempotence off, unless another already has.
		if r.mayDisable && c.idempotenceDisabledBy == nil {
			idempotence.setUnresolved()
		}
		return
	}
	if r.met {
		return
	}
	if !r.mayDisable {
		c.refuse("idempotence (%s) needs %s, but there is %s", idempotence.Origin, r.description, r.setting)
		return
	}

	c.idempotenceDisabledBy = r.setting
	idempotence.set(off)
	idempotence.Note = "switched off by " + r.setting.Name
}
