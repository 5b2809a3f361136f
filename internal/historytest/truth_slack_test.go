package historytest

import (
	"fmt"
	"math"
)

// verdict is what the daemon must say, and what it may. The two differ only where it cannot know.
type verdict struct {
	must bool
	may  bool
}

func exactly(holds bool) verdict {
	return verdict{must: holds, may: holds}
}

func (v verdict) and(other verdict) verdict {
	return verdict{must: v.must && other.must, may: v.may && other.may}
}

func (v verdict) or(other verdict) verdict {
	return verdict{must: v.must || other.must, may: v.may || other.may}
}

func (v verdict) not() verdict {
	return verdict{must: !v.may, may: !v.must}
}

// span holds the values that count as right.
type span struct {
	low  float64
	high float64
}

// nothing holds no value.
var nothing = span{low: math.Inf(1), high: math.Inf(-1)}

func point(value float64) span {
	return span{low: value, high: value}
}

func (s span) String() string {
	return fmt.Sprintf("%.7g to %.7g", s.low, s.high)
}

func (s span) contains(value float64) bool {
	return s.low <= value && value <= s.high
}

func (s span) widened(by float64) span {
	return span{low: s.low - by, high: s.high + by}
}

func (s span) above(threshold float64) verdict {
	return verdict{must: s.low > threshold, may: s.high > threshold}
}

func (s span) union(other span) span {
	return span{low: min(s.low, other.low), high: max(s.high, other.high)}
}

// larger spans the larger of two values.
func (s span) larger(other span) span {
	return span{low: max(s.low, other.low), high: max(s.high, other.high)}
}

// counting adds one if the verdict holds.
func (s span) counting(v verdict) span {
	if v.must {
		s.low++
	}
	if v.may {
		s.high++
	}
	return s
}

// passed tells whether a time between two polls exceeds a threshold. If they are equal, milliseconds decide.
func passed(elapsed, threshold float64) verdict {
	return span{low: elapsed - instant, high: elapsed + instant}.above(threshold)
}
