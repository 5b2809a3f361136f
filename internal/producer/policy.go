package producer

import (
	"math"
	"time"
)

// Policy is how a producer tries to deliver one record.
type Policy struct {
	Acks, Retries                           int
	Linger, RequestTimeout, DeliveryTimeout time.Duration
	firstBackoff, longestBackoff            time.Duration
}

// Window is how long a producer keeps trying, and the setting that ends it.
type Window struct {
	Seconds float64 `json:"seconds"`
	EndedBy string  `json:"ended_by"`
}

// Policy returns the client's policy, unless it would not start or a setting is unknown.
func (c *Client) Policy() (policy Policy, known bool) {
	known = len(c.Refusals) == 0
	read := func(name string) int64 {
		known = known && c.get(name).known
		return min(c.get(name).number, math.MaxInt32)
	}
	millis := func(name string) time.Duration { return time.Duration(read(name)) * time.Millisecond }
	policy = Policy{
		Acks: int(read(Acks)), Retries: int(read(Retries)), Linger: millis(Linger), RequestTimeout: millis(RequestTimeout),
		DeliveryTimeout: millis(DeliveryTimeout), firstBackoff: millis(RetryBackoff), longestBackoff: millis(RetryBackoff),
	}
	if c.get(RetryBackoffMax) != nil && policy.firstBackoff > 0 {
		policy.longestBackoff = millis(RetryBackoffMax)
	}
	return policy, known
}

// Backoff is the pause after so many retries, without the client's 20% jitter.
// From 3.7 it doubles up to a cap; before, it is constant.
func (p Policy) Backoff(retries int) time.Duration {
	return time.Duration(min(float64(p.firstBackoff)*math.Pow(2, float64(min(retries, 64))), float64(p.longestBackoff)))
}

// WithoutLeader is the window while a partition has no leader. Waiting spends no retries.
func (p Policy) WithoutLeader() Window { return Window{p.DeliveryTimeout.Seconds(), DeliveryTimeout} }

// WhileRefused is the window while a leader answers with a retriable error, as it does under min ISR.
func (p Policy) WhileRefused() Window {
	seconds, retries := p.Linger.Seconds(), 0
	for ; retries < p.Retries && p.Backoff(retries) < p.longestBackoff; retries++ {
		seconds += p.Backoff(retries).Seconds()
	}
	// Even with no pause, an attempt takes a round trip.
	seconds += float64(p.Retries-retries) * max(p.longestBackoff, time.Millisecond).Seconds()
	if seconds >= p.DeliveryTimeout.Seconds() {
		return p.WithoutLeader()
	}
	return Window{math.Round(seconds*1000) / 1000, Retries}
}
