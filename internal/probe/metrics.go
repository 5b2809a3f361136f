package probe

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// brokerLabel names the broker that should lead the partition, or that coordinates the group.
const brokerLabel = "broker"

type metrics struct {
	running prometheus.Gauge

	// A writer's.
	attempts         *prometheus.CounterVec
	retries          *prometheus.CounterVec
	failedDeliveries *prometheus.CounterVec
	lostRecords      *prometheus.CounterVec
	deliverySuccess  *prometheus.GaugeVec
	lastOutage       *prometheus.GaugeVec
	budgetUsed       *prometheus.GaugeVec
	recentLoss       *prometheus.GaugeVec
	unreadRecords    *prometheus.GaugeVec
	produceDuration  *prometheus.HistogramVec
	endToEndDuration *prometheus.HistogramVec

	// A committer's.
	failedCommits  *prometheus.CounterVec
	commitSuccess  *prometheus.GaugeVec
	commitDuration *prometheus.HistogramVec
}

// Metric documents one of the probe's metrics.
type Metric struct {
	Name   string
	Help   string
	Labels []string
}

// Catalog lists the probe's metrics.
func Catalog() []Metric {
	unregistered := &metricFactory{with: promauto.With(nil)}
	declareMetrics(unregistered)
	return unregistered.catalog
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	return declareMetrics(&metricFactory{with: promauto.With(registerer)})
}

func declareMetrics(f *metricFactory) *metrics {
	return &metrics{
		running: f.gauge("kafka_probe_running",
			"0 while the probe lacks its topic or an ACL."),

		attempts: f.brokerCounter("kafka_probe_attempts_total",
			"Produce requests sent."),
		retries: f.brokerCounter("kafka_probe_retries_total",
			"Retries spent, by the error that caused them.", "error"),
		failedDeliveries: f.brokerCounter("kafka_probe_failed_deliveries_total",
			"Records given up on, by the last error.", "error"),
		lostRecords: f.brokerCounter("kafka_probe_lost_records_total",
			"Acknowledged records that never arrived."),
		failedCommits: f.brokerCounter("kafka_probe_failed_commits_total",
			"Commits given up on."),

		deliverySuccess: f.brokerGauge("kafka_probe_delivery_success",
			"1 if the last record was acknowledged."),
		commitSuccess: f.brokerGauge("kafka_probe_commit_success",
			"1 if the last commit was accepted."),
		lastOutage: f.brokerGauge("kafka_probe_last_write_outage_seconds",
			"From the first record that met trouble to the next acknowledgement."),
		budgetUsed: f.brokerGauge("kafka_probe_recent_budget_used_ratio",
			"The largest share of its delivery time-out or its retries that a record needed in the last 30 minutes."),
		recentLoss: f.brokerGauge("kafka_probe_recent_loss",
			"1 if a record was lost in the last 30 minutes."),
		unreadRecords: f.brokerGauge("kafka_probe_unread_records",
			"Acknowledged records that have not been read back yet."),

		produceDuration: f.brokerHistogram("kafka_probe_produce_duration_seconds",
			"From creating a record to its acknowledgement, with retries."),
		endToEndDuration: f.brokerHistogram("kafka_probe_end_to_end_duration_seconds",
			"From creating a record to reading it back."),
		commitDuration: f.brokerHistogram("kafka_probe_commit_duration_seconds",
			"From looking for the coordinator to an accepted commit."),
	}
}

// createWriterSeries exports zeros from the start, so that a first failure is an increase.
func (m *metrics) createWriterSeries(broker string) {
	m.attempts.WithLabelValues(broker)
	m.retries.WithLabelValues(broker, "NOT_LEADER_FOR_PARTITION")
	m.failedDeliveries.WithLabelValues(broker, deliveryTimeoutName)
	m.lostRecords.WithLabelValues(broker)
	m.lastOutage.WithLabelValues(broker)
}

func (m *metrics) deleteWriterSeries(broker string) {
	labels := prometheus.Labels{brokerLabel: broker}
	m.attempts.DeletePartialMatch(labels)
	m.retries.DeletePartialMatch(labels)
	m.failedDeliveries.DeletePartialMatch(labels)
	m.lostRecords.DeletePartialMatch(labels)
	m.deliverySuccess.DeletePartialMatch(labels)
	m.lastOutage.DeletePartialMatch(labels)
	m.budgetUsed.DeletePartialMatch(labels)
	m.recentLoss.DeletePartialMatch(labels)
	m.unreadRecords.DeletePartialMatch(labels)
	m.produceDuration.DeletePartialMatch(labels)
	m.endToEndDuration.DeletePartialMatch(labels)
}

func (m *metrics) deleteCommitterSeries(broker string) {
	labels := prometheus.Labels{brokerLabel: broker}
	m.failedCommits.DeletePartialMatch(labels)
	m.commitSuccess.DeletePartialMatch(labels)
	m.commitDuration.DeletePartialMatch(labels)
}

// metricFactory creates metrics and lists them, so that the docs cannot differ from what is exported.
type metricFactory struct {
	with    promauto.Factory
	catalog []Metric
}

func (f *metricFactory) gauge(name, help string) prometheus.Gauge {
	f.catalog = append(f.catalog, Metric{Name: name, Help: help})
	return f.with.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
}

func (f *metricFactory) brokerCounter(name, help string, moreLabels ...string) *prometheus.CounterVec {
	labels := append([]string{brokerLabel}, moreLabels...)
	f.catalog = append(f.catalog, Metric{Name: name, Help: help, Labels: labels})
	return f.with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
}

func (f *metricFactory) brokerGauge(name, help string) *prometheus.GaugeVec {
	labels := []string{brokerLabel}
	f.catalog = append(f.catalog, Metric{Name: name, Help: help, Labels: labels})
	return f.with.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
}

func (f *metricFactory) brokerHistogram(name, help string) *prometheus.HistogramVec {
	labels := []string{brokerLabel}
	buckets := []float64{.005, .01, .025, .05, .1, .25, 1, 5, 15, 60}
	f.catalog = append(f.catalog, Metric{Name: name, Help: help, Labels: labels})
	return f.with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
}

// oneIf turns a condition into a sample value.
func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
