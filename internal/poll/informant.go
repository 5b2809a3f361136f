package poll

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/kafka-lookout/internal/cluster"
)

// How long an address has to itself before others are tried beside it.
const headStart = 250 * time.Millisecond

// candidates orders the addresses to ask for metadata. The last informant stays
// first unless other brokers have stopped listing it: a broker cut off from the
// controller goes on describing a healthy cluster.
func (p *Poller) candidates(known *cluster.Topology) []string {
	var answering, silent []string
	if known != nil {
		reachable := p.reach.of(known.Brokers)
		for _, broker := range known.LiveBrokers() {
			if answers, pinged := reachable[broker.ID]; answers || !pinged {
				answering = append(answering, broker.Address)
			} else {
				silent = append(silent, broker.Address)
			}
		}
	}
	if i := slices.Index(answering, p.informant); i > 0 {
		answering[0], answering[i] = answering[i], answering[0]
	}
	votes := p.reach.votes()
	slices.SortStableFunc(answering, func(a, b string) int { return cmp.Compare(votes[b], votes[a]) })

	ordered := answering
	for _, address := range slices.Concat(p.options.Bootstrap, silent) {
		if !slices.Contains(ordered, address) {
			ordered = append(ordered, address)
		}
	}
	if i := slices.Index(ordered, p.shunned); i >= 0 {
		ordered = append(slices.Delete(ordered, i, i+1), p.shunned)
	}
	return ordered
}

// findInformant returns the first candidate to answer a ping. Pings are raced
// rather than the metadata, which on a large cluster is megabytes.
func (p *Poller) findInformant(ctx context.Context, known *cluster.Topology) (string, error) {
	var wg sync.WaitGroup
	defer wg.Wait()
	ctx, cancel := context.WithTimeoutCause(ctx, pingTimeout, fmt.Errorf("no answer within %s", pingTimeout))
	defer cancel()

	type answer struct {
		address string
		err     error
	}
	waiting := p.candidates(known)
	answers := make(chan answer, len(waiting))
	running := 0
	start := func(count int) {
		for ; count > 0 && len(waiting) > 0; count-- {
			address, expected := waiting[0], known
			if slices.Contains(p.options.Bootstrap, address) {
				expected = nil // The bootstrap list defines which cluster we watch.
			}
			waiting, running = waiting[1:], running+1
			wg.Go(func() {
				_, err := p.ping(ctx, p.metadata, address, expected)
				answers <- answer{address, err}
			})
		}
	}

	ticker := time.NewTicker(headStart)
	defer ticker.Stop()
	var first error
	for start(1); running > 0; {
		select {
		case <-ticker.C:
			start(running)
		case a := <-answers:
			if a.err == nil {
				return a.address, nil
			}
			first, running = cmp.Or(first, a.err), running-1
			start(1)
		}
	}
	return "", fmt.Errorf("no broker answers: %w", first)
}
