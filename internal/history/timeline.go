package history

import (
	"slices"
	"sort"
)

// Timeline says when we saw a partition's end offset at which value. Its marks rise in offset and in time.
type Timeline []Mark

// Mark says that the end offset was Offset from one poll until another.
type Mark struct {
	Offset int64
	From   Time
	Until  Time
}

// bounds says between which times something happened.
type bounds struct {
	// after is Never if it may be older than all that we know.
	after    Time
	by       Time
	estimate Time
}

// above returns the index of the first mark that is past an offset.
func (t Timeline) above(offset int64) int {
	return sort.Search(len(t), func(i int) bool { return t[i].Offset > offset })
}

// last returns the mark of the present end offset. The timeline must not be empty.
func (t Timeline) last() Mark { return t[len(t)-1] }

// arrivalOf bounds the arrival of an offset below the end, by the marks on either side of it.
func (t Timeline) arrivalOf(offset int64) bounds {
	i := t.above(offset)
	high := t[i]
	if i == 0 {
		return bounds{after: Never, by: high.From, estimate: high.From}
	}
	low := t[i-1]
	estimate := interpolate(offset, low.Offset, high.Offset, low.Until, high.From)
	return bounds{after: low.Until, by: high.From, estimate: estimate}
}

// interpolate assumes that the offsets between two were written at an even pace.
func interpolate(offset, low, high int64, lowTime, highTime Time) Time {
	share := float64(offset-low) / float64(high-low)
	return lowTime + Time(share*float64(highTime-lowTime))
}

// extended returns a copy that ends with the present end offset.
func (t Timeline) extended(end int64, now Time) Timeline {
	if len(t) > 0 && t.last().Offset > end {
		t = nil // The log was truncated, or the topic is a new one.
	}
	if len(t) > 0 && t.last().Offset == end {
		t = slices.Clone(t)
		t[len(t)-1].Until = now
		return t
	}
	return slices.Concat(t, Timeline{{Offset: end, From: now, Until: now}})
}
