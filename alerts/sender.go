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
		s.push(ctx)
	}
}

// restore reads back, once, what an earlier process left firing.
func (s *sender) restore(ctx context.Context) {
	if s.restored {
		return
	}

	alerts, err := s.peer.active(ctx, s.service.evaluator.target)
	if err != nil {
		// A proxy may let us write but not read. Nothing is left to restore after one lifetime.
		s.restored = time.Since(s.service.startedAt) > alertLifetime
		return
	}
	s.service.restore(alerts)
	s.restored = true
}

// push sends the alerts that have fired or resolved since the last push, and all of them once a minute.
func (s *sender) push(ctx context.Context) {
	alerts := s.service.Latest().Value.Alerts
	resendAll := time.Since(s.resentAt) >= resendInterval

	var due []*Alert
	for i := range alerts {
		alert := &alerts[i]
		if alert.Pending() {
			continue
		}
		if resendAll || !s.isDelivered(alert) {
			due = append(due, alert)
		}
	}
	if len(due) == 0 {
		return
	}

	err := s.peer.post(ctx, due)
	if ctx.Err() != nil {
		return
	}
	s.log.Record(err)
	if err != nil {
		s.success.Set(0)
		clear(s.delivered) // It may come back with its memory empty.
		return
	}

	s.success.Set(1)
	s.markDelivered(alerts)
	if resendAll {
		s.resentAt = time.Now()
	}
}

func (s *sender) isDelivered(alert *Alert) bool {
	wasFiring, sent := s.delivered[alert.Labels.Hash()]
	return sent && wasFiring == alert.Firing()
}

func (s *sender) markDelivered(alerts []Alert) {
	s.delivered = make(map[uint64]bool, len(s.delivered))
	for _, alert := range alerts {
		if !alert.Pending() {
			s.delivered[alert.Labels.Hash()] = alert.Firing()
		}
	}
}
