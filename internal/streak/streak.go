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
	logger        *slog.Logger
	task          string
	failures      int
	since, logged time.Time
}

// New returns a Log for the named task.
func New(logger *slog.Logger, task string) *Log { return &Log{logger: logger, task: task} }

// Record takes the outcome of one attempt.
func (l *Log) Record(err error) {
	now := time.Now()
	if err == nil {
		if l.failures > 0 {
			l.logger.Info(l.task+" recovered", "failures", l.failures, "after", now.Sub(l.since).Round(time.Second))
		}
		l.failures = 0
		return
	}
	l.failures++
	switch {
	case l.failures == 1:
		l.since, l.logged = now, now
		l.logger.Warn(l.task+" failed", "err", err)
	case now.Sub(l.logged) >= summaryInterval:
		l.logged = now
		l.logger.Warn(l.task+" still fails", "failures", l.failures, "for", now.Sub(l.since).Round(time.Second), "err", err)
	}
}
