package progress

import (
	"math"
	"slices"
	"sort"
)

// A time is known well enough within this share of its age.
const precision = 0.04

// timeline remembers when a partition's end offset had which value, in Unix milliseconds.
type timeline struct {
	// marks rise in offset and in time.
	marks []mark
	// keepFrom is the lowest offset of a consumer on the move, which will pass every mark above it.
	keepFrom int64
	// askedIn is the last round with a look-up here. A request may name a partition only once.
	askedIn int
}

// mark says that the end offset was at least this from one time, and at most this up to another (or 0).
type mark struct {
	offset, from, to int64
	// pinned marks stand on either side of a commit.
	pinned bool
}

// bracket holds the time when a record arrived. after is 0 if that was before all that we know.
type bracket struct {
	after, by, estimate int64
}

// observe adds the present end offset, and drops what no consumer will need.
func (t *timeline) observe(end, now int64) {
	if n := len(t.marks); n > 0 && t.marks[n-1].offset > end {
		t.marks = t.marks[:0] // The log was cut back, or the topic is a new one.
	}
	kept := t.marks[:0]
	for i, m := range t.marks {
		if !m.pinned && i < len(t.marks)-1 {
			next := t.marks[i+1]
			passed := next.offset <= t.keepFrom
			crowded := len(kept) > 0 && float64(next.from-kept[len(kept)-1].to) <= precision*float64(now-next.from)
			if passed || crowded {
				continue
			}
		}
		m.pinned = false
		kept = append(kept, m)
	}
	t.marks, t.keepFrom = kept, math.MaxInt64
	if n := len(kept); n > 0 && kept[n-1].offset == end {
		kept[n-1].to = now
	} else {
		t.marks = append(kept, mark{offset: end, from: now, to: now})
	}
}

// narrow notes that the record at an offset arrived within a period. What
// contradicts the marks is bent to fit, because producers choose their own timestamps.
func (t *timeline) narrow(offset, after, by int64) {
	known := t.arrival(offset)
	after, by = min(max(after, known.after), known.by), max(min(by, known.by), known.after)
	i := t.above(offset)
	if t.marks[i].offset > offset+1 {
		t.marks = slices.Insert(t.marks, i, mark{offset: offset + 1, from: by})
	}
	if i == 0 || t.marks[i-1].offset < offset {
		t.marks = slices.Insert(t.marks, i, mark{offset: offset, from: by})
	}
	for i := range t.marks {
		m := &t.marks[i]
		if m.offset <= offset+1 {
			m.from = min(m.from, by)
		}
		if m.offset >= offset {
			m.to = max(m.to, after)
		}
	}
}

func (t *timeline) above(offset int64) int {
	return sort.Search(len(t.marks), func(i int) bool { return t.marks[i].offset > offset })
}

// arrival brackets the record at an offset below the end, and pins the marks that do so.
func (t *timeline) arrival(offset int64) bracket {
	i := t.above(offset)
	high := &t.marks[i]
	if high.pinned = true; i == 0 {
		return bracket{by: high.from, estimate: high.from}
	}
	low := &t.marks[i-1]
	low.pinned = true
	if low.to == 0 {
		return bracket{by: high.from, estimate: high.from}
	}
	share := float64(offset-low.offset) / float64(high.offset-low.offset)
	return bracket{low.to, high.from, low.to + int64(share*float64(high.from-low.to))}
}
