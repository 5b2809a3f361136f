package alerts

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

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
	log     *streak.Log
	// failure is the error of the last push, or nil.
	failure atomic.Pointer[error]

	restored bool
	// deliveries is by the hash of an alert's labels.
	deliveries map[uint64]delivery
	resendAt   time.Time
	backoff    time.Duration
}

// delivery is the last attempt to send an alert.
type delivery struct {
	firing   bool
	lapsing  bool
	seenAt   time.Time
	accepted bool
	// ownTexts and borrowedTexts are kept only while another daemon may know more: see borrowTexts.
	ownTexts      map[string]string
	borrowedTexts map[string]string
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

	stored, err := s.peer.active(ctx, s.service.evaluator.target)
	if err != nil {
		// A proxy may let us write but not read. Nothing is left to restore after one lifetime.
		s.restored = isRefusal(err) || time.Since(s.service.startedAt) > alertLifetime
		return
	}
	s.service.restore(stored.alerts())
	s.restored = true
}

// push sends the alerts that have fired or resolved since the last push, and the rest once a minute.
func (s *sender) push(ctx context.Context) {
	start := time.Now()
	evaluation := s.service.Latest().Value
	resends := !start.Before(s.resendAt)
	due := s.findDue(evaluation.Alerts, resends)
	if len(due) == 0 {
		return
	}

	batch := s.withRegardForOthers(ctx, due, evaluation.listsAllGroups)
	err := s.peer.post(ctx, batch)
	if ctx.Err() != nil {
		return
	}
	s.recordOutcome(err)

	if err != nil {
		s.resendAt = start.Add(s.nextBackoff(err))
		return
	}
	s.markAccepted(batch)
	if resends {
		s.backoff = 0
		s.resendAt = start.Add(resendInterval)
	}
}

// findDue notes the attempt, and forgets the alerts that are gone.
func (s *sender) findDue(alerts []Alert, resends bool) []*Alert {
	var due []*Alert
	deliveries := make(map[uint64]delivery, len(s.deliveries))
	for i := range alerts {
		alert := &alerts[i]
		// Only a hung evaluation lets an alert expire. If it arrived expired, it would resolve what another daemon sees.
		isExpiring := alert.Firing() && time.Until(alert.expiresAt()) < resendInterval
		if alert.Pending() || isExpiring || alert.Firing() && alert.unconfirmed {
			continue
		}

		last, wasTried := s.deliveries[alert.Labels.Hash()]
		// Alertmanager may have lost it while it lapsed.
		isBack := last.lapsing && !alert.isLapsing()
		last.lapsing = alert.isLapsing()
		isNews := !wasTried || last.firing != alert.Firing() || isBack
		// Another daemon may have resolved a lapsing alert already, and it must not fire again.
		needsRefresh := alert.Firing() && (!alert.isLapsing() || alert.seenAt.After(last.seenAt))
		if isNews || resends && (needsRefresh || !last.accepted) {
			due = append(due, alert)
			last.firing = alert.Firing()
			last.seenAt = alert.seenAt
			last.accepted = false
		}
		deliveries[alert.Labels.Hash()] = last
	}
	s.deliveries = deliveries
	return due
}

func (s *sender) markAccepted(batch []wireAlert) {
	for _, alert := range batch {
		sent := s.deliveries[alert.Labels.Hash()]
		sent.accepted = true
		s.deliveries[alert.Labels.Hash()] = sent
	}
}

func (s *sender) recordOutcome(err error) {
	s.log.Record(err)
	s.failure.Store(&err)
	s.service.health.pushSuccess.WithLabelValues(s.peer.name()).Set(successOf(err))
}

// nextBackoff grows only while Alertmanager answers with an error. One that is away should have its alerts at once.
func (s *sender) nextBackoff(err error) time.Duration {
	if _, answered := errors.AsType[statusError](err); !answered {
		return retryInterval
	}
	s.backoff = min(max(2*s.backoff, retryInterval), resendInterval)
	return s.backoff
}
