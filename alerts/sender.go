package alerts

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

const (
	resendInterval = time.Minute
	retryInterval  = 5 * time.Second
)

// sender keeps one Alertmanager up to date. It works from the latest state
// rather than a queue, so downtime of any length loses no firing alert.
type sender struct {
	peer    alertmanager
	service *Service
	changed wait.Signal
	success prometheus.Gauge
	log     *streak.Log

	restored bool
	// delivered holds, by the hash of its labels, whether each alert was firing when last sent.
	delivered map[uint64]bool
	resentAt  time.Time
}

func (s *sender) run(ctx context.Context) {
	retry := time.NewTicker(retryInterval)
	defer retry.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		case <-retry.C:
		}
		s.restore(ctx)
		if tried, err := s.push(ctx); tried && ctx.Err() == nil {
			s.log.Record(err)
			s.success.Set(0)
			if err == nil {
				s.success.Set(1)
			}
		}
	}
}

// restore reads back, once, what an earlier process left firing.
func (s *sender) restore(ctx context.Context) {
	if s.restored {
		return
	}
	alerts, err := s.peer.active(ctx, s.service.evaluator.target)
	if err == nil {
		s.service.restore(alerts)
	}
	// A proxy may let us write but not read. Nothing is left to restore after one lifetime.
	s.restored = err == nil || time.Since(s.service.startedAt) > alertLifetime
}

func (s *sender) push(ctx context.Context) (tried bool, err error) {
	resend := time.Since(s.resentAt) >= resendInterval
	state := map[uint64]bool{}
	var due []Alert
	for _, alert := range s.service.Alerts() {
		if alert.FiredAt.IsZero() {
			continue
		}
		key := alert.Labels.Hash()
		state[key] = alert.Firing()
		if wasFiring, sent := s.delivered[key]; resend || !sent || wasFiring != alert.Firing() {
			due = append(due, alert)
		}
	}
	if len(due) == 0 {
		return false, nil
	}
	if err := s.peer.post(ctx, due); err != nil {
		clear(s.delivered) // It may come back with its memory empty.
		return true, err
	}
	s.delivered = state
	if resend {
		s.resentAt = time.Now()
	}
	return true, nil
}
