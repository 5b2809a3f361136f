package collector

import (
	"strconv"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// value is a sample. An unknown one has no series.
type value = maybe.Of[float64]

// sink takes a metric's values without allocating.
type sink struct {
	visit       func(labelValues []string, value float64)
	labelValues []string
}

func (s *sink) add(v value, labelValues ...string) {
	if v.Known {
		s.labelValues = append(s.labelValues[:0], labelValues...)
		s.visit(s.labelValues, v.Value)
	}
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint64
}

func number[T integer](n T) value { return maybe.Known(float64(n)) }

func maybeNumber[T integer](n maybe.Of[T]) value { return maybe.If(n.Known, float64(n.Value)) }

// unlessZero is for a metric that is 0 for nearly everything, and left out there.
func unlessZero[T integer](n T) value { return maybe.If(n != 0, float64(n)) }

func flag(on bool) value {
	if on {
		return number(1)
	}
	return number(0)
}

func maybeFlag(on maybe.Of[bool]) value { return maybe.If(on.Known, flag(on.Value).Value) }

// onlyIf is a flag that is left out rather than 0.
func onlyIf(on bool) value { return maybe.If(on, 1.0) }

func seconds(d maybe.Of[time.Duration]) value { return maybe.If(d.Known, d.Value.Seconds()) }

// strconv allocates above 99, and most partition numbers and broker IDs are small.
var smallNumbers = sync.OnceValue(func() []string {
	numbers := make([]string, 4096)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	return numbers
})

// idLabel returns a partition number or a broker ID as a label's value.
func idLabel(id int32) string {
	if small := smallNumbers(); id >= 0 && int(id) < len(small) {
		return small[id]
	}
	return strconv.Itoa(int(id))
}

// perCluster is a single series without labels.
func perCluster(read func(*View) value) Series {
	return Series{collect: func(v *View, out *sink) { out.add(read(v)) }}
}
