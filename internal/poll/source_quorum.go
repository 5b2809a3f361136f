package poll

import (
	"context"
	"errors"
	"time"

	"example.com/kafka-lookout/internal/cluster"
	"example.com/kafka-lookout/internal/kafka"
)

// SourceQuorum names the state of the KRaft controllers.
const SourceQuorum = "quorum"

// Without an active controller, a broker holds the question for a minute.
const quorumTimeout = 3 * time.Second

var errNoController = errors.New("no controller answers")

type quorumReader interface {
	Quorum(ctx context.Context, address string) (*cluster.Quorum, error)
}

type quorumSource struct {
	kafka    quorumReader
	interval time.Duration
	brokers  *liveness
}

func (s *quorumSource) schedule() schedule {
	return schedule{
		name:     SourceQuorum,
		interval: s.interval,
		withdraw: func(r *cluster.Readings) { r.Quorum = nil },
	}
}

func (s *quorumSource) read(ctx context.Context, known state) (cluster.Reading, error) {
	var quorum *cluster.Quorum
	err := s.brokers.askAny(ctx, known.Topology, func(ctx context.Context, broker cluster.Broker) error {
		ctx, cancel := context.WithTimeoutCause(ctx, quorumTimeout, errNoController)
		defer cancel()
		var err error
		quorum, err = s.kafka.Quorum(ctx, broker.Address)
		return err
	})
	if err != nil {
		return &cluster.Quorum{NoController: meansNoController(err)}, err
	}
	return quorum, nil
}

// meansNoController is false for our own trouble in asking, which says nothing of the controllers.
func meansNoController(err error) bool {
	if errors.Is(err, errNoController) {
		return true
	}
	return kafka.Refused(err) && !kafka.Denied(err) && !kafka.Unsupported(err)
}
