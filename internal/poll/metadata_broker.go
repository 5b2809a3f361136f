package poll

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/maybe"
)

// How long an address has to itself before others are tried beside it.
const headStart = 250 * time.Millisecond

type pingOutcome struct {
	address string
	err     error
}

// findBroker returns one that answers. Those that only an earlier process has seen
// come after the bootstrap list, which may lead to another cluster by now.
func (s *metadataSource) findBroker(ctx context.Context, known state) (string, error) {
	if known.Topology != nil || len(known.memory.Replication.Brokers) == 0 {
		return s.race(ctx, s.candidates(known), known)
	}

	address, bootstrapErr := s.race(ctx, s.candidates(state{}), known)
	if bootstrapErr == nil {
		return address, nil
	}
	isBootstrap := func(address string) bool { return slices.Contains(s.bootstrap, address) }
	address, err := s.race(ctx, slices.DeleteFunc(s.candidates(known), isBootstrap), known)
	if err != nil {
		return "", bootstrapErr
	}
	return address, nil
}

// race returns the first address to answer a ping. Pings are raced
// rather than the metadata, which on a large cluster is megabytes.
func (s *metadataSource) race(ctx context.Context, waiting []string, known state) (string, error) {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := withTimeout(ctx, pingTimeout)
	defer cancel()

	outcomes := make(chan pingOutcome, len(waiting))
	running := 0
	startPings := func(count int) {
		count = min(count, len(waiting))
		for _, address := range waiting[:count] {
			// The bootstrap list defines which cluster we watch.
			clusterID := maybe.If(!slices.Contains(s.bootstrap, address), known.memory.ClusterID)
			wg.Go(func() {
				_, err := ping(ctx, s.kafka, address, clusterID)
				outcomes <- pingOutcome{address: address, err: err}
			})
		}
		waiting = waiting[count:]
		running += count
	}

	ticker := time.NewTicker(headStart)
	defer ticker.Stop()
	var firstErr error
	startPings(1)
	for running > 0 {
		select {
		case <-ticker.C:
			startPings(running)
		case outcome := <-outcomes:
			if outcome.err == nil {
				return outcome.address, nil
			}
			firstErr = cmp.Or(firstErr, outcome.err)
			running--
			startPings(1)
		}
	}
	return "", fmt.Errorf("no broker answers: %w", firstErr)
}

// candidates orders the addresses to ask. The broker that gave the last metadata
// stays first unless others have stopped listing it: a broker that is cut off
// from the controller goes on describing a healthy cluster.
func (s *metadataSource) candidates(known state) []string {
	var answering, silent []string
	for _, broker := range known.memory.Replication.LastBrokers() {
		switch {
		case !broker.Up:
		case known.Pings.Reachable(broker).Or(true):
			answering = append(answering, broker.Address)
		default:
			silent = append(silent, broker.Address)
		}
	}

	if i := slices.Index(answering, known.memory.Replication.MetadataFrom); i > 0 {
		answering[0], answering[i] = answering[i], answering[0]
	}
	listedBy := countListings(known)
	slices.SortStableFunc(answering, func(a, b string) int { return cmp.Compare(listedBy[b], listedBy[a]) })

	ordered := answering
	for _, address := range slices.Concat(s.bootstrap, silent) {
		if !slices.Contains(ordered, address) {
			ordered = append(ordered, address)
		}
	}
	if i := slices.Index(ordered, s.lastFailedBroker); i >= 0 {
		ordered = slices.Delete(ordered, i, i+1)
		ordered = append(ordered, s.lastFailedBroker)
	}
	return ordered
}

// countListings says, for each address, how many brokers listed it in their last ping.
func countListings(known state) map[string]int {
	counts := map[string]int{}
	if known.Pings == nil {
		return counts
	}
	for _, reply := range known.Pings.Replies {
		for _, broker := range reply.Lists {
			counts[broker.Address]++
		}
	}
	return counts
}
