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
	"example.com/kafka-lookout/internal/maybe"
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

// Evaluation is the state of the alerts after the rules have run.
type Evaluation struct {
	// Alerts are the pending, firing and recently resolved ones, worst first. The slice is shared: do not change it.
	Alerts []Alert
	// Err names the rules that failed. Their alerts are as an earlier evaluation left them.
	Err error
}

// latestMetrics asks for the metrics anew at each use. They hold a whole model, which is too large to keep.
type latestMetrics func() Metrics

func (l latestMetrics) Select(wanted func(name string) bool, visit func(collector.Sample)) {
	l().Select(wanted, visit)
}

// Service evaluates the rules on a schedule and pushes the alerts.
type Service struct {
	metrics   latestMetrics
	senders   []*sender
	startedAt time.Time
	failures  prometheus.Counter
	log       *streak.Log
	reloads   chan *Rules
	latest    atomic.Pointer[Evaluation]

	// mu keeps a sender from restoring alerts in the middle of an evaluation.
	mu        sync.Mutex
	evaluator *Evaluator
}

// NewService returns a service that has evaluated nothing yet. It calls metrics once for each evaluation,
// and from any goroutine that reads an annotation that queries.
func NewService(metrics func() Metrics, options ServiceOptions) *Service {
	factory := promauto.With(options.Registerer)
	failures := factory.NewCounter(prometheus.CounterOpts{
		Name: "kafka_lookout_rule_evaluation_failures_total",
		Help: "Evaluations in which a rule failed.",
	})
	pushSuccess := factory.NewGaugeVec(prometheus.GaugeOpts{
		Name: "kafka_lookout_alertmanager_push_success",
		Help: "1 if the last push to this Alertmanager succeeded.",
	}, []string{"alertmanager"})

	service := &Service{
		metrics:   metrics,
		startedAt: time.Now(),
		failures:  failures,
		log:       streak.New(options.Logger, "Rule evaluation"),
		reloads:   make(chan *Rules, 1),
		evaluator: NewEvaluator(options.Rules, options.Labels, options.ExternalURL),
	}

	for _, address := range options.Alertmanagers {
		peer := alertmanager{url: address, client: options.Client, generatorURL: options.ExternalURL.String()}
		service.senders = append(service.senders, &sender{
			peer:    peer,
			service: service,
			changed: wait.NewSignal(),
			success: pushSuccess.WithLabelValues(peer.name()),
			log:     streak.New(options.Logger.With("alertmanager", peer.name()), "Push"),
		})
	}
	return service
}

// Latest returns the last evaluation, which is unknown before the first.
func (s *Service) Latest() maybe.Of[Evaluation] {
	latest := s.latest.Load()
	if latest == nil {
		return maybe.Of[Evaluation]{}
	}
	return maybe.Known(*latest)
}

// Reload replaces the rules. Only one goroutine may call it.
func (s *Service) Reload(rules *Rules) {
	// Drop rules that Run has not taken yet, so that the send cannot block.
	select {
	case <-s.reloads:
	default:
	}
	s.reloads <- rules
}

// Run works until the context ends. It resolves nothing on the way out, so a
// restart is not mistaken for a recovery.
func (s *Service) Run(ctx context.Context) {
	var senders sync.WaitGroup
	defer senders.Wait()
	for _, sender := range s.senders {
		senders.Go(func() { sender.run(ctx) })
	}

	// Evaluations are stamped with their due time. A late timer would otherwise
	// stretch a `for` of two intervals to three.
	due := time.Now()
	for {
		s.evaluate(ctx, due)

		interval := s.evaluator.Rules.Interval
		missed := time.Since(due).Truncate(interval)
		due = due.Add(missed + interval)

		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(due)):
		case rules := <-s.reloads:
			s.evaluator.Rules = rules
			due = time.Now()
		}
	}
}

func (s *Service) evaluate(ctx context.Context, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()

	err := s.evaluator.evaluate(ctx, s.metrics(), s.metrics, at)
	if ctx.Err() != nil {
		return
	}

	s.log.Record(err)
	if err != nil {
		s.failures.Inc()
	}
	s.publish(err)
}

func (s *Service) restore(alerts []Alert) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.evaluator.Restore(alerts)

	// If the rules have not run yet, their first evaluation publishes these alerts.
	if latest := s.Latest(); latest.Known {
		s.publish(latest.Value.Err)
	}
}

func (s *Service) publish(evaluationErr error) {
	s.latest.Store(&Evaluation{Alerts: s.evaluator.Alerts(), Err: evaluationErr})
	for _, sender := range s.senders {
		sender.changed.Raise()
	}
}
