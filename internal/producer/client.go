package producer

import (
	"fmt"
	"math"
)

// Client is what a release of the Java producer makes of some values.
type Client struct {
	Version  Version
	Settings []*Setting
	// Refusals says why it would throw rather than start.
	Refusals []string
	// idempotenceDisabledBy is the setting, if any, that silently switched the default idempotence off.
	idempotenceDisabledBy *Setting
}

// NewClient applies the client's defaults and rules.
func NewClient(values map[string]Value, version Version) *Client {
	c := &Client{Version: version}
	for _, d := range definitions(version) {
		setting := &Setting{Name: d.name, Origin: "default of " + string(version)}
		setting.set(d.defaultValue)
		if value, written := values[d.name]; written {
			c.applyValue(setting, d, value)
		}
		c.Settings = append(c.Settings, setting)
	}

	c.applyIdempotenceRules()
	c.applyDeliveryTimeoutRule()
	c.capBackoff()
	return c
}

// get returns a setting, or nil if this release does not have it.
func (c *Client) get(name string) *Setting {
	for _, setting := range c.Settings {
		if setting.Name == name {
			return setting
		}
	}
	return nil
}

func (c *Client) refuse(format string, args ...any) {
	c.Refusals = append(c.Refusals, fmt.Sprintf(format, args...))
}

// applyValue replaces a setting's default with what somebody wrote.
func (c *Client) applyValue(setting *Setting, d definition, value Value) {
	setting.Origin = value.Origin
	setting.explicit = true
	if value.Unresolved {
		setting.setUnresolved()
		return
	}

	number, err := d.parse(value.Text)
	if err != nil {
		setting.setInvalid()
		c.refuse("%s (%s) %v", setting.Name, setting.Origin, err)
		return
	}
	setting.set(number)
}

// applyDeliveryTimeoutRule holds delivery.timeout.ms to at least linger.ms + request.timeout.ms.
// The client raises a default that is too low, and refuses an explicit value.
func (c *Client) applyDeliveryTimeoutRule() {
	linger := c.get(Linger)
	request := c.get(RequestTimeout)
	delivery := c.get(DeliveryTimeout)

	if !linger.number.Known || !request.number.Known || !delivery.number.Known {
		if !delivery.explicit {
			delivery.setUnresolved() // It may or may not be raised.
		}
		return
	}

	least := capToInt32(capToInt32(linger.number.Value) + request.number.Value)
	if delivery.number.Value >= least {
		return
	}
	if delivery.explicit {
		c.refuse("%s must be at least %d, the sum of %s and %s", delivery, least, linger, request)
		return
	}
	delivery.set(least)
	delivery.Note = "raised to " + Linger + " + " + RequestTimeout
}

// capBackoff lowers retry.backoff.ms to retry.backoff.max.ms.
func (c *Client) capBackoff() {
	if !c.Version.hasExponentialBackoff() {
		return
	}

	backoff := c.get(RetryBackoff)
	written := backoff.number
	limit := c.get(RetryBackoffMax).number
	if written.Known && limit.Known && written.Value > limit.Value {
		backoff.set(limit.Value)
		backoff.Note = fmt.Sprintf("written as %d, capped by %s", written.Value, RetryBackoffMax)
	}
}

func capToInt32(number int64) int64 {
	return min(number, math.MaxInt32)
}
