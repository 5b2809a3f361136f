package probe

import (
	"slices"
	"time"
)

// The alert rules see only the present value of a gauge, so it has to show trouble for this long.
const recentWindow = 30 * time.Minute

// recentPeak is the largest value observed within recentWindow.
type recentPeak struct {
	// samples is oldest first and also largest first: a sample is dropped when
	// a later one is as large, since it can never be the peak again.
	samples []sample
}

type sample struct {
	at    time.Time
	value float64
}

// observe adds a value, and returns the peak.
func (r *recentPeak) observe(value float64) float64 {
	r.samples = slices.DeleteFunc(r.samples, func(old sample) bool {
		return old.value <= value || time.Since(old.at) > recentWindow
	})
	r.samples = append(r.samples, sample{at: time.Now(), value: value})
	return r.samples[0].value
}
