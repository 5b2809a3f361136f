package probe

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Rules cannot look back, so gauges remember trouble for this long.
const recentWindow = 30 * time.Minute

// Metrics are labelled with the broker that should lead the partition, or that coordinates the group.
type metrics struct {
	catalog                                                          []Metric
	running                                                          prometheus.Gauge
	attempts, retries, failures, lost, commitFailures                *prometheus.CounterVec
	delivered, lastOutage, budgetUsed, recentLoss, unread, committed *prometheus.GaugeVec
	produce, endToEnd, commit                                        *prometheus.HistogramVec
}

// Metric documents one of the probe's metrics.
type Metric struct {
	Name, Help string
	Labels     []string
}

// Catalog lists the probe's metrics.
func Catalog() []Metric { return newMetrics(nil).catalog }

func newMetrics(registerer prometheus.Registerer) *metrics {
	with, broker := promauto.With(registerer), []string{"broker"}
	var catalog []Metric
	declare := func(name, help string, labels []string) prometheus.Opts {
		catalog = append(catalog, Metric{"kafka_probe_" + name, help, labels})
		return prometheus.Opts{Name: "kafka_probe_" + name, Help: help}
	}
	counter := func(name, help string, more ...string) *prometheus.CounterVec {
		labels := slices.Concat(broker, more)
		return with.NewCounterVec(prometheus.CounterOpts(declare(name, help, labels)), labels)
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		return with.NewGaugeVec(prometheus.GaugeOpts(declare(name, help, broker)), broker)
	}
	histogram := func(name, help string) *prometheus.HistogramVec {
		buckets := []float64{.005, .01, .025, .05, .1, .25, 1, 5, 15, 60}
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: declare(name, help, broker).Name, Help: help, Buckets: buckets}, broker)
	}
	m := &metrics{
		running:        with.NewGauge(prometheus.GaugeOpts(declare("running", "0 while the probe lacks its topic or a right.", nil))),
		attempts:       counter("attempts_total", "Produce requests sent."),
		retries:        counter("retries_total", "Retries spent, by the error that caused them.", "error"),
		failures:       counter("failed_deliveries_total", "Records given up on, by the last error.", "error"),
		lost:           counter("lost_records_total", "Acknowledged records that never arrived."),
		commitFailures: counter("failed_commits_total", "Commits given up on."),
		delivered:      gauge("delivery_success", "1 if the last record was acknowledged."),
		committed:      gauge("commit_success", "1 if the last commit was accepted."),
		lastOutage:     gauge("last_write_outage_seconds", "From the first record that met trouble to the next acknowledgement."),
		budgetUsed:     gauge("recent_budget_used_ratio", "The largest share of its delivery time-out or its retries that a record needed in the last 30 minutes."),
		recentLoss:     gauge("recent_loss", "1 if a record was lost in the last 30 minutes."),
		unread:         gauge("unread_records", "Acknowledged records that have not been read back yet."),
		produce:        histogram("produce_duration_seconds", "From creating a record to its acknowledgement, with retries."),
		endToEnd:       histogram("end_to_end_duration_seconds", "From creating a record to reading it back."),
		commit:         histogram("commit_duration_seconds", "From looking for the coordinator to an accepted commit."),
	}
	m.catalog = catalog
	return m
}

// startWriter shows zeros from the start, so that a first failure is an increase.
func (m *metrics) startWriter(broker string) {
	m.attempts.WithLabelValues(broker)
	m.retries.WithLabelValues(broker, "NOT_LEADER_FOR_PARTITION")
	m.lost.WithLabelValues(broker)
	m.lastOutage.WithLabelValues(broker)
	m.failures.WithLabelValues(broker, "DELIVERY_TIMEOUT")
}

func (m *metrics) forgetWriter(broker string) {
	forget(broker, m.attempts.MetricVec, m.retries.MetricVec, m.failures.MetricVec, m.lost.MetricVec, m.delivered.MetricVec, m.lastOutage.MetricVec,
		m.budgetUsed.MetricVec, m.recentLoss.MetricVec, m.unread.MetricVec, m.produce.MetricVec, m.endToEnd.MetricVec)
}

func (m *metrics) forgetCommitter(broker string) {
	forget(broker, m.committed.MetricVec, m.commitFailures.MetricVec, m.commit.MetricVec)
}

func forget(broker string, vectors ...*prometheus.MetricVec) {
	for _, vector := range vectors {
		vector.DeletePartialMatch(prometheus.Labels{"broker": broker})
	}
}

// recentPeak is the largest value within recentWindow.
type recentPeak struct {
	// Values fall from each to the next, as an older and smaller one can never be the peak.
	samples []sample
}

type sample struct {
	at    time.Time
	value float64
}

func (r *recentPeak) observe(value float64) (peak float64) {
	r.samples = slices.DeleteFunc(r.samples, func(s sample) bool { return s.value <= value || time.Since(s.at) > recentWindow })
	r.samples = append(r.samples, sample{time.Now(), value})
	return r.samples[0].value
}
