package history

import "time"

// Time is a moment in Unix milliseconds, like Kafka's timestamps. There are
// several for every commit, and a time.Time is three times the size.
type Time int64

// Never is the time of what has not happened.
const Never Time = 0

// TimeOf converts a time.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// Sub returns the time from earlier to t.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t-earlier) * time.Millisecond }

// Add returns the moment so much later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Unix returns it in whole seconds.
func (t Time) Unix() int64 { return int64(t) / 1000 }
