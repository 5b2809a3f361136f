package historytest

import (
	"context"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/collector"
	"example.com/kafka-lookout/internal/history"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/model"
	"example.com/kafka-lookout/internal/poll"
	"example.com/kafka-lookout/internal/security"
)

// daemon is the product from the poller to the rules, with the shipped thresholds.
type daemon struct {
	collector *collector.Collector
	evaluator *alerts.Evaluator
	stop      func()
}

func startDaemon(ctx context.Context, w *world, rules *alerts.Rules) *daemon {
	client := kafka.NewClient(security.Settings{})
	client.Dial = w.cluster.Dial
	poller := poll.New(client, poll.Options{
		Bootstrap:        w.cluster.Addresses(),
		MetadataInterval: duration(w.interval),
		OffsetsInterval:  duration(w.interval),
		ConfigInterval:   5 * time.Minute,
		Settings:         history.NewSettings(duration(w.interval)),
		Search:           poll.DaemonSearch,
		Explain:          func(err error) error { return err },
		Logger:           slog.New(slog.DiscardHandler),
	})

	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { poller.Run(ctx) })

	target := map[string]string{"job": alerts.Job, "instance": "history"}
	return &daemon{
		collector: collector.New(model.NewLive(poller.Snapshot).Model, prometheus.NewRegistry(), collector.Options{}),
		evaluator: alerts.NewEvaluator(rules, target, &url.URL{}),
		stop: func() {
			cancel()
			running.Wait()
		},
	}
}

// subject is what a series or an alert is about. Either part may be empty.
type subject struct {
	group string
	topic string
}

type seriesKey struct {
	name string
	subject
}

type series struct {
	labels map[string]string
	value  float64
}

// report is all that a user can see after a poll.
type report struct {
	series map[seriesKey]series
	alerts []alerts.Alert
}

func (d *daemon) report(ctx context.Context, at time.Time) (report, error) {
	view := d.collector.View()
	if err := d.evaluator.Evaluate(ctx, view, at); err != nil {
		return report{}, err
	}

	r := report{series: map[seriesKey]series{}, alerts: d.evaluator.Alerts()}
	view.Select(isCompared, func(sample collector.Sample) {
		labels := map[string]string{}
		for i, name := range sample.LabelNames {
			labels[name] = sample.LabelValues[i]
		}
		about := subject{group: labels["consumergroup"], topic: labels["topic"]}
		r.series[seriesKey{name: sample.Name, subject: about}] = series{labels: labels, value: sample.Value}
	})
	return r, nil
}

func isCompared(name string) bool {
	return strings.HasPrefix(name, groupPrefix) ||
		strings.HasPrefix(name, "kafka_idle_") ||
		strings.HasPrefix(name, "kafka_topic_written_")
}

func (r report) value(name string, about subject) maybe.Of[float64] {
	found, ok := r.series[seriesKey{name: name, subject: about}]
	return maybe.If(ok, found.value)
}

// label is empty if there is no such series.
func (r report) label(name string, about subject, label string) string {
	return r.series[seriesKey{name: name, subject: about}].labels[label]
}
