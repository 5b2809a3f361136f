package history

import "example.com/kafka-lookout/internal/maybe"

// Window is the time that rates are taken over: a whole earlier period, and the recent one so far.
type Window struct {
	EarlierStart Time
	RecentStart  Time
}

// Flow counts offsets in each period of the Window.
type Flow struct {
	Earlier int64
	Recent  int64
}

func (w Window) advance(c clock) Window {
	if c.now.Sub(w.RecentStart) < c.settings.CommitPeriod/2 {
		return w
	}
	return Window{EarlierStart: w.RecentStart, RecentStart: c.now}
}

// Offsets returns the count in the whole window.
func (f Flow) Offsets() int64 { return f.Earlier + f.Recent }

// addToFlow counts what has passed since the last reading.
func (s *offsetsStep) addToFlow(flow Flow, offsets int64) Flow {
	flow.Recent += offsets
	if s.startsPeriod {
		return Flow{Earlier: flow.Recent}
	}
	return flow
}

// PerSecond turns a count in the window into a rate. It takes two readings of whatever was counted.
func (c Consumption) PerSecond(offsets int64, firstSeenAt Time) maybe.Of[float64] {
	span := c.ReadAt.Sub(max(c.Window.EarlierStart, firstSeenAt))
	if span <= 0 {
		return maybe.Of[float64]{}
	}
	return maybe.Known(float64(offsets) / span.Seconds())
}
