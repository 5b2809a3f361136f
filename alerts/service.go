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

	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/streak"
	"example.com/kafka-lookout/internal/wait"
)

// A cluster that keeps changing is evaluated no more often than this.
const shortestPause = time.Second

// ServiceOptions says what to evaluate, and where to send the result.
type ServiceOptions struct {
	Rules *Rules
	// Labels go on every alert. They must include instance, and tell this cluster from others.
	Labels        map[string]string
	ExternalURL   *url.URL
	Alertmanagers []*url.URL
	Client        *http.Client
	// Changed, if set, has the rules run at once when it has a value.
	Changed    <-chan struct{}
	Registerer prometheus.Registerer
	Logger     *slog.Logger
}

// Evaluation is the state of the alerts after the rules have run.
type Evaluation struct {
	// Alerts are the pending, firing and recently resolved ones, worst first. The slice is shared: do not change it.
	Alerts []Alert
	// Err names the rules that failed. Their alerts are as an earlier evaluation left them.
	Err error
	// Troubles says what else keeps alerts from reaching anybody.
	Troubles []string

	nextDue        time.Time
	listsAllGroups bool
	at             time.Time
	clusterID      maybe.Of[string]
	lastFiredAt    time.Time
	lastPagedAt    time.Time
}

// View is the metrics, and how far they can be trusted.
type View interface {
	Metrics
	// CanJudge reports whether a metric could disprove an alert with these labels that an earlier process raised,
	// and which has fired for so long.
	CanJudge(metric string, label func(name string) string, age time.Duration) bool
	// SeesKafka reports whether the metrics are current.
	SeesKafka() bool
	// ListsAllGroups reports whether no group could be missing.
	ListsAllGroups() bool
	// HasTriedAll reports whether every source has been polled.
	HasTriedAll() bool
	// ClusterID says which cluster the metrics are of.
	ClusterID() maybe.Of[string]
}

// latestView asks for the view anew at each use. It holds a whole model, which is too large to keep.
type latestView func() View

func (l latestView) Select(wanted func(name string) bool, visit func(collector.Sample)) {
	l().Select(wanted, visit)
}

// Service evaluates the rules on a schedule and pushes the alerts.
type Service struct {
	view      latestView
	changed   <-chan struct{}
	senders   []*sender
	startedAt time.Time
	health    healthMetrics
	log       *streak.Log
	reloads   chan *Rules
	latest    atomic.Pointer[Evaluation]
	// restored waits for the first evaluation of its cluster.
	restored atomic.Pointer[restored]

	// mu keeps a sender from restoring alerts in the middle of an evaluation.
	mu        sync.Mutex
	evaluator *Evaluator
	clusterID maybe.Of[string]
}

// NewService returns a service that has evaluated nothing yet. It calls view once for each evaluation,
// and from any goroutine that reads an annotation that queries.
func NewService(view func() View, options ServiceOptions) *Service {
	service := &Service{
		view:      view,
		changed:   options.Changed,
		startedAt: time.Now(),
		health:    newHealthMetrics(options.Registerer),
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
	evaluation := *latest
	evaluation.Troubles = s.troubles(evaluation)
	return maybe.Known(evaluation)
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
	tick := time.Now()
	at := tick
	for {
		s.evaluate(ctx, at)

		interval := s.evaluator.Rules.Interval
		if overdue := time.Since(tick); overdue >= 0 {
			tick = tick.Add(overdue.Truncate(interval) + interval)
		}
		due := tick
		if page := s.evaluator.nextPageAt; !page.IsZero() && page.Before(due) {
			due = page
		}

		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(due)):
			at = onWallClock(due)
		case <-s.changed:
			wait.For(ctx, min(time.Until(at.Add(shortestPause)), time.Until(due)))
			at = time.Now()
		case rules := <-s.reloads:
			s.evaluator.Rules = rules
			tick = time.Now()
			at = tick
		}
	}
}

// onWallClock returns the same instant as the wall clock has it now. That jumps when the host wakes from a suspend.
func onWallClock(instant time.Time) time.Time {
	now := time.Now()
	return now.Add(instant.Sub(now))
}

func (s *Service) evaluate(ctx context.Context, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()

	view := s.view()
	resumed := s.followCluster(view.ClusterID(), at)
	err := s.evaluator.runRules(ctx, view, s.view, at)
	if ctx.Err() != nil {
		return
	}
	s.evaluator.confirm(at, view.HasTriedAll())
	s.evaluator.keep(at, func(alert *Alert) bool {
		return alert.isRestored() && !s.evaluator.Rules.canJudge(alert, view)
	})
	s.evaluator.settle(at, view.SeesKafka())

	s.log.Record(err)
	s.health.recordEvaluation(err)
	s.publish(Evaluation{
		Err:            err,
		nextDue:        time.Now().Add(s.evaluator.Rules.Interval),
		listsAllGroups: view.ListsAllGroups(),
		at:             at,
		clusterID:      s.clusterID,
	})
	s.restored.CompareAndSwap(resumed, nil)
}

func (s *Service) restore(alerts []Alert) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.evaluator.Restore(alerts)

	// If the rules have not run yet, their first evaluation publishes these alerts.
	if latest := s.latest.Load(); latest != nil {
		s.publish(*latest)
	}
}

// publish adds the present alerts to an evaluation.
func (s *Service) publish(evaluation Evaluation) {
	evaluation.Alerts = s.evaluator.Alerts()
	evaluation.noteLastFired()
	s.latest.Store(&evaluation)
	for _, sender := range s.senders {
		sender.changed.Raise()
	}
}
