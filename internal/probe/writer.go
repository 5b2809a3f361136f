package probe

import (
	"context"
	"fmt"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
	"example.com/kafka-lookout/internal/producer"
)

// A delivery that takes this much longer than linger.ms is an outage, even at the
// first attempt. That is what a leader waiting for a dead follower looks like.
const slowDelivery = time.Second

// record is one of the probe's records. Its value is unique.
type record struct {
	value     string
	createdAt time.Time
}

// writer delivers one record at a time to one partition, and reads each back.
type writer struct {
	kafka     Kafka
	leaders   *leaderCache
	metrics   *metrics
	policy    producer.Policy
	partition cluster.TopicPartition
	probeID   string
	// label is the preferred leader's ID, as a label value.
	label  string
	reader *reader

	recordsCreated int
	// outageStart is when the first record that met trouble was created. It is known only during an outage.
	outageStart maybe.Of[time.Time]
	budgetUsed  recentPeak
	loss        recentPeak
}

func (p *Probe) newWriter(number int32, label string) *writer {
	p.metrics.createWriterSeries(label)

	partition := cluster.TopicPartition{Topic: cluster.ProbeName, Partition: number}
	return &writer{
		kafka:     p.kafka,
		leaders:   p.leaders,
		metrics:   p.metrics,
		policy:    p.options.Policy,
		partition: partition,
		probeID:   p.id,
		label:     label,
		reader:    &reader{kafka: p.kafka, leaders: p.leaders, partition: partition},
	}
}

func (w *writer) name() string {
	return "Probe delivery"
}

func (w *writer) deleteSeries() {
	w.metrics.deleteWriterSeries(w.label)
}

func (w *writer) round(ctx context.Context) error {
	// This comes before the record, because acks=0 gives no offset to read from.
	// A failure other than a denial must not keep the record from being sent.
	if err := w.reader.placeCursor(ctx); kafka.Denied(err) {
		return err
	}

	record := w.newRecord()
	delivery := w.deliver(ctx, record)
	if ctx.Err() != nil || kafka.Denied(delivery.err) {
		return delivery.err // Neither says anything about the broker's health.
	}
	if delivery.err != nil {
		w.reportFailure(record, delivery.err)
		return delivery.err
	}
	w.reportSuccess(record, delivery)

	w.reader.expect(record, delivery.offset)
	result, err := w.reader.readBack(ctx)
	w.reportReading(result)
	return err
}

func (w *writer) newRecord() record {
	w.recordsCreated++
	return record{
		value:     fmt.Sprintf("%s-%d", w.probeID, w.recordsCreated),
		createdAt: time.Now(),
	}
}

func (w *writer) reportFailure(failed record, err error) {
	w.startOutage(failed)

	w.metrics.failedDeliveries.WithLabelValues(w.label, failureName(err)).Inc()
	w.metrics.deliverySuccess.WithLabelValues(w.label).Set(0)
	w.reportBudgetUsed(1)
}

func (w *writer) reportSuccess(delivered record, delivery delivery) {
	took := time.Since(delivered.createdAt)
	if delivery.hadTrouble || took > w.policy.Linger+slowDelivery {
		w.startOutage(delivered)
	}
	w.endOutage()

	w.metrics.produceDuration.WithLabelValues(w.label).Observe(took.Seconds())
	w.metrics.deliverySuccess.WithLabelValues(w.label).Set(1)

	shareOfTime := took.Seconds() / w.policy.DeliveryTimeout.Seconds()
	shareOfAttempts := float64(delivery.retries) / float64(w.policy.Retries+1)
	w.reportBudgetUsed(max(shareOfTime, shareOfAttempts))
}

// startOutage does nothing during an outage.
func (w *writer) startOutage(first record) {
	if !w.outageStart.Known {
		w.outageStart = maybe.Known(first.createdAt)
	}
}

// endOutage reports the length of the outage, if there is one.
func (w *writer) endOutage() {
	if !w.outageStart.Known {
		return
	}
	length := time.Since(w.outageStart.Value)
	w.metrics.lastOutage.WithLabelValues(w.label).Set(length.Seconds())
	w.outageStart = maybe.Of[time.Time]{}
}

func (w *writer) reportBudgetUsed(share float64) {
	peak := w.budgetUsed.observe(min(share, 1))
	w.metrics.budgetUsed.WithLabelValues(w.label).Set(peak)
}

func (w *writer) reportReading(result readResult) {
	for _, arrived := range result.arrived {
		took := time.Since(arrived.createdAt)
		w.metrics.endToEndDuration.WithLabelValues(w.label).Observe(took.Seconds())
	}

	recentLoss := w.loss.observe(oneIf(result.lost > 0))
	w.metrics.recentLoss.WithLabelValues(w.label).Set(recentLoss)
	w.metrics.lostRecords.WithLabelValues(w.label).Add(float64(result.lost))
	w.metrics.unreadRecords.WithLabelValues(w.label).Set(float64(len(w.reader.unread)))
}
