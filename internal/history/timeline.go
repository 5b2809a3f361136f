package history

import (
	"slices"
	"sort"
)

// Timeline says when a partition's end offset had which value. Its marks rise in offset and in time.
type Timeline []Mark

// Mark says that the end offset was at least Offset from one time, and at most Offset until another.
type Mark struct {
	Offset int64
	From   Time
	// Until is Never if no such time is known.
	Until Time
}

// arrival bounds the time at which a record arrived.
type arrival struct {
	// after is Never if the record may be older than all that we know.
	after    Time
	by       Time
	estimate Time
}

// above returns the index of the first mark that is past an offset.
func (t Timeline) above(offset int64) int {
	return sort.Search(len(t), func(i int) bool { return t[i].Offset > offset })
}

// end returns the last end offset. The timeline must not be empty.
func (t Timeline) end() int64 { return t[len(t)-1].Offset }

// arrivalOf bounds the record at an offset below the end, by the marks on either side of it.
func (t Timeline) arrivalOf(offset int64) arrival {
	i := t.above(offset)
	high := t[i]
	if i == 0 || t[i-1].Until == Never {
		return arrival{after: Never, by: high.From, estimate: high.From}
	}

	low := t[i-1]
	share := float64(offset-low.Offset) / float64(high.Offset-low.Offset)
	return arrival{
		after:    low.Until,
		by:       high.From,
		estimate: low.Until + Time(share*float64(high.From-low.Until)),
	}
}

// extended returns a copy that ends with the present end offset.
func (t Timeline) extended(end int64, now Time) Timeline {
	if len(t) > 0 && t.end() > end {
		t = nil // The log was truncated, or the topic is a new one.
	}
	if len(t) > 0 && t.end() == end {
		t = slices.Clone(t)
		t[len(t)-1].Until = now
		return t
	}
	return slices.Concat(t, Timeline{{Offset: end, From: now, Until: now}})
}

// narrowed returns a copy which says that the record at an offset arrived within a period.
// Producers choose their own timestamps, so a period that contradicts the marks is cut to fit them.
func (t Timeline) narrowed(offset int64, after, by Time) Timeline {
	known := t.arrivalOf(offset)
	after = min(max(after, known.after), known.by)
	by = max(min(by, known.by), known.after)

	t = slices.Clone(t)
	i := t.above(offset)
	if t[i].Offset > offset+1 {
		t = slices.Insert(t, i, Mark{Offset: offset + 1, From: by})
	}
	if i == 0 || t[i-1].Offset < offset {
		t = slices.Insert(t, i, Mark{Offset: offset, From: by})
	}

	for i := range t {
		mark := &t[i]
		if mark.Offset <= offset+1 {
			mark.From = min(mark.From, by)
		}
		if mark.Offset >= offset {
			mark.Until = max(mark.Until, after)
		}
	}
	return t
}
