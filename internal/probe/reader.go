package probe

import (
	"context"
	"slices"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
	"example.com/kafka-lookout/internal/maybe"
)

const (
	fetchMaxWait = 500 * time.Millisecond
	readTimeout  = 5 * time.Second
	// Records written with acks=1 stay unreadable for as long as a partition is
	// under min ISR, so only this many earlier ones are remembered.
	unreadLimit = 10000
)

// reader follows one partition, looking for the records that were acknowledged.
type reader struct {
	kafka     Kafka
	leaders   *leaderCache
	partition cluster.TopicPartition

	// cursor is the offset to fetch next.
	cursor maybe.Of[int64]
	// unread holds the acknowledged records that have not been read back, oldest first.
	unread []record
}

// readResult is what became of the unread records in one reading.
type readResult struct {
	arrived []record
	lost    int
}

// placeCursor puts the cursor at the end of the log, unless it has a place already.
func (r *reader) placeCursor(ctx context.Context) error {
	if r.cursor.Known {
		return nil
	}

	log, err := r.logRange(ctx)
	if err != nil {
		return err
	}
	r.cursor = maybe.Known(log.End)
	return nil
}

// expect adds an acknowledged record to those to look for. Its offset is unknown with acks=0.
func (r *reader) expect(acknowledged record, offset maybe.Of[int64]) {
	if offset.Known {
		// An offset before the cursor means that the log was truncated.
		if !r.cursor.Known || offset.Value < r.cursor.Value {
			r.cursor = offset
		}
	}
	if !r.cursor.Known {
		return // There is no telling where to look for it.
	}

	if excess := len(r.unread) - unreadLimit; excess > 0 {
		r.unread = r.unread[excess:]
	}
	r.unread = append(r.unread, acknowledged)
}

// readBack fetches until no record is unread or the log ends. The result is valid even with an error.
func (r *reader) readBack(ctx context.Context) (readResult, error) {
	var result readResult
	if len(r.unread) == 0 {
		return result, nil
	}

	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()

	leader, err := r.leaders.address(ctx, r.partition.Partition)
	if err != nil {
		return result, err
	}

	for len(r.unread) > 0 {
		values, next, err := r.kafka.Fetch(ctx, leader, r.partition, r.cursor.Value, fetchMaxWait)
		r.cursor = maybe.Known(next)
		for _, value := range values {
			r.markRead(string(value), &result)
		}

		if kafka.OutOfRange(err) {
			r.rewind(ctx)
		}
		if err != nil || len(values) == 0 {
			return result, err
		}
	}
	return result, nil
}

// markRead takes a fetched value off the unread records. They were written in
// order, so those before it are lost.
func (r *reader) markRead(value string, result *readResult) {
	position := slices.IndexFunc(r.unread, func(unread record) bool { return unread.value == value })
	if position < 0 {
		return // It is another daemon's record, or a duplicate from a retry.
	}

	result.arrived = append(result.arrived, r.unread[position])
	result.lost += position
	r.unread = r.unread[position+1:]
}

// rewind moves the cursor to the start of the log. If that fails, the next fetch leads here again.
func (r *reader) rewind(ctx context.Context) {
	log, err := r.logRange(ctx)
	if err == nil {
		r.cursor = maybe.Known(log.Start)
	}
}

func (r *reader) logRange(ctx context.Context) (kafka.LogQuery, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()

	leader, err := r.leaders.address(ctx, r.partition.Partition)
	if err != nil {
		return kafka.LogQuery{}, err
	}

	queries := []kafka.LogQuery{{TopicPartition: r.partition}}
	r.kafka.LogRanges(ctx, leader, queries)
	return queries[0], queries[0].Err
}
