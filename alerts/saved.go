package alerts

import (
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"example.com/kafka-lookout/internal/maybe"
)

// So many of the worst alerts have their texts expanded to be saved. The others' are made again from their value.
const savedTexts = 100

// Saved is the pending and firing alerts after one evaluation. Its times are in Unix milliseconds.
type Saved struct {
	At     int64
	Alerts []SavedAlert
}

// SavedAlert is an Alert as plain data. A time is 0 if the Alert's is zero.
type SavedAlert struct {
	// Labels has names and values in turn.
	Labels     []string
	ActiveAt   int64
	FiredAt    int64
	SeenAt     int64
	ResolvesAt int64

	// Metric and Value are those of the rule's result.
	Metric string
	Value  float64
	Texts  map[string]string
	// ReadBack is set if it came from Alertmanager, and its condition has not been seen since.
	ReadBack bool
}

// restored is what an earlier process saved of a cluster.
type restored struct {
	clusterID string
	Saved
}

// Restore has the alerts go on from the first evaluation of that cluster.
func (s *Service) Restore(clusterID string, saved Saved) {
	s.restored.Store(&restored{clusterID: clusterID, Saved: saved})
}

// Save returns the alerts of a cluster. It does not wait for an evaluation.
func (s *Service) Save(clusterID string) Saved {
	if waiting := s.restored.Load(); waiting != nil && waiting.clusterID == clusterID {
		return waiting.Saved
	}
	latest := s.latest.Load()
	if latest == nil || !maybe.Is(latest.clusterID, clusterID) {
		return Saved{}
	}

	saved := Saved{At: latest.at.UnixMilli(), Alerts: make([]SavedAlert, 0, len(latest.Alerts))}
	var texts []string
	for i := range latest.Alerts {
		alert := &latest.Alerts[i]
		if alert.resolved() {
			continue
		}
		// One array holds the labels of many alerts.
		if room := 2 * alert.Labels.Len(); cap(texts) < room {
			texts = make([]string, 0, max(room, 4096))
		}
		alert.Labels.Range(func(label labels.Label) { texts = append(texts, label.Name, label.Value) })
		saved.Alerts = append(saved.Alerts, alert.save(texts, len(saved.Alerts) < savedTexts))
		texts = texts[len(texts):]
	}
	return saved
}

func (a *Alert) save(labelTexts []string, withTexts bool) SavedAlert {
	saved := SavedAlert{
		Labels:     labelTexts,
		ActiveAt:   toMillis(a.ActiveAt),
		FiredAt:    toMillis(a.FiredAt),
		SeenAt:     toMillis(a.seenAt),
		ResolvesAt: toMillis(a.resolvesAt),
		ReadBack:   a.isRestored(),
	}
	if !a.isRestored() {
		saved.Metric = a.texts.from.series.Get(model.MetricNameLabel)
		saved.Value = a.texts.from.value
	}
	if a.isRestored() || withTexts && a.Firing() {
		saved.Texts = a.Annotations()
	}
	return saved
}

// LastFired returns when an alert last began to fire, and when a critical one did.
func (s *Service) LastFired() (anyAt, criticalAt time.Time) {
	latest := s.latest.Load()
	if latest == nil {
		return time.Time{}, time.Time{}
	}
	return latest.lastFiredAt, latest.lastPagedAt
}

func (e *Evaluation) noteLastFired() {
	for i := range e.Alerts {
		alert := &e.Alerts[i]
		if alert.FiredAt.After(e.lastFiredAt) {
			e.lastFiredAt = alert.FiredAt
		}
		if alert.rank <= otherCritical && alert.FiredAt.After(e.lastPagedAt) {
			e.lastPagedAt = alert.FiredAt
		}
	}
}

func toMillis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(millis int64, later time.Duration) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis).Add(later)
}
