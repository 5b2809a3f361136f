package history

import (
	"math"

	"example.com/kafka-lookout/internal/cluster"
)

// The timestamp that finds a log's first record.
const earliestTimestamp = 1

// forever is later than every timestamp that is believed.
const forever Time = math.MaxInt64

// Stamps holds what look-ups have shown of one partition's timestamps. Every group shares them.
//
// They bound the largest timestamp up to an offset. That is what matters, in
// whatever order producers stamp their records: Kafka deletes a log from its
// start, so a record stays until every one before it has expired too.
type Stamps []Stamp

// Stamp says that every record before Offset is older than OlderThan.
type Stamp struct {
	Offset    int64
	OlderThan Time
	// Timestamp is that of the record at Offset, or Never if Offset was the end of the log.
	Timestamp Time
}

// newStamp takes the log as it was read before the look-up.
func newStamp(answer cluster.TimeAnswer, log cluster.Log, now Time) Stamp {
	asked := Time(answer.Query.From)
	// A clock that is ahead must not overflow ours.
	timestamp := min(max(Time(answer.Timestamp), asked), now)

	switch {
	case asked == earliestTimestamp && answer.Found:
		// If the first records were compacted away, the next one stands in for them.
		return Stamp{Offset: log.Start, OlderThan: asked, Timestamp: timestamp}
	case asked == earliestTimestamp:
		// The records have no timestamps, so they count as new.
		return Stamp{Offset: log.Start, OlderThan: asked, Timestamp: now}
	case answer.Found:
		return Stamp{Offset: answer.Offset, OlderThan: asked, Timestamp: timestamp}
	default:
		return Stamp{Offset: log.End, OlderThan: asked}
	}
}

// around returns the indexes of the stamps that bound an offset from below and from above, or -1.
func (s Stamps) around(offset int64) (low, high int) {
	low = -1
	high = -1
	for i, stamp := range s {
		switch {
		case stamp.Offset > offset:
			if high < 0 || stamp.OlderThan < s[high].OlderThan {
				high = i
			}
		case stamp.Timestamp != Never:
			if low < 0 || stamp.Timestamp > s[low].Timestamp {
				low = i
			}
		}
	}
	return low, high
}

// boundsOf bounds the largest timestamp up to an offset.
func (s Stamps) boundsOf(offset int64) bounds {
	low, high := s.around(offset)
	switch {
	case low < 0 && high < 0:
		return bounds{after: Never, by: forever, estimate: forever}
	case low < 0:
		return bounds{after: Never, by: s[high].OlderThan, estimate: s[high].OlderThan}
	case s[low].Offset == offset:
		return bounds{after: s[low].Timestamp, by: s[low].Timestamp, estimate: s[low].Timestamp}
	case high < 0:
		return bounds{after: s[low].Timestamp, by: forever, estimate: forever}
	}

	after := s[low].Timestamp
	by := max(after, s[high].OlderThan)
	return bounds{after: after, by: by, estimate: interpolate(offset, s[low].Offset, s[high].Offset, after, by)}
}

// within cuts bounds to fit between two times.
func (b bounds) within(after, by Time) bounds {
	return bounds{
		after:    min(max(b.after, after), by),
		by:       min(max(b.by, after), by),
		estimate: min(max(b.estimate, after), by),
	}
}
