package producer

import (
	"fmt"
	"math"
	"slices"
)

const maxInFlightWhenIdempotent = 5

// Client is what a release of the Java producer makes of some values.
type Client struct {
	Version  Version
	Settings []*Setting
	// Refusals says why it would throw rather than start.
	Refusals []string
	// silentlyOff names the setting that switched the default idempotence off.
	silentlyOff *Setting
}

// NewClient applies the client's defaults and rules.
func NewClient(values map[string]Value, version Version) *Client {
	c := &Client{Version: version}
	for _, d := range definitions(version) {
		s := &Setting{Name: d.name, Origin: "default of " + string(version)}
		s.set(d.fallback)
		c.Settings = append(c.Settings, s)
		value, written := values[d.name]
		if !written {
			continue
		}
		s.Origin, s.explicit = value.Origin, true
		if n, err := d.parse(value.Text); value.Unresolved {
			s.forget()
		} else if err != nil {
			s.known, s.Value = false, "invalid"
			c.refuse("%s (%s) %v", s.Name, s.Origin, err)
		} else {
			s.set(n)
		}
	}
	c.settleIdempotence()
	c.settleDeliveryTimeout()
	if base, limit := c.get(RetryBackoff), c.get(RetryBackoffMax); limit != nil && base.known && limit.known && base.number > limit.number {
		base.Note = fmt.Sprintf("written as %d, capped by %s", base.number, RetryBackoffMax)
		base.set(limit.number)
	}
	return c
}

func (c *Client) get(name string) *Setting {
	if i := slices.IndexFunc(c.Settings, func(s *Setting) bool { return s.Name == name }); i >= 0 {
		return c.Settings[i]
	}
	return nil
}

// is reports whether a setting is known to have this value.
func (c *Client) is(name string, n int64) bool { return c.get(name).known && c.get(name).number == n }

func (c *Client) refuse(format string, args ...any) {
	c.Refusals = append(c.Refusals, fmt.Sprintf(format, args...))
}

func (c *Client) settleIdempotence() {
	idempotence, acks, retries, inFlight, transactional := c.get(Idempotence), c.get(Acks), c.get(Retries), c.get(MaxInFlight), c.get(TransactionalID)
	mayFallBack := c.Version.idempotentByDefault() && !idempotence.explicit
	if !c.Version.idempotentByDefault() && transactional.explicit && !idempotence.explicit {
		idempotence.set(1)
		idempotence.Note = "implied by " + TransactionalID
	}
	if c.is(Idempotence, 1) {
		if !acks.explicit && acks.number != AcksAll {
			acks.set(AcksAll)
			acks.Note = "implied by " + Idempotence
		}
		for _, need := range []struct {
			setting     *Setting
			met         bool
			what        string
			mayFallBack bool
		}{
			{acks, acks.number == AcksAll, "acks=all", mayFallBack},
			{retries, retries.number > 0, "retries above 0", mayFallBack},
			{inFlight, inFlight.number <= maxInFlightWhenIdempotent, "at most 5 requests in flight", mayFallBack && !c.Version.atLeast("4.0")},
		} {
			switch {
			case !need.setting.known && need.mayFallBack && c.silentlyOff == nil:
				idempotence.forget()
			case !need.setting.known || need.met:
			case need.mayFallBack:
				c.silentlyOff, idempotence.Note = need.setting, "switched off by "+need.setting.Name
				idempotence.set(0)
			default:
				c.refuse("idempotence (%s) needs %s, but there is %s", idempotence.Origin, need.what, need.setting)
			}
		}
	}
	if transactional.explicit && c.is(Idempotence, 0) {
		c.refuse("%s (%s) needs idempotence, which is off", TransactionalID, transactional.Origin)
	}
}

func (c *Client) settleDeliveryTimeout() {
	linger, request, delivery := c.get(Linger), c.get(RequestTimeout), c.get(DeliveryTimeout)
	if !linger.known || !request.known || !delivery.known {
		if !delivery.explicit {
			delivery.forget()
		}
		return
	}
	least := min(min(linger.number, math.MaxInt32)+request.number, math.MaxInt32)
	switch {
	case delivery.number >= least:
	case delivery.explicit:
		c.refuse("%s must be at least %d, the sum of %s and %s", delivery, least, linger, request)
	default:
		delivery.set(least)
		delivery.Note = "raised to " + Linger + " + " + RequestTimeout
	}
}
