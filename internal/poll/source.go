package poll

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/history"
)

// source is one kind of reading, with its own pace, deadline and connections.
type source interface {
	schedule() schedule
	// read may return a reading together with an error, if it read only a part.
	// Without a reading, the last one stands until it is too old.
	read(ctx context.Context, known state) (cluster.Reading, error)
}

// followUpSource is a source whose reading raises questions that only the
// memory can put. Both readings are published together.
type followUpSource interface {
	followUp(ctx context.Context, known state) (cluster.Reading, error)
}

// schedule says when a source is polled, and how its outcome is judged.
type schedule struct {
	name     string
	interval time.Duration
	// withdraw removes the reading once it is too old. It is nil for one that holds until it is replaced.
	withdraw func(*cluster.Readings)
	// after names a source whose reading this one builds on. Its first poll waits for that, for at most waitLimit if set.
	after     string
	waitLimit time.Duration
	// dueEarly, if set, is asked after every other source's reading whether to poll now.
	dueEarly func(before, after cluster.Readings) bool
	// hurry, if set, is asked after each poll whether the next is due within a second.
	hurry func(known state) bool
	// retrySoon repeats a failed poll at the pace of the metadata, unless it was denied.
	retrySoon bool
	// mayTakeInterval lifts the deadline to the interval, for a cluster so large that it needs a long one.
	mayTakeInterval bool
	// withoutMetadata is set for a source that is polled while there is no recent metadata.
	withoutMetadata bool
	// essential is set if a broker that lacks its API counts as a failure.
	essential bool
}

const (
	// A reading is withdrawn when this many polls in a row have not replaced it.
	freshIntervals = 3
	// A short interval should not make a busy broker look dead.
	shortestDeadline = 10 * time.Second
	longestDeadline  = 30 * time.Second
	hurriedInterval  = time.Second
)

func (s schedule) deadline() time.Duration {
	deadline := max(s.interval, shortestDeadline)
	if s.mayTakeInterval {
		return deadline
	}
	return min(deadline, longestDeadline)
}

// state is the last reading of every source, however old, and the memory.
type state struct {
	cluster.Readings
	memory history.Memory
}

// hasReadOffsets is false while the offsets in the memory are an earlier process's.
func (s state) hasReadOffsets() bool {
	return s.memory.Consumption.ReadAt != history.Never && !s.memory.Resumed
}

var errNoMetadata = errors.New("no recent metadata: no broker answers")

// withTimeout ends with an error that says how long we waited.
func withTimeout(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer within %s", limit.Round(100*time.Millisecond)))
}

// halfOf gives one step of a poll half of the time left, so that one slow broker cannot starve the next step.
func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return withTimeout(ctx, time.Until(deadline)/2)
}
