package producer

import (
	"math"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// Policy is how a producer tries to deliver one record.
type Policy struct {
	Acks            int
	Retries         int
	Linger          time.Duration
	RequestTimeout  time.Duration
	DeliveryTimeout time.Duration

	firstBackoff   time.Duration
	longestBackoff time.Duration
}

// Window is how long a producer keeps trying, and the setting that ends it.
type Window struct {
	Seconds float64 `json:"seconds"`
	EndedBy string  `json:"ended_by"`
}

// Policy returns the client's policy. It is unknown if the client would not start, or a setting in it is unknown.
func (c *Client) Policy() maybe.Of[Policy] {
	if len(c.Refusals) > 0 {
		return maybe.Of[Policy]{}
	}

	// A backoff that is constant, or zero, never grows to the cap.
	longestBackoff := RetryBackoff
	if c.Version.hasExponentialBackoff() && !c.get(RetryBackoff).is(0) {
		longestBackoff = RetryBackoffMax
	}

	needed := []string{Acks, Retries, Linger, RequestTimeout, DeliveryTimeout, RetryBackoff, longestBackoff}
	for _, name := range needed {
		if !c.get(name).number.Known {
			return maybe.Of[Policy]{}
		}
	}

	return maybe.Known(Policy{
		Acks:            int(c.get(Acks).number.Value),
		Retries:         int(c.get(Retries).number.Value),
		Linger:          c.duration(Linger),
		RequestTimeout:  c.duration(RequestTimeout),
		DeliveryTimeout: c.duration(DeliveryTimeout),
		firstBackoff:    c.duration(RetryBackoff),
		longestBackoff:  c.duration(longestBackoff),
	})
}

// duration returns a known setting that is in milliseconds. The cap keeps it from overflowing.
func (c *Client) duration(name string) time.Duration {
	millis := capToInt32(c.get(name).number.Value)
	return time.Duration(millis) * time.Millisecond
}

// Backoff is the pause after so many retries, without the client's 20% jitter.
// From 3.7 it doubles up to a cap; before, it is constant.
func (p Policy) Backoff(retries int) time.Duration {
	// 64 doublings pass any cap, and more could reach infinity.
	doublings := min(retries, 64)
	uncapped := float64(p.firstBackoff) * math.Pow(2, float64(doublings))
	return time.Duration(min(uncapped, float64(p.longestBackoff)))
}

// WithoutLeader is the window while a partition has no leader. Waiting for one uses no retries.
func (p Policy) WithoutLeader() Window {
	return Window{Seconds: p.DeliveryTimeout.Seconds(), EndedBy: DeliveryTimeout}
}

// WhileRefused is the window while a leader answers with a retriable error, as it does under min ISR.
//
// With retries=10 and the defaults of 4.0, that is 5 ms of linger, then backoffs of 0.1, 0.2,
// 0.4 and 0.8 s, then six at the cap of 1 s: 7.505 s.
func (p Policy) WhileRefused() Window {
	seconds := p.Linger.Seconds()

	retries := 0
	for retries < p.Retries && p.Backoff(retries) < p.longestBackoff {
		seconds += p.Backoff(retries).Seconds()
		retries++
	}

	// The rest are all at the cap. Even with no backoff, an attempt takes a round trip.
	eachRemaining := max(p.longestBackoff, time.Millisecond)
	seconds += float64(p.Retries-retries) * eachRemaining.Seconds()

	if seconds >= p.DeliveryTimeout.Seconds() {
		return Window{Seconds: p.DeliveryTimeout.Seconds(), EndedBy: DeliveryTimeout}
	}
	return Window{Seconds: math.Round(seconds*1000) / 1000, EndedBy: Retries}
}
