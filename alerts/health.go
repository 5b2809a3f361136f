package alerts

import (
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// An evaluation that is this much later than its interval is taken not to end.
const evaluationGrace = time.Minute

// The metrics of the alerting itself.
const (
	failuresMetric    = "kafka_lookout_rule_evaluation_failures_total"
	successMetric     = "kafka_lookout_rule_evaluation_success"
	evaluatedMetric   = "kafka_lookout_rule_evaluation_timestamp_seconds"
	pushSuccessMetric = "kafka_lookout_alertmanager_push_success"
)

type healthMetrics struct {
	failures    prometheus.Counter
	success     *prometheus.GaugeVec
	evaluatedAt prometheus.Gauge
	pushSuccess *prometheus.GaugeVec
}

func newHealthMetrics(registerer prometheus.Registerer) healthMetrics {
	factory := promauto.With(registerer)
	health := healthMetrics{
		failures: factory.NewCounter(prometheus.CounterOpts{
			Name: failuresMetric,
			Help: "Evaluations in which a rule failed.",
		}),
		success: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: successMetric,
			Help: "1 if no rule failed in the last evaluation.",
		}, nil),
		evaluatedAt: factory.NewGauge(prometheus.GaugeOpts{
			Name: evaluatedMetric,
			Help: "When the last evaluation ended, or else when the daemon started.",
		}),
		pushSuccess: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: pushSuccessMetric,
			Help: "1 if the last push to this Alertmanager succeeded.",
		}, []string{"alertmanager"}),
	}
	health.evaluatedAt.SetToCurrentTime()
	return health
}

func (h healthMetrics) recordEvaluation(err error) {
	h.evaluatedAt.SetToCurrentTime()
	if err != nil {
		h.failures.Inc()
	}
	h.success.WithLabelValues().Set(successOf(err))
}

func successOf(err error) float64 {
	if err != nil {
		return 0
	}
	return 1
}

// troubles says what keeps alerts from reaching anybody, apart from a rule that fails.
func (s *Service) troubles(evaluation Evaluation) []string {
	var troubles []string
	if late := time.Since(evaluation.nextDue); late > evaluationGrace {
		const hung = "the rules are %s late, as an evaluation has not ended"
		troubles = append(troubles, fmt.Sprintf(hung, late.Round(time.Second)))
	}
	for _, sender := range s.senders {
		if failure := sender.failure.Load(); failure != nil && *failure != nil {
			troubles = append(troubles, fmt.Sprintf("alerts do not reach %s: %v", sender.peer.name(), *failure))
		}
	}
	return troubles
}
