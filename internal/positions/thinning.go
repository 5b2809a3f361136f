package positions

import (
	"time"

	"example.com/kafka-lookout/internal/history"
)

// sizeLimit is the most that one daemon's files take for one cluster, in bytes.
const sizeLimit = 200_000_000

// tiers says how far apart the snapshots are up to an age. Each spacing is a multiple of the one before, so
// a snapshot that a later tier wants has been kept by the earlier ones. Each age has a margin, to answer for itself.
var tiers = []struct{ age, spacing time.Duration }{
	{age: 2*time.Hour + 10*time.Minute, spacing: time.Minute},
	{age: 8 * time.Hour, spacing: 10 * time.Minute},
	{age: 14*24*time.Hour + time.Hour, spacing: time.Hour},
}

// thin returns the first snapshot of each period. It takes them sorted.
func thin(snapshots []history.Time, now history.Time) []history.Time {
	var kept []history.Time
	for _, at := range snapshots {
		spacing, isWanted := spacingAt(now.Sub(at))
		if isWanted && (len(kept) == 0 || at/spacing != kept[len(kept)-1]/spacing) {
			kept = append(kept, at)
		}
	}
	return kept
}

func spacingAt(age time.Duration) (spacing history.Time, isWanted bool) {
	for _, tier := range tiers {
		if age <= tier.age {
			return history.Time(tier.spacing.Milliseconds()), true
		}
	}
	return 0, false
}
