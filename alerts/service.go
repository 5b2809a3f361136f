package alerts

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

// ServiceOptions says what to evaluate, and where to send the result.
type ServiceOptions struct {
	Rules *Rules
	// Labels go on every alert. They must include instance, and tell this cluster from others.
	Labels        map[string]string
	ExternalURL   *url.URL
	Alertmanagers []*url.URL
	Client        *http.Client
	Registerer    prometheus.Registerer
	Logger        *slog.Logger
}

// Service evaluates the rules on a schedule and pushes the alerts.
type Service struct {
	view      func() *collector.View
	senders   []*sender
	startedAt time.Time
	failures  prometheus.Counter
	log       *streak.Log
	reloads   chan *Rules
	latest    atomic.Pointer[[]Alert]

	mu        sync.Mutex
	evaluator *Evaluator
}

// NewService returns a service that has evaluated nothing yet.
func NewService(view func() *collector.View, options ServiceOptions) *Service {
	metrics := promauto.With(options.Registerer)
	s := &Service{
		view: view, startedAt: time.Now(), reloads: make(chan *Rules, 1),
		evaluator: NewEvaluator(options.Rules, options.Labels, options.ExternalURL),
		log:       streak.New(options.Logger, "Rule evaluation"),
		failures: metrics.NewCounter(prometheus.CounterOpts{
			Name: "kafka_lookout_rule_evaluation_failures_total", Help: "Evaluations in which a rule failed.",
		}),
	}
	success := metrics.NewGaugeVec(prometheus.GaugeOpts{
		Name: "kafka_lookout_alertmanager_push_success", Help: "1 if the last push to this Alertmanager succeeded.",
	}, []string{"alertmanager"})
	for _, address := range options.Alertmanagers {
		peer := alertmanager{address, options.Client, options.ExternalURL.String()}
		s.senders = append(s.senders, &sender{
			peer: peer, service: s, changed: wait.NewSignal(), success: success.WithLabelValues(peer.name()),
			log: streak.New(options.Logger.With("alertmanager", peer.name()), "Push"),
		})
	}
	return s
}

// Alerts returns the result of the last evaluation, worst first, or nil before
// the first. The result is shared: do not change it.
func (s *Service) Alerts() []Alert {
	if latest := s.latest.Load(); latest != nil {
		return *latest
	}
	return nil
}

// Reload replaces the rules. Only one goroutine may call it.
func (s *Service) Reload(rules *Rules) {
	select {
	case <-s.reloads:
	default:
	}
	s.reloads <- rules
}

// Run works until the context ends. It resolves nothing on the way out, so a
// restart is not mistaken for a recovery.
func (s *Service) Run(ctx context.Context) {
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, sender := range s.senders {
		wg.Go(func() { sender.run(ctx) })
	}
	// Evaluations are stamped with their due time. A late timer would otherwise
	// stretch a `for` of two intervals to three.
	for due := time.Now(); ; {
		s.evaluate(ctx, due)
		interval := s.evaluator.Rules.Interval
		due = due.Add(interval + time.Since(due).Truncate(interval))
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(due)):
		case s.evaluator.Rules = <-s.reloads:
			due = time.Now()
		}
	}
}

func (s *Service) evaluate(ctx context.Context, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.evaluator.Evaluate(ctx, s.view(), at)
	if ctx.Err() != nil {
		return
	}
	if s.log.Record(err); err != nil {
		s.failures.Inc()
	}
	s.publish()
}

func (s *Service) restore(alerts []Alert) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evaluator.Restore(alerts)
	s.publish()
}

func (s *Service) publish() {
	s.latest.Store(new(s.evaluator.Alerts()))
	for _, sender := range s.senders {
		sender.changed.Raise()
	}
}
