package positions

import (
	"time"

	"example.com/kafka-lookout/internal/history"
)

// sizeLimit is the most that one daemon's files take for one cluster, in bytes.
const sizeLimit = 200_000_000

// These are ages. The first and the last have a margin, so that a query for just two hours or 14 days ago is served.
const (
	minutesKept    = 2*time.Hour + 10*time.Minute
	tenMinutesKept = 6 * time.Hour
	hoursKept      = 14*24*time.Hour + time.Hour
)

// thin returns those of the sorted snapshots that are still needed once there is one for now. Recent ones stay
// at most a minute apart. Of older ones the first of each period stays, which is also the first of a longer period.
func thin(snapshots []history.Time, now history.Time) []history.Time {
	var kept []history.Time
	last := history.Never
	for i, at := range snapshots {
		next := now
		if i+1 < len(snapshots) {
			next = snapshots[i+1]
		}

		var isNeeded bool
		switch age := now.Sub(at); {
		case age <= minutesKept:
			isNeeded = next.Sub(last) > time.Minute
		case age <= tenMinutesKept:
			isNeeded = period(at, 10*time.Minute) != period(last, 10*time.Minute)
		case age <= hoursKept:
			isNeeded = period(at, time.Hour) != period(last, time.Hour)
		}
		if isNeeded {
			kept = append(kept, at)
			last = at
		}
	}
	return kept
}

func period(at history.Time, length time.Duration) int64 { return int64(at) / length.Milliseconds() }
