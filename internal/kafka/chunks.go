package kafka

import (
	"iter"

	"golang.org/x/sync/errgroup"
)

// lanes is how many connections one batch may use to one broker. sarama cannot
// pipeline, so chunks are sent in parallel to keep their latencies from adding up.
const lanes = 8

// inLanes sends every chunk, even after one fails, and returns the first error.
func inLanes[T any](chunks iter.Seq[[]T], send func([]T) error) error {
	var group errgroup.Group
	group.SetLimit(lanes)

	for chunk := range chunks {
		group.Go(func() error { return send(chunk) })
	}
	return group.Wait()
}

// chunkByWeight cuts items into chunks that weigh at most limit. A heavier item
// gets a chunk of its own. The chunks are slices of items, not copies.
func chunkByWeight[T any](items []T, limit int, weigh func(T) int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		start := 0
		chunkWeight := 0
		for i, item := range items {
			weight := weigh(item)
			if i > start && chunkWeight+weight > limit {
				if !yield(items[start:i]) {
					return
				}
				start = i
				chunkWeight = 0
			}
			chunkWeight += weight
		}

		if start < len(items) {
			yield(items[start:])
		}
	}
}
