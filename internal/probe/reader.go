package probe

import (
	"context"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

const (
	fetchWait   = 500 * time.Millisecond
	readTimeout = 5 * time.Second
	// Under min ISR, acks=1 records stay unreadable for as long as that lasts.
	pendingLimit = 10000
)

type record struct {
	value   string
	created time.Time
}

// reader follows one partition, looking for the records that were acknowledged.
type reader struct {
	*Probe
	target  cluster.TopicPartition
	cursor  int64
	pending []record
}

// seek puts a cursor that has no place yet at the end of the log.
func (r *reader) seek(ctx context.Context) error {
	if r.cursor != cluster.Unknown {
		return nil
	}
	log, err := r.logRange(ctx)
	if err == nil {
		r.cursor = log.End
	}
	return err
}

func (r *reader) logRange(ctx context.Context) (kafka.LogQuery, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	queries := []kafka.LogQuery{{TopicPartition: r.target}}
	address, err := r.leaders.address(ctx, r.target.Partition)
	if err == nil {
		r.pool.LogRanges(ctx, address, queries)
		err = queries[0].Err
	}
	return queries[0], err
}

// readBack looks for an acknowledged record and any earlier ones still unseen.
// They were written in order, so one is lost once a later one has arrived.
func (r *reader) readBack(ctx context.Context, latest record, offset int64) (arrived []record, lost int, err error) {
	if offset != cluster.Unknown && (r.cursor == cluster.Unknown || offset < r.cursor) {
		r.cursor = offset // The log was cut back.
	}
	if r.cursor == cluster.Unknown {
		return nil, 0, nil
	}
	r.pending = append(r.pending[max(0, len(r.pending)-pendingLimit):], latest)

	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	address, err := r.leaders.address(ctx, r.target.Partition)
	for err == nil && len(r.pending) > 0 {
		var values [][]byte
		if values, r.cursor, err = r.pool.Fetch(ctx, address, r.target, r.cursor, fetchWait); len(values) == 0 {
			break
		}
		for _, value := range values {
			if i := slices.IndexFunc(r.pending, func(p record) bool { return p.value == string(value) }); i >= 0 {
				arrived, lost, r.pending = append(arrived, r.pending[i]), lost+i, r.pending[i+1:]
			}
		}
	}
	if kafka.OutOfRange(err) {
		if log, err := r.logRange(ctx); err == nil {
			r.cursor = log.Start
		}
	}
	return arrived, lost, err
}
