package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/wait"
)

// writer delivers one record at a time to one partition, and reads each back.
type writer struct {
	*Probe
	label  string
	reader reader
	sent   int
	// outageStart is when the first record that met trouble was created, or zero.
	outageStart  time.Time
	budget, lost recentPeak
}

func (p *Probe) newWriter(partition int32, label string) *writer {
	target := cluster.TopicPartition{Topic: cluster.ProbeName, Partition: partition}
	return &writer{Probe: p, label: label, reader: reader{Probe: p, target: target, cursor: cluster.Unknown}}
}

func (w *writer) round(ctx context.Context) error {
	if w.sent == 0 {
		w.metrics.startWriter(w.label)
	}
	// The log's end is noted before the first record, since acks=0 gives no offset to read from.
	if err := w.reader.seek(ctx); kafka.Denied(err) {
		return err
	}
	w.sent++
	r := record{value: fmt.Sprint(w.id, "-", w.sent), created: time.Now()}
	d := w.deliver(ctx, r)
	if ctx.Err() != nil || kafka.Denied(d.err) {
		return d.err
	}
	w.report(r, d)
	if d.err != nil {
		return d.err
	}

	arrived, lost, err := w.reader.readBack(ctx, r, d.offset)
	for _, r := range arrived {
		w.metrics.endToEnd.WithLabelValues(w.label).Observe(time.Since(r.created).Seconds())
	}
	w.metrics.lost.WithLabelValues(w.label).Add(float64(lost))
	w.metrics.recentLoss.WithLabelValues(w.label).Set(w.lost.observe(flag(lost > 0)))
	w.metrics.unread.WithLabelValues(w.label).Set(float64(len(w.reader.pending)))
	return err
}

// delivery is how one record fared.
type delivery struct {
	offset  int64
	retries int
	// troubled is set if the first try did not do.
	troubled bool
	err      error
}

var errExpired = errors.New("delivery.timeout.ms has passed")

// deliver follows the Java producer: a retry is spent only on a request that
// was sent, and the delivery time-out ends everything, even a request in flight.
func (w *writer) deliver(ctx context.Context, r record) (d delivery) {
	ctx, cancel := context.WithDeadline(ctx, r.created.Add(w.Policy.DeliveryTimeout))
	defer cancel()
	for wait.For(ctx, w.Policy.Linger); ctx.Err() == nil; d.troubled = true {
		var address string
		if address, d.err = w.leaders.address(ctx, w.reader.target.Partition); d.err == nil {
			d.offset, d.err = w.pool.Produce(ctx, address, w.reader.target, []byte(r.value), w.Policy.Acks, w.Policy.RequestTimeout)
		}
		if address == "" || errors.Is(d.err, kafka.ErrNotSent) {
			wait.For(ctx, lookUpAge)
			continue
		}
		w.metrics.attempts.WithLabelValues(w.label).Inc()
		if ctx.Err() != nil && d.err != nil {
			break
		}
		if d.err == nil || !kafka.Retriable(d.err) || d.retries >= w.Policy.Retries {
			return d
		}
		w.metrics.retries.WithLabelValues(w.label, kafka.ErrorName(d.err)).Inc()
		wait.For(ctx, w.Policy.Backoff(d.retries))
		d.retries++
	}
	d.err = fmt.Errorf("%w: %w", errExpired, cmp.Or(d.err, ctx.Err()))
	return d
}

func (w *writer) report(r record, d delivery) {
	took := time.Since(r.created)
	// A wait for a dead follower succeeds at the first try, and is an outage all the same.
	if (d.troubled || d.err != nil || took > w.Policy.Linger+time.Second) && w.outageStart.IsZero() {
		w.outageStart = r.created
	}
	used := max(took.Seconds()/w.Policy.DeliveryTimeout.Seconds(), float64(d.retries)/float64(w.Policy.Retries+1))
	if d.err != nil {
		reason := kafka.ErrorName(d.err)
		if errors.Is(d.err, errExpired) {
			reason = "DELIVERY_TIMEOUT"
		}
		used = 1
		w.metrics.failures.WithLabelValues(w.label, reason).Inc()
	} else {
		w.metrics.produce.WithLabelValues(w.label).Observe(took.Seconds())
		if !w.outageStart.IsZero() {
			w.metrics.lastOutage.WithLabelValues(w.label).Set(time.Since(w.outageStart).Seconds())
			w.outageStart = time.Time{}
		}
	}
	w.metrics.delivered.WithLabelValues(w.label).Set(flag(d.err == nil))
	w.metrics.budgetUsed.WithLabelValues(w.label).Set(w.budget.observe(min(used, 1)))
}
