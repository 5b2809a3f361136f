// Package modeltest takes readings through the memory to a model, in made-up time.
package modeltest

import (
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/clustertest"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/model"
)

// LookupsPerPoll is more than any test needs.
const LookupsPerPoll = 5000

// Watch does what a poller does, for a cluster on paper.
type Watch struct {
	model.Snapshot
	Cluster  *clustertest.Cluster
	Interval time.Duration
	Now      time.Time
}

// NewWatch returns a watch that has read nothing yet.
func NewWatch(c *clustertest.Cluster, interval time.Duration) *Watch {
	return &Watch{
		Snapshot: model.Snapshot{Settings: history.NewSettings(interval)},
		Cluster:  c,
		Interval: interval,
		Now:      time.Unix(1_800_000_000, 0),
	}
}

// Watching returns a watch at the default interval, after its first poll.
func Watching(c *clustertest.Cluster) *Watch {
	w := NewWatch(c, 15*time.Second)
	w.Poll()
	return w
}

// Of returns the model after one poll.
func Of(c *clustertest.Cluster) *model.Model { return Watching(c).Model() }

// Read takes in readings at the present time.
func (w *Watch) Read(readings ...cluster.Reading) {
	for _, reading := range readings {
		step := history.Step{Reading: reading, At: w.Now, Earlier: w.Readings, Settings: w.Settings}
		w.Memory = history.Advance(w.Memory, step)
		reading.StoreIn(&w.Readings)
	}
}

// Poll lets one interval pass, and reads the cluster.
func (w *Watch) Poll() {
	w.Now = w.Now.Add(w.Interval)
	w.Read(w.Cluster.Metadata(), w.Cluster.Pings(), w.Cluster.TopicConfigs(), w.Cluster.Offsets())
	w.Read(history.Search(w.Memory, w.Settings, LookupsPerPoll, w.answer))
}

// answer is what Kafka says to a user without Read.
func (w *Watch) answer(questions cluster.Questions) (answers cluster.Lookups, more bool) {
	return cluster.Lookups{Times: w.Cluster.FindTimes(questions.Times)}, true
}

// Pass polls until at least so much time has passed.
func (w *Watch) Pass(duration time.Duration) {
	end := w.Now.Add(duration)
	for w.Now.Before(end) {
		w.Poll()
	}
}

// Model derives the present model.
func (w *Watch) Model() *model.Model { return model.New(w.Snapshot) }
