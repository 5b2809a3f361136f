// Package wait holds the two ways in which background work waits.
package wait

import (
	"context"
	"time"
)

// For sleeps for the duration, and reports false if the context ended first.
func For(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}

// Signal wakes whoever receives from it. Raising it several times before that counts as once.
type Signal chan struct{}

// NewSignal returns a signal that is not raised.
func NewSignal() Signal {
	return make(Signal, 1)
}

// Raise raises the signal, and never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear forgets that it was raised.
func (s Signal) Clear() {
	select {
	case <-s:
	default:
	}
}
