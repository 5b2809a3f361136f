package kafka

import (
	"iter"

	"golang.org/x/sync/errgroup"
)

// lanes is how many connections one batch may use to one broker. sarama cannot
// pipeline, so chunks go side by side to keep latency from adding up.
const lanes = 8

// inLanes sends every chunk, also after one fails, and returns the first error.
func inLanes[T any](chunks iter.Seq[[]T], send func([]T) error) error {
	var group errgroup.Group
	group.SetLimit(lanes)
	for chunk := range chunks {
		group.Go(func() error { return send(chunk) })
	}
	return group.Wait()
}

// chunkByWeight cuts items into runs that weigh at most limit, or hold one item.
func chunkByWeight[T any](items []T, limit int, weigh func(T) int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		start, total := 0, 0
		for i, item := range items {
			weight := weigh(item)
			if i > start && total+weight > limit {
				if !yield(items[start:i]) {
					return
				}
				start, total = i, 0
			}
			total += weight
		}
		if start < len(items) {
			yield(items[start:])
		}
	}
}
