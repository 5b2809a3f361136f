package poll

import (
	"context"
	"errors"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// Without an active controller, a broker holds the question for a minute.
const quorumTimeout = 3 * time.Second

var errNoController = errors.New("no controller answers")

// pollQuorum calls the quorum lost only if it once answered: a managed service
// may never answer, and that must page nobody. It is reported as a failing source.
func (p *Poller) pollQuorum(ctx context.Context) error {
	known, err := p.recall()
	if err != nil {
		return err
	}
	var quorum *cluster.Quorum
	err = p.askAnyBroker(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) (err error) {
		ctx, cancel := context.WithTimeoutCause(ctx, quorumTimeout, errNoController)
		defer cancel()
		quorum, err = p.quorum.pool.Quorum(ctx, broker.Address)
		return err
	})
	brokersAnswer := p.Snapshot().Source(cluster.SourceMetadata).OK()
	p.publish(p.quorum, func(*cluster.State) {
		if err != nil && p.knownQuorum != nil && !kafka.Denied(err) && !kafka.Unsupported(err) {
			if quorum = p.knownQuorum; brokersAnswer {
				quorum = &cluster.Quorum{}
			}
		}
		p.knownQuorum = quorum
	})
	return err
}
