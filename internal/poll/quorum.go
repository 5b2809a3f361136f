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
	// Our own trouble in reaching a broker says nothing of the controllers.
	lost := errors.Is(err, errNoController) || kafka.Refused(err) && !kafka.Denied(err) && !kafka.Unsupported(err)
	if p.quorumAnswered = p.quorumAnswered || err == nil; lost && p.quorumAnswered {
		quorum = &cluster.Quorum{}
	}
	p.publish(p.quorum, func(*cluster.State) { p.knownQuorum = quorum })
	return err
}
