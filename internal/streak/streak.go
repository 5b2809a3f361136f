// Package streak keeps a failure that repeats from flooding the log.
package streak

import (
	"log/slog"
	"time"
)

const summaryInterval = 10 * time.Minute

// Log reports a run of failures in one line when it starts, a periodic summary,
// and one line when it ends. It is not safe for concurrent use.
type Log struct {
	logger *slog.Logger
	task   string

	failures      int
	firstFailedAt time.Time
	lastLoggedAt  time.Time
}

// New returns a Log for the named task.
func New(logger *slog.Logger, task string) *Log {
	return &Log{logger: logger, task: task}
}

// Record takes the outcome of one attempt.
func (l *Log) Record(err error) {
	if err != nil {
		l.recordFailure(err)
		return
	}

	if l.failures > 0 {
		l.logger.Info(l.task+" recovered", "failures", l.failures, "after", l.failingFor())
	}
	l.failures = 0
}

func (l *Log) recordFailure(err error) {
	now := time.Now()
	l.failures++

	switch {
	case l.failures == 1:
		l.firstFailedAt = now
		l.lastLoggedAt = now
		l.logger.Warn(l.task+" failed", "err", err)
	case now.Sub(l.lastLoggedAt) >= summaryInterval:
		l.lastLoggedAt = now
		l.logger.Warn(l.task+" still fails", "failures", l.failures, "for", l.failingFor(), "err", err)
	}
}

func (l *Log) failingFor() time.Duration {
	return time.Since(l.firstFailedAt).Round(time.Second)
}
