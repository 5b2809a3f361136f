package historytest

import (
	"slices"

	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/simulator"
)

type kind string

const (
	plain     kind = "plain"
	open      kind = "open"
	committed kind = "committed"
	aborted   kind = "aborted"
	marker    kind = "marker"
)

// entry is what one offset holds.
type entry struct {
	kind      kind
	arrival   float64
	timestamp float64
}

// isRecord counts the records of an open transaction, since a consumer is waiting for them.
func (e entry) isRecord() bool {
	return e.kind != aborted && e.kind != marker
}

// partition remembers every offset from 0, deleted or not.
type partition struct {
	number       int32
	entries      []entry
	start        int
	transactions []*transaction
}

type transaction struct {
	simulated *simulator.Transaction
	offsets   []int
	endsAt    float64
}

func (p *partition) end() int {
	return len(p.entries)
}

func (p *partition) stableEnd() int {
	stable := p.end()
	for _, tx := range p.transactions {
		stable = min(stable, tx.offsets[0])
	}
	return stable
}

func (p *partition) write(e entry, count int) {
	p.entries = append(p.entries, slices.Repeat([]entry{e}, count)...)
}

// firstRecord returns the first offset in a range that holds a record.
func (p *partition) firstRecord(from, to int) maybe.Of[int] {
	for offset := from; offset < to; offset++ {
		if p.entries[offset].isRecord() {
			return maybe.Known(offset)
		}
	}
	return maybe.Of[int]{}
}

// largestTimestamp is the largest from the log start up to and including an offset.
func (p *partition) largestTimestamp(offset int) float64 {
	largest := p.entries[offset].timestamp
	for earlier := p.start; earlier < offset; earlier++ {
		largest = max(largest, p.entries[earlier].timestamp)
	}
	return largest
}

// doubtfulTail counts the last offsets that are not records, or may yet turn out not to be.
func (p *partition) doubtfulTail() int {
	count := 0
	for _, e := range slices.Backward(p.entries) {
		if e.kind == plain || e.kind == committed {
			break
		}
		count++
	}
	return count
}
