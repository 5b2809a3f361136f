package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/wait"
)

// deliveryTimeoutName is the error label for errDeliveryTimeout, which the protocol has no name for.
const deliveryTimeoutName = "DELIVERY_TIMEOUT"

var errDeliveryTimeout = errors.New("delivery.timeout.ms has passed")

// delivery is how one record fared.
type delivery struct {
	// offset is unknown after a failure, and with acks=0.
	offset  maybe.Of[int64]
	retries int
	// hadTrouble is set if the record was retried, or had to wait for a leader or a connection.
	hadTrouble bool
	err        error
}

// deliver follows the Java producer's rules: a retry is spent only on a request
// that was sent, and the delivery time-out ends everything, even a request in flight.
func (w *writer) deliver(ctx context.Context, r record) delivery {
	ctx, cancel := context.WithDeadline(ctx, r.createdAt.Add(w.policy.DeliveryTimeout))
	defer cancel()

	wait.For(ctx, w.policy.Linger)

	var d delivery
	for ctx.Err() == nil {
		d.offset, d.err = w.send(ctx, r)
		if d.err == nil {
			return d
		}
		d.hadTrouble = true

		if neverSent(d.err) {
			wait.For(ctx, metadataMaxAge)
			continue
		}
		if ctx.Err() != nil {
			break
		}
		if !kafka.Retriable(d.err) || d.retries >= w.policy.Retries {
			return d
		}

		w.metrics.retries.WithLabelValues(w.label, kafka.ErrorName(d.err)).Inc()
		wait.For(ctx, w.policy.Backoff(d.retries))
		d.retries++
	}

	lastErr := cmp.Or(d.err, ctx.Err())
	d.err = fmt.Errorf("%w: %w", errDeliveryTimeout, lastErr)
	return d
}

// send tries once to get a record to the partition's leader.
func (w *writer) send(ctx context.Context, r record) (maybe.Of[int64], error) {
	leader, err := w.leaders.address(ctx, w.partition.Partition)
	if err != nil {
		return maybe.Of[int64]{}, err
	}

	offset, err := w.kafka.Produce(ctx, leader, w.partition, []byte(r.value), w.policy.Acks, w.policy.RequestTimeout)
	if !neverSent(err) {
		w.metrics.attempts.WithLabelValues(w.label).Inc()
	}
	return offset, err
}

// neverSent reports whether send failed before a Produce request was sent.
func neverSent(err error) bool {
	return errors.Is(err, errNoBroker) || errors.Is(err, errNoLeader) || errors.Is(err, kafka.ErrNotSent)
}

// failureName returns the error label for a failed delivery.
func failureName(err error) string {
	if errors.Is(err, errDeliveryTimeout) {
		return deliveryTimeoutName
	}
	return kafka.ErrorName(err)
}
