package state

import (
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/internal/streak"
)

const (
	// Damage counts as a failure for long enough to raise an alert.
	damageShownFor = 15 * time.Minute
	// A disk that has not answered for this long is taken to hang.
	hangsAfter = time.Minute
)

// health reports how saving goes, in the log and in metrics.
type health struct {
	logger  *slog.Logger
	savedAt *prometheus.GaugeVec
	away    *prometheus.GaugeVec

	mu        sync.Mutex
	log       *streak.Log
	failing   bool
	damagedAt time.Time
	busySince time.Time
}

func newHealth(logger *slog.Logger) *health {
	return &health{
		logger: logger,
		log:    streak.New(logger, "Saving state"),
		savedAt: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "kafka_lookout_state_saved_timestamp_seconds",
			Help: "When this process last saved its state.",
		}, nil),
		away: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: "kafka_lookout_state_away_seconds",
			Help: "How old the saved state was when this process restored it. Left out if there was none.",
		}, nil),
	}
}

func (h *health) register(registerer prometheus.Registerer) {
	success := prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "kafka_lookout_state_success",
		Help: "1 if the state can be saved, and no damaged file was found in the last 15 minutes.",
	}, h.success)
	registerer.MustRegister(success, h.savedAt, h.away)
}

func (h *health) success() float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	hangs := !h.busySince.IsZero() && time.Since(h.busySince) > hangsAfter
	if h.failing || hangs || time.Since(h.damagedAt) < damageShownFor {
		return 0
	}
	return 1
}

// record takes the outcome of a save.
func (h *health) record(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failing = err != nil
	h.log.Record(err)
}

func (h *health) recordDamage(err error) {
	h.logger.Warn("Saved state cannot be used", "err", err)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.damagedAt = time.Now()
}

func (h *health) recordSave(at time.Time) {
	h.savedAt.WithLabelValues().Set(float64(at.UnixMilli()) / 1000)
}

func (h *health) recordAbsence(away time.Duration) { h.away.WithLabelValues().Set(away.Seconds()) }

func (h *health) setBusy(busy bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.busySince = time.Time{}
	if busy {
		h.busySince = time.Now()
	}
}
