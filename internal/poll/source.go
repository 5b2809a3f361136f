package poll

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

const (
	// Data older than this many intervals is withdrawn.
	freshIntervals = 3
	// A short interval should not make a busy broker look dead.
	shortestDeadline = 10 * time.Second
	longestDeadline  = 30 * time.Second
)

// source is one kind of reading, with its own pace, deadline and connections.
type source struct {
	interval, deadline time.Duration
	read               func(context.Context) error
	pool               *kafka.Pool
	wakeUp             wait.Signal
	// essential is set if a broker that lacks its API counts as a failure.
	essential bool

	// polling lets another source borrow a poll without overlapping this one's.
	polling sync.Mutex
	log     *streak.Log

	// Poller.mu guards the rest.
	status cluster.Source
	readAt time.Time
}

func (p *Poller) newSource(name string, interval time.Duration, read func(context.Context) error) *source {
	return &source{
		interval: interval, deadline: min(max(interval, shortestDeadline), longestDeadline),
		read: read, pool: p.client.NewPool(), wakeUp: wait.NewSignal(),
		log: streak.New(p.options.Logger.With("source", name), "Poll"), status: cluster.Source{Name: name},
	}
}

func (s *source) fresh() bool { return time.Since(s.readAt) <= freshIntervals*s.interval }

func (s *source) isAmong(names []string) bool {
	return len(names) == 0 || slices.Contains(names, s.status.Name)
}

// wake asks for a poll ahead of its time.
func (s *source) wake() { s.wakeUp.Raise() }

func (p *Poller) repeat(ctx context.Context, s *source) {
	ticker := time.NewTicker(s.interval)
	defer ticker.Stop()
	// Off the beat of the others, the metadata shares neither the cores nor a peak of memory with them.
	if s == p.metadata {
		defer time.AfterFunc(s.interval/2, func() { ticker.Reset(s.interval); s.wake() }).Stop()
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-s.wakeUp:
		}
		p.poll(ctx, s)
	}
}

func (p *Poller) poll(ctx context.Context, s *source) {
	s.polling.Lock()
	defer s.polling.Unlock()
	pollCtx, cancel := context.WithTimeoutCause(ctx, s.deadline, fmt.Errorf("no answer within %s", s.deadline))
	defer cancel()

	start := time.Now()
	err := s.read(pollCtx)
	if ctx.Err() != nil {
		return
	}
	unsupported := kafka.Unsupported(err) && !s.essential
	if unsupported {
		err = nil
	}
	if p.options.Explain != nil {
		err = p.options.Explain(err)
	}
	if !errors.Is(err, errNoMetadata) { // The metadata source has said so.
		s.log.Record(err)
	}

	p.mu.Lock()
	s.status.Tried, s.status.Unsupported, s.status.Err, s.status.Duration = true, unsupported, err, time.Since(start)
	if err == nil && !unsupported {
		s.status.LastSuccess = time.Now()
	}
	p.mu.Unlock()
	p.polled.Raise()
}

// halfOf gives one step of a poll half of the time left, so that one slow broker cannot starve the next step.
func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	half := time.Until(deadline) / 2
	return context.WithTimeoutCause(ctx, half, fmt.Errorf("no answer within %s", half.Round(100*time.Millisecond)))
}
